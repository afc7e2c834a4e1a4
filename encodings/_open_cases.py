"""Cases that the manual leaves open, and on which MLIR's own rewrites disagree."""

from __future__ import annotations

from verifier.semantics import Execution
from verifier.terms import TRUE, Term


def never_refute_if(run: Execution, condition: Term) -> None:
    """A run of the source that meets such a case is no counterexample."""
    if condition is TRUE and run.side == "source":
        run.refute_nothing()
