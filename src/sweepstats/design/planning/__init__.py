"""Planning a sweep: which configurations to run for a budget, and what they can detect."""
