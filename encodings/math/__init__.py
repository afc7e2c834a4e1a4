"""The math dialect."""

from . import floats, integers

__all__ = ["floats", "integers"]
