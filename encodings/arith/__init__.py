"""The arith dialect."""

from . import casts, floats, integers, values

__all__ = ["casts", "floats", "integers", "values"]
