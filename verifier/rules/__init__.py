"""The rule language: templates of rewrites, their expansion into pairs of functions, and what they expect."""

from verifier.rules.conditions import preconditions, require_a_use

__all__ = ["preconditions", "require_a_use"]
