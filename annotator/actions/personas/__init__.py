"""Audit personas, provoke them, and generate them through a gate."""
