"""What the automatic model says about each factor and each group."""
