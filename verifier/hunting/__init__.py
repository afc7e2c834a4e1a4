"""Varying tests in search of miscompiles."""
