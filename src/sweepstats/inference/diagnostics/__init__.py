"""Fit -> diagnostics, one question per file."""
