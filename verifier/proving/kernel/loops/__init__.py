"""The rules that prove loops for every trip count.

`summaries` runs a body once on symbols, which gives `equations`, and `solving` finds their solutions. Three rules then
relate the two programs: `induction` their carried values, `permutation` their stores, and `reductions` the operands of
two folds. Each rule is handed its guesses, and checks them.
"""
