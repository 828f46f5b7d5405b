"""Measure the product through the interfaces that users call: `make bench`."""
