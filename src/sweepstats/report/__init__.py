"""Tables -> figures, LaTeX, prose and HTML. Nothing here sees a model."""
