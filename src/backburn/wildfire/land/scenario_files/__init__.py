"""Reading a scenario's TOML file, and the GeoJSON of its structures."""
