"""Bayesian GLMs and mixed models: our matrices, sampled by numpyro."""
