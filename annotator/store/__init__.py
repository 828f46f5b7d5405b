"""SQLite: the schema and every query."""
