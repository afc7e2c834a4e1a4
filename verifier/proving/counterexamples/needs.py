"""What a counterexample rests on that engineers dispute."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from verifier.ir import FloatType, IndexType, IntegerType, TensorType, VectorType
from verifier.proving.counterexamples.differences import Difference, Replay
from verifier.proving.pair import HUGE, Pair
from verifier.results import Need, Role, Witness
from verifier.semantics import Scalar, Tensor, known_count
from verifier.semantics.records import Ending, term_in
from verifier.terms import TRUE

_NUMBERS = IntegerType, IndexType, FloatType, VectorType, TensorType


@dataclass
class Refutation:
    """An input, and its replay, which differs."""

    pair: Pair
    witness: Witness
    runs: Replay
    difference: Difference

    @property
    def ops(self) -> int:
        """A budget that is ample for replaying a similar input."""
        return 4 * (self.runs.source.run.executed + self.runs.target.run.executed) + 100

    @property
    def need_of_hazard(self) -> Need | None:
        hazard = self.runs.target_hazard
        if hazard is None or self.difference.part != "ending":
            return None
        # MLIR calls a race undefined in other loops, and only leaves the order open in this one.
        is_unordered = hazard.ending is Ending.RACE and hazard.op is not None and hazard.op.name == "scf.forall"
        return Need.UNDOCUMENTED_UB if is_unordered else hazard.need

    @property
    def has_disputed_stride(self) -> bool:
        """The source meets a stride of 0 or less, so it is undefined to those who forbid one."""
        return self.runs.source.run.has_disputed_stride

    @cached_property
    def source_gives_poison(self) -> bool:
        """In a result that is small enough to be shown whole. That distracts from the difference."""
        values = [] if self.witness.on_arrays else self.runs.source.results or []
        small = [
            x for x in values if isinstance(x, Scalar) or (isinstance(x, Tensor) and (known_count(x.shape) or 0) <= 8)
        ]
        return any(part.poison is TRUE for value in small for part in value.parts)

    @property
    def may_rest_on_huge_index(self) -> bool:
        """Not if it is in a result that the source computes without such a constant, and without memory or calls."""
        users, body, at = self.pair.users_of_huge_indices, self.pair.before.function.body, self.difference.position
        if not (users and body) or len(body.blocks) > 1 or self.difference.part != "result" or at is None:
            return bool(users)
        *ops, end = body.blocks[0].operations
        used = {end.operands[at]}
        for op in reversed(ops):
            for inner in () if used.isdisjoint(op.results) else op.walk():
                is_plain = all(isinstance(each.type, _NUMBERS) for each in inner.operands) and "call" not in inner.name
                if inner in users or not is_plain:
                    return True
                used.update(inner.operands)
        return end in users

    @property
    def is_speculated(self) -> bool:
        """The target is undefined at an op that was hoisted."""
        op, dialects = self.difference.op, self.runs.target.run.env.dialects
        return op is not None and self.difference.part == "ending" and self.pair.is_hoisted(op, dialects)


def largest_number(witness: Witness) -> int:
    values = (value for table in witness.tables.values() for value in table.values())
    return max((abs(value) for value in values if type(value) is int), default=0)


def _uses_poison(witness: Witness) -> bool:
    return any(any(table.values()) for unknown, table in witness.tables.items() if unknown.role is Role.POISON)


def is_disputable(found: Refutation) -> bool:
    """Whether it has a need that another counterexample may lack."""
    is_disputed = found.is_speculated or found.has_disputed_stride
    return _uses_poison(found.witness) or is_disputed or found.need_of_hazard is not None


def needs(found: Refutation, known: Collection[Need] = ()) -> list[Need]:
    """`known` are those that took another replay to find."""
    difference, values = found.difference, (found.difference.source, found.difference.target)
    holds = {
        Need.POISON_ARGUMENT: _uses_poison(found.witness),
        Need.ALIASING: found.witness.aliased,
        Need.HUGE_VALUE: largest_number(found.witness) > HUGE,
        Need.SPECULATED_PURE_OP: found.is_speculated,
        Need.OPAQUE_OP: _rests_on_opaque_op(found.runs, found.difference),
        Need.NON_POSITIVE_STRIDE: found.has_disputed_stride,
        Need.SIGNED_ZERO: all(isinstance(each, float) and each == 0 for each in values),
        Need.LEAK: difference.is_leak,
    }
    return [need for need in Need if holds.get(need) or need in (*known, found.need_of_hazard)]


def _rests_on_opaque_op(runs: Replay, difference: Difference) -> bool:
    """Whether such an op shows the difference, gave a value, reached memory, or came before the source ended."""
    return any(
        event.results
        or runs.source_hazard
        or any(kind == "identity" and term_in(event.state, (kind, owner)).known != 0 for kind, owner in event.state)
        or (difference.part == "call" and difference.position in (None, event.time.known))
        or run.passed_calls
        for run in (runs.source.run, runs.target.run)
        for event in run.events
        if not event.callee.startswith("@") and run.env.dialects.encoding(event.op.name) is None
    )
