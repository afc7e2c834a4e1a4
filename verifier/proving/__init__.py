"""Deciding whether one function refines another."""

from verifier.proving.check import check_function, prove_only
from verifier.proving.pair import Pair

__all__ = ["Pair", "check_function", "prove_only"]
