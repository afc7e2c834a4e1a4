"""Loops for every trip count.

`summaries` runs a body once on symbols, and `closed_forms` solves what it can of the result. `lockstep` and `alignment`
relate what is left in the target to the source. `reordering` pairs the stores of two nests without solving either, and
`reductions` does the same for the operands of two folds.
"""
