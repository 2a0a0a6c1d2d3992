"""The workflow's stages, from files to files."""
