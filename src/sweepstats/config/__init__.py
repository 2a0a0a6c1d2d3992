"""The config: frozen pydantic models, and the one loader that reads them from YAML."""
