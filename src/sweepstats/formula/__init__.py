"""Text to matrices: safe expressions and lme4 formulas. Nothing here runs as code."""
