"""From a fit to its conclusions: effects, groups, interactions, robustness and diagnostics."""
