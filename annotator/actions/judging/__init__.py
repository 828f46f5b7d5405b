"""Make judge versions and run them."""
