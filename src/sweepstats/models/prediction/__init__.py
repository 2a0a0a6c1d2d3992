"""The prediction check: each model's error on held-out runs, beside a random forest's."""
