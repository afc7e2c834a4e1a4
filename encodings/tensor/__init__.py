"""The tensor dialect."""

from .._packing import define_packing
from . import elements, gathers, shapes, slices

__all__ = ["elements", "gathers", "shapes", "slices"]

define_packing("tensor")
