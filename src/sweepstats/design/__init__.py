"""What was run: scales, the audit, sub-grids, the automatic formula and next runs."""
