"""The linalg dialect. A structured op is a `Structure` and a region, and `iterating` runs them all."""

from .._packing import define_packing
from . import generic, named, softmax, winograd

__all__ = ["generic", "named", "softmax", "winograd"]

define_packing("linalg")
