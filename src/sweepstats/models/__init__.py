"""Matrices -> Fit."""
