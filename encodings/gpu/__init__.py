"""Of the gpu dialect, the matrix ops, the warp ops, and the functions that hold them."""

from . import functions, matrices, warps

__all__ = ["functions", "matrices", "warps"]
