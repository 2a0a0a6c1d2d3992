"""One document, rendered to each format. Users' text is escaped here and nowhere else."""
