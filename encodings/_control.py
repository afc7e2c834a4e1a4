"""What the branches and loops of scf and affine share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import Operation, Region
from verifier.semantics import Execution, Value
from verifier.terms import FALSE, Term, ceil_div, maximum


@dataclass(frozen=True, eq=False)
class Range:
    """lower, lower + step, ... below upper, in exact integers. The step is positive."""

    lower: Term
    upper: Term
    step: Term

    @property
    def trips(self) -> Term:
        return maximum(ceil_div(self.upper - self.lower, self.step), 0)

    def at(self, trip: Term) -> Term:
        return self.lower + trip * self.step

    def passes(self, largest: int) -> Term:
        """Whether the last increment gives more than `largest`, which `upper` does not exceed."""
        if self.upper.high + self.step.high - 1 <= largest or self.step.known == 1:
            return FALSE
        return (self.lower < self.upper) & (self.at(self.trips) > largest)


def largest_signed(width: int) -> int:
    return (1 << width >> 1) - 1


def iteration(run: Execution, body: Region, arguments: Sequence[Value]) -> list[Value]:
    """A loop's body is the scope of its allocas."""
    with run.memory.stack_frame():
        return run.region(body, arguments)


def if_then_else(run: Execution, op: Operation, condition: Term) -> list[Value]:
    then, otherwise = op.regions
    return run.branch(condition, lambda: run.region(then), lambda: run.region(otherwise) if otherwise.blocks else [])


def depends_on_order(run: Execution, op: Operation, what: str) -> None:
    """Ascending order is one thing that a source may do, but not all that a target may do."""
    if run.side != "source":
        raise Unsupported(f"{what} depends on the order of parallel iterations", op.location, f"order of {op.name}")
    run.grant("order")
