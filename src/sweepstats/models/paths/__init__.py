"""Structural equation models: paths between runs, with or without latent factors."""
