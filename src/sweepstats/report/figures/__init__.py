"""Figures, from the tables alone.

`catalog` lists them, without importing matplotlib. Each module of `kinds` draws one on the Axes that a
`Canvas` hands out and then arranges for the width. `drawing` writes the files.
"""
