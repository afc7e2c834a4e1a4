"""The SMT layer: encodes terms in SMT-LIB and asks Z3 or cvc5. No other layer touches a solver."""

from verifier.smt.any_width import AnyWidthSolver
from verifier.smt.guessing import holds_for_small_values
from verifier.smt.models import Model
from verifier.smt.solver import Answer, Manner, Reply, Solver

__all__ = ["Answer", "AnyWidthSolver", "Manner", "Model", "Reply", "Solver", "holds_for_small_values"]
