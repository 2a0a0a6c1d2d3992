"""The automatic model: from a design to a `ModelSpec`, with the reason for each term."""
