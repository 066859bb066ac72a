"""Turns an op library into a Python package, and that into a wheel."""
