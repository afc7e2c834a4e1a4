"""The work of `prove`: the instances of rules, and their comparison with the real pass."""
