"""What the branches and loops of scf and affine share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verifier.ir import INDEX, Operation, Region
from verifier.semantics import Execution, Index, Scalar, Value
from verifier.terms import FALSE, Term, any_of, trip_count


@dataclass(frozen=True, eq=False)
class Range:
    """lower, lower + step, ... below upper, in exact integers. The step is positive."""

    lower: Term
    upper: Term
    step: Term

    @property
    def trips(self) -> Term:
        return trip_count(self.upper - self.lower, self.step)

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


def parallel_nest(
    run: Execution,
    spans: Sequence[Range],
    carried: Sequence[Value],
    body: Callable[[list[Value], list[Value]], Sequence[Value]],
) -> list[Value]:
    """`carried = body(induction values, carried)`, once for each point."""
    run.undefined_if(any_of(span.step <= 0 for span in spans), "a step is not positive", documented=False)
    largest = largest_signed(run.width(INDEX))
    run.boundable(*[Scalar(bound) for span in spans for bound in (span.lower, span.upper, span.step)])
    run.overflow_if(any_of(span.passes(largest) for span in spans))

    def point(trips: Index, values: list[Value]) -> Sequence[Value]:
        with run.memory.stack_frame():
            return body([Scalar(span.at(trip)) for span, trip in zip(spans, trips, strict=True)], values)

    return run.nest([span.trips for span in spans], carried, point, parallel=True)
