"""The scf dialect: structured branches and loops."""

from . import branches, loops, parallel

__all__ = ["branches", "loops", "parallel"]
