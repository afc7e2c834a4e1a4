"""Replays at real sizes: both programs are executed symbolically once, and their terms are evaluated with NumPy."""

import os

# A check is one process among many, and each thread of BLAS reserves memory.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
