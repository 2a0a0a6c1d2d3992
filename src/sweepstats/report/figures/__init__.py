"""Figures, from the tables alone.

`catalog` lists them. Each module of `kinds` describes one as a `Chart` of marks, in the data's units.
`layout` places the panels, `painting` hands them to matplotlib, and `drawing` writes the files.
"""
