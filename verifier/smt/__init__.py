"""The only layer that touches a solver."""

from verifier.smt.models import Model
from verifier.smt.solver import Answer, Manner, Reply, Solver

__all__ = ["Answer", "Manner", "Model", "Reply", "Solver"]
