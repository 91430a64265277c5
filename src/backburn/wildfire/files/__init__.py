"""Reading people's files: rasters, weather, fuel models, structures, scenarios and tasks."""
