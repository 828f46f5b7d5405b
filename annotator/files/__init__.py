"""The config, and the file formats read and written."""
