"""The affine dialect. Its arithmetic is exact, and runs in which it overflows are assumed away."""

from . import access, arithmetic, control

__all__ = ["access", "arithmetic", "control"]
