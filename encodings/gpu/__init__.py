"""Of the gpu dialect, the matrix ops and the functions that hold them. Nothing that tells threads apart is here."""

from . import functions, matrices

__all__ = ["functions", "matrices"]
