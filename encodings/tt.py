"""Triton's functions, which mean what those of func do."""

from verifier.semantics import define_functions

define_functions("tt", hints="noinline")
