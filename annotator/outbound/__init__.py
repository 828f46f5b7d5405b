"""Everything that calls another server."""
