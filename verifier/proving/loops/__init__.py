"""Loops for every trip count.

`summaries` runs a body once on symbols, `closed_forms` solves what it can of the result, and `alignment` relates
what is left in the target to the source.
"""
