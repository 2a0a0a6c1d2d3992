"""One module per file format. Each gives grids of cells, or a table that already has its names."""
