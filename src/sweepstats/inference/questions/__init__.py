"""The usual modelling questions, answered from the user's data."""
