"""Varying tests in search of miscompiles."""

JOURNAL = "hunt.json"  # the file from which a hunt goes on
