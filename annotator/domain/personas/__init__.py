"""Personas, their audits, and the probes that provoke them."""
