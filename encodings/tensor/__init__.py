"""The tensor dialect."""

from . import elements, gathers, shapes, slices

__all__ = ["elements", "gathers", "shapes", "slices"]
