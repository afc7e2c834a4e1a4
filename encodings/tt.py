"""Triton's functions, which mean what those of func do."""

from ._functions import define_functions

define_functions("tt")
