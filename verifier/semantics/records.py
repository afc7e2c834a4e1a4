"""The records of a run: its hazards, its opaque calls and its state.

A *hazard* is a condition under which a run stops being an ordinary one at some op: it has undefined behaviour, aborts,
breaks an assumption or is cut short. Symbolic execution records the condition and goes on. Refinement then assumes
that the source has met no hazard so far, and must show that the target meets none.

The *time* of a hazard or a call is the number of opaque calls before it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import compress
from operator import is_not
from typing import Literal, TypeVar

from verifier.ir import FunctionType, Operation, TensorType, Type, UnrankedType
from verifier.results import Need
from verifier.semantics.values import Index, Scalar, Tensor
from verifier.semantics.views import Value
from verifier.terms import INT, Symbol, Term, exists, local_like, substitute_all

# The indices that a record ranges over, each in [0, count), outermost first.
Scope = tuple[tuple[Symbol, Term], ...]

# The clock counts opaque calls. A buffer's identity is 0 until it escapes, and then the count of escapes so far.
# "written" says of a view that was read as a tensor whether its buffer has been written since.
Slot = tuple[Literal["clock", "escapes", "contents", "live", "identity", "written"], object]
State = dict[Slot, Scalar | Tensor]
CLOCK: Slot = ("clock", None)
ESCAPES: Slot = ("escapes", None)

# Stands in the hazards LARGE for one of the bounds that a proof may choose.
VALUE_BOUND = Symbol("bound", INT, 1 << 15, 1 << 48)
_Key = TypeVar("_Key")


def somewhere(scope: Sequence[tuple[Symbol, Term]], condition: Term) -> Term:
    for index, count in reversed(scope):
        condition = exists(index, count, condition)
    return condition


def changed(before: Mapping[_Key, Value], after: Mapping[_Key, Value]) -> list[_Key]:
    """The keys of `before` that have another value afterwards. This is quick, as a state may have thousands."""
    return list(compress(before, map(is_not, before.values(), map(after.__getitem__, before))))


def term_in(state: State, slot: Slot) -> Term:
    value = state[slot]
    assert isinstance(value, Scalar)
    return value.bits


def contents_in(state: State, store: object) -> Tensor:
    value = state["contents", store]
    assert isinstance(value, Tensor)
    return value


class Ending(Enum):
    """The kind of a hazard: why nothing after it counts."""

    UNDEFINED = "undefined"
    RACE = "race"  # undefined too, but costly to reason about
    ABORTED = "aborted"
    ASSUMED_AWAY = "assumed away"  # of the source; the target must be shown not to get here
    OVERFLOW = "overflow"  # of an affine value: assumed away likewise, with the help of LARGE
    LARGE = "large"  # ends nothing: a size, bound or affine value of the source is beyond `VALUE_BOUND`
    SPINS = "spins"  # for ever, without effects
    UNFINISHED = "unfinished"  # the run was followed no further


@dataclass(eq=False, slots=True)  # never changed, but not frozen: that would slow the making of each
class Hazard:
    """A condition under which the run ends abnormally at `op`, such as a divisor being zero.

    `condition` includes the path condition. It happens if that holds for some value of the indices in `scope`.
    """

    ending: Ending
    condition: Term
    time: Term
    reason: str
    op: Operation | None
    scope: Scope = ()
    need: Need | None = None
    limits: Term | None = None  # the product of sizes, where this only keeps it from being huge


@dataclass(frozen=True, eq=False)
class Event:
    """A call of opaque code, which an observer sees."""

    callee: str
    when: Term
    time: Term
    operands: tuple[Value, ...]
    state: State  # as the callee sees it
    op: Operation
    scope: Scope
    # For each parallel loop around it: when its iteration starts, the trip count, and what `in_iteration` adds.
    unordered: tuple[Index, ...]
    results: tuple[Value, ...]
    after: State = field(default_factory=dict)  # as the callee leaves it; kept only in a run on constants
    signature: FunctionType | None = None  # the source's, where a calling convention has adapted the op's

    @property
    def operand_types(self) -> Sequence[Type]:
        """An op may have operands before those that it passes on, such as an indirect callee."""
        passed = self.op.operands[len(self.op.operands) - len(self.operands) :]
        types = self.signature.inputs if self.signature else [operand.type for operand in passed]
        return [
            TensorType((None,) * x.rank, type.element)
            if isinstance(type, UnrankedType) and isinstance(x, Tensor)
            else type
            for x, type in zip(self.operands, types, strict=False)
        ]


def in_iteration(event: Event, depth: int, times: tuple[Term, Term, Term]) -> Event:
    """With the times at which its parallel loop at `depth` starts, its own iteration ends, and that loop ends."""
    around = event.unordered
    return replace(event, unordered=(*around[:depth], (*around[depth], *times), *around[depth + 1 :]))


@dataclass(frozen=True, eq=False)
class Access:
    """A load or store inside a parallel loop."""

    store: object
    cell: Index
    when: Term
    writes: bool
    atomic: bool
    scope: Scope

    def renamed(self, depth: int) -> Access:
        """The same with fresh indices beyond `depth`, to stand for another iteration."""
        if len(self.scope) == depth:
            return self
        fresh = {index: local_like(index) for index, _ in self.scope[depth:]}
        counts = [count for _, count in self.scope[depth:]]
        when, *rest = substitute_all([self.when, *self.cell, *counts], {old: new() for old, new in fresh.items()})
        scope = (*self.scope[:depth], *zip(fresh.values(), rest[len(self.cell) :], strict=True))
        return replace(self, when=when, cell=tuple(rest[: len(self.cell)]), scope=scope)


@dataclass(frozen=True, eq=False)
class Step:
    """An executed op, in a traced run. An op that ends the run has no results."""

    op: Operation
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    iterations: tuple[int, ...]  # of the loops around it
    state: State  # after it


class Stopped(Exception):
    """A hazard is certain, so the run is over."""


class NeverReturns(Exception):
    """No path through a region reaches its end."""
