"""The terms that a model is built from. Each turns rows in their original units into columns."""
