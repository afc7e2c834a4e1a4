"""The linalg dialect. A structured op is a `Structure` and a region, and `iterating` runs them all."""

from .._packing import define_packing
from . import generic, named, softmax

__all__ = ["generic", "named", "softmax"]

define_packing("linalg")
