"""The only layer that touches a solver."""

from verifier.smt.models import Model
from verifier.smt.solver import Answer, Reply, Solver

__all__ = ["Answer", "Model", "Reply", "Solver"]
