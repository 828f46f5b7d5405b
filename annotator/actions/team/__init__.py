"""People, what lets them in, and their work."""
