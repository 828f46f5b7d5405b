"""Background work inside the server."""
