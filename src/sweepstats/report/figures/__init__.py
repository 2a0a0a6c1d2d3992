"""Figures, from the tables alone.

`catalog` lists them. Each module of `kinds` describes one as a `Chart` of marks, in the data's units.
`layout` places the panels, and `drawing` hands them to matplotlib, which only it and `fonts` import.
"""
