"""Verdicts, as plain data that crosses processes and becomes JSON."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from verifier.errors import Location

Json = Any


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    BOUNDED = "bounded"
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"
    VACUOUS = "vacuous"


class Kind(StrEnum):
    """The kinds of refutation, the most telling first."""

    WRONG_VALUE = "wrong-value"
    WRONG_MEMORY = "wrong-memory"
    WRONG_EFFECTS = "wrong-effects"
    NON_TERMINATION = "non-termination"
    INTRODUCES_UB = "introduces-ub"
    MORE_POISON = "more-poison"
    INVALID_IR = "invalid-ir"
    CRASH = "crash"


class Need(StrEnum):
    """What a counterexample may rest on that engineers dispute."""

    POISON_ARGUMENT = "poison-argument"
    ALIASING = "aliasing"
    HUGE_VALUE = "huge-value"
    BRANCH_ON_POISON = "branch-on-poison"
    SPECULATED_PURE_OP = "speculated-pure-op"
    UNINITIALISED_MEMORY = "uninitialised-memory"
    OPAQUE_OP = "opaque-op"
    UNDOCUMENTED_UB = "undocumented-ub"
    NON_POSITIVE_STRIDE = "non-positive-stride"
    SIGNED_ZERO = "signed-zero"
    LEAK = "leak"
    UNPASSED_MEMORY = "unpassed-memory"


@dataclass(frozen=True)
class Input:
    name: str
    type: str
    value: Json


class Role(StrEnum):
    """What an unknown says of its owner."""

    VALUE = "value"
    POISON = "poison"
    SIZE = "dim"
    STRIDE = "stride"
    OFFSET = "offset"
    BASE = "base"  # where a buffer starts among those that may overlap
    SPARE = "spare"  # cells of a buffer beyond its memref
    SOURCE_CHOICE = "source's choice"
    TARGET_CHOICE = "target's choice"
    CELL = "cell"  # a coordinate at which two tensors are compared


class Unknown(NamedTuple):
    """Identifies an input of a run: a value, or a function such as a tensor's elements."""

    owner: str  # an argument, a global, an opaque result, or a property of the platform
    role: Role = Role.VALUE
    position: int | None = None  # of a dimension, or of a part of a struct

    def __str__(self) -> str:
        if self.role is Role.VALUE:
            return self.owner if self.position is None else f"{self.owner}.part{self.position}"
        return f"{self.owner}.{self.role}{'' if self.position is None else self.position}"


@dataclass
class Witness:
    """Everything that fixes a run: the value of each unknown, and of each unknown function at the points used."""

    tables: dict[Unknown, dict[tuple[int | str, ...], int | float | bool]] = field(default_factory=dict)
    flat: bool = False  # which model of memory the tables are for
    aliased: bool = False
    summarised: bool = False  # its loops are too long to run, and are replayed by their closed forms
    on_arrays: bool = False  # its tensors are too large to interpret, and are computed whole
    elsewhere: dict[Unknown, int | float | bool] = field(default_factory=dict)  # at the points that a table lacks
    cells: dict[Unknown, list[int]] = field(default_factory=dict)  # where the solver saw tensors differ

    def copy(self, without: Collection[Unknown] = ()) -> Witness:
        tables = {key: dict(table) for key, table in self.tables.items() if key not in without}
        return replace(self, tables=tables, elsewhere={key: x for key, x in self.elsewhere.items() if key in tables})


@dataclass
class Counterexample:
    inputs: list[Input]
    source: list[Json]  # the results; empty where the run gives none
    target: list[Json]
    witness: Witness = field(default_factory=Witness)  # for replays; not in the JSON
    types: list[str] = field(default_factory=list)  # of the results


@dataclass(frozen=True)
class Formula:
    """What was to be shown, in readable notation."""

    precondition: tuple[str, ...]
    postcondition: tuple[str, ...]
    definitions: tuple[str, ...] = ()
    summary: tuple[str, ...] = ()  # the same in a few lines, with poison left out


@dataclass
class Result:
    name: str
    verdict: Verdict
    reason: str = ""
    kind: Kind | None = None
    changed: bool = True
    observable: bool = True
    needs: list[Need] = field(default_factory=list)
    other_inputs: Verdict | None = None  # of a refutation with a tolerated need: the verdict without that need
    assumptions: list[str] = field(default_factory=list)
    established: list[str] = field(default_factory=list)  # shown of the target, so a next step need not assume them
    seconds: float = 0.0
    value_bound: int | None = None  # the proof leaves out affine overflow on values beyond it
    threads: int = 1  # that ran the function together, in a proof
    work: float = 0.0  # in nominal seconds, which do not depend on the machine
    location: Location | None = None
    counterexample: Counterexample | None = None
    unsupported: list[str] = field(default_factory=list)  # each op, type or attribute that stood in the way
    strategies: list[str] = field(default_factory=list)  # how the loops of a proof were handled, with the invariants
    formula: Formula | None = None
    limit: Literal["time", "memory"] | None = None  # the backstop that struck: on another day, more may be decided
    cross_checked: int = 0  # the inputs on which mlir-runner ran both programs
    not_cross_checked: str = ""  # why there were none, where a cross-check was tried

    @property
    def fault(self) -> str:
        """What went wrong in the target, without places, names and sizes. Wrong values say nothing of that."""
        says_why = self.kind in (Kind.INTRODUCES_UB, Kind.INVALID_IR, Kind.CRASH)
        general = re.sub(r"\S+:\d+:\d+:|<.*>|\[.*\]|[%@][\w$.#-]+|-?\d+", "", self.reason.partition("\n")[0])
        return " ".join(general.split()) if says_why else ""
