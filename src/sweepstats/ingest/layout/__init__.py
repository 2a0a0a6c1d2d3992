"""Grids laid out for people, turned into long tables of text."""
