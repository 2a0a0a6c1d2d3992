"""One module per kind of figure, each with its `KIND`."""
