"""Bring items and ratings in, and take them out."""
