"""The linalg dialect. A structured op is a `Structure` and a region, and `iterating` runs them all."""

from .._packing import define_packing
from . import generic, named

__all__ = ["generic", "named"]

define_packing("linalg")
