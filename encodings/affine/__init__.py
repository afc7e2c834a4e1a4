"""The affine dialect. Its arithmetic is exact, and runs in which it overflows are assumed away."""

from .._dma import define_dma
from . import access, arithmetic, control

__all__ = ["access", "arithmetic", "control"]

define_dma("affine")
