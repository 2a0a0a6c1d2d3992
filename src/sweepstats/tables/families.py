"""The tables of the further model families."""
