"""Read a task from its YAML file."""
