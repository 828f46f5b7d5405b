"""The thin commands."""
