"""Why a counterexample is one: both replays, cut down to what leads to their first difference."""

from verifier.explaining.model import Call, Explanation, Fault, Grid, Line, LoopTable, Side
from verifier.explaining.naming import with_names_of
from verifier.explaining.sides import explain

__all__ = ["Call", "Explanation", "Fault", "Grid", "Line", "LoopTable", "Side", "explain", "with_names_of"]
