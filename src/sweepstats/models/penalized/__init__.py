"""The elastic net, from ridge to lasso, through glum."""
