"""The path condition of a run, and the hazards that are recorded under it: undefined behaviour and assumptions.

What is assumed of the source and must be shown of the target is told apart here, so no encoding asks for its side.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from verifier.ir import INDEX, Operation, Type
from verifier.results import Need
from verifier.semantics.environment import Environment
from verifier.semantics.records import CLOCK, ESCAPES, VALUE_BOUND, Ending, Hazard, Scope, State, Stopped, term_in
from verifier.semantics.values import Index, Scalar, known_count
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, fits_signed, integer, ite, postorder, product_of, signed


class PathState:
    """Where a run is, and on which conditions it has been undefined or broken an assumption so far."""

    def __init__(self, env: Environment, side: str, op: Operation) -> None:
        self.env, self.side = env, side
        self.op = op  # the op being run
        self.guard: Term = TRUE  # the path condition
        self.known: dict[Term, Term] = {}  # conditions whose truth a rule has shown
        self.scope: Scope = ()
        self.state: State = {CLOCK: Scalar(integer(0)), ESCAPES: Scalar(integer(0))}
        self.hazards: list[Hazard] = []
        self.excused: list[tuple[Scope, Term]] = []  # where the running op would be undefined, but for --tolerate
        self.notes: dict[str, None] = {}
        self.approximations: dict[str, None] = {}  # why a replay may not refute
        self.may_overflow = self.may_be_large = False  # of a replay, in which these are no hazards
        self.largest_boundable = 0  # the magnitude that a replay is sure to have met
        self.has_disputed_stride = False  # in a replay
        self._always_bounded: set[Term] = set()

    def width(self, type: Type) -> int:
        return self.env.width(type)

    def wrap(self, value: Term, type: Type) -> Term:
        """An exact integer cut down to the type."""
        return signed(value, self.width(type))

    @contextmanager
    def under(self, condition: Term) -> Iterator[None]:
        outer = self.guard
        self.guard = outer & condition
        try:
            yield
        finally:
            self.guard = outer

    def end_if(self, ending: Ending, condition: Term, reason: str, need: Need | None = None) -> None:
        if need in self.env.options.disregarded and self.side == "target":
            return
        if condition is not FALSE and (reached := self.guard & condition) is not FALSE:
            is_excused = self.env.is_excused
            if is_excused and ending is Ending.UNDEFINED and self.side == "target" and is_excused(self.op):
                self.excused.append((self.scope, reached))
                return
            self.hazards.append(Hazard(ending, reached, term_in(self.state, CLOCK), reason, self.op, self.scope, need))
            if reached is TRUE and not self.scope and ending is not Ending.LARGE:
                raise Stopped

    def undefined_if(self, condition: Term, reason: str, *, documented: bool = True) -> None:
        """Undefined behaviour. One that MLIR does not document is our choice, and is listed wherever it counts."""
        self.end_if(Ending.UNDEFINED, condition, reason, None if documented else Need.UNDOCUMENTED_UB)

    def assume(self, condition: Term, text: str, *, is_hint: bool = False) -> None:
        """A condition that a proof assumes of the source, listing `text`, and must show of the target.

        A hint is only for passes, and changes nothing that the op computes. So a replay follows a target past it.
        """
        if is_hint and self.side == "target" and self.env.witness is not None:
            return
        if text and condition is not TRUE and self.side == "source":
            self.note(text)
        self.end_if(Ending.ASSUMED_AWAY, ~condition, text)

    def restrict(self, condition: Term, text: str = "") -> None:
        """Narrow the inputs that a proof covers, to those on which the source meets the condition."""
        if self.side == "source":
            self.assume(condition, text)

    def approximate_if(self, condition: Term, why: str) -> None:
        """Where the encoding is only one reading of MLIR, a replay refutes nothing, and the user is told why."""
        if self.env.witness is not None and self.guard & condition is not FALSE:
            self.approximations[why] = None

    def affine(self, value: Scalar) -> Scalar:
        """An exact affine value, which is poison where it overflows `index`.

        A proof is simpler without that poison. It assumes that the source has no overflow, and shows it of the target.
        """
        overflows = ~value.poison & ~fits_signed(value.bits, self.width(INDEX))
        if self.env.witness is not None or (self.env.overflow_is_poison and self.side == "target"):
            self.may_overflow |= overflows is not FALSE
            self.boundable(value)
            return value.poison_if(overflows)
        self.end_if(Ending.OVERFLOW, overflows, "an affine expression overflows")
        self.boundable(value)
        return Scalar(self.wrap(value.bits, INDEX), value.poison) if self.env.wraps_affine else value

    def overflow_if(self, condition: Term) -> None:
        """The counter of an affine or parallel loop overflows. That is left out like an affine value that does."""
        self.end_if(Ending.OVERFLOW, condition, "the counter of a loop overflows")

    def boundable(self, *values: Scalar) -> None:
        """Mark sizes, loop bounds or affine values. To rule out affine overflow, a proof may bound the source's."""
        least = self.env.value_bounds[-1]
        for value in values:
            if value.bits.low >= -least and value.bits.high <= least:
                continue
            if self.env.witness is not None:
                self.may_be_large = True
                if self.guard is TRUE and not self.scope and value.poison is FALSE:
                    self.largest_boundable = max(self.largest_boundable, abs(value.bits.known or 0))
            elif self.side == "source" and not value.bits.is_constant and value.bits not in self._always_bounded:
                if self.guard is TRUE and not self.scope and value.poison is FALSE:
                    self._always_bounded.add(value.bits)
                beyond = (value.bits < -VALUE_BOUND()) | (value.bits > VALUE_BOUND())
                self.end_if(Ending.LARGE, ~value.poison & beyond, "a value is large")

    def note(self, text: str) -> None:
        """List an assumption beside a proof."""
        self.notes[text] = None

    def defined(self, value: Scalar, what: str = "an index") -> Term:
        """The bits of an index, size or bound, which must not be poison."""
        self.undefined_if(value.poison, f"{what} is poison", documented=False)
        return value.bits

    def indices(self, values: Sequence[Scalar]) -> Index:
        return tuple([self.defined(value) for value in values])

    def decided(self, value: Scalar, what: str = "the condition") -> Term:
        """The bits of a value that control flow depends on."""
        self.end_if(Ending.UNDEFINED, value.poison, f"{what} is poison", Need.BRANCH_ON_POISON)
        bits = value.bits
        return (
            ite(self.known[bits.args[0]], *bits.args[1:]) if bits.op == "ite" and bits.args[0] in self.known else bits
        )

    def require_sizes(self, shape: Sequence[Term]) -> None:
        """For a shape that an op makes. A negative size is undefined, and the source's are not huge."""
        self.undefined_if(any_of(dim < 0 for dim in shape), "a size is negative", documented=False)
        limit = self.env.size_limit
        text = f"the source's shapes have fewer than 2^{limit.bit_length() - 1} elements"
        if known_count(shape) is None and self.side == "source":
            self.note(text)
        self.restrict(all_of(dim < limit for dim in shape), text)
        count, before = product_of(shape), len(self.hazards)
        self.restrict(count < limit, text)
        is_costly = len(self.hazards) > before and self.env.block_types is None  # with pointers, every access needs it
        if is_costly and any(term.op == "product" for term in postorder([count])):
            self.hazards[-1] = replace(self.hazards[-1], limits=count)
        if self.side == "target":
            fit = all_of(dim < 1 << self.width(INDEX) - 1 for dim in shape)
            self.end_if(Ending.ASSUMED_AWAY, ~fit, "a size does not fit index")
        self.boundable(*map(Scalar, shape))

    def size(self, extent: Term) -> Term:
        """An extent that is read as an `index`. One that an op multiplied together need not fit, as the source's do."""
        if self.side == "target":
            self.end_if(Ending.ASSUMED_AWAY, ~fits_signed(extent, self.width(INDEX)), "a size does not fit index")
        return extent

    def require_addressable(self, span: Term) -> None:
        """For an allocation of so many bytes, which the machine computes in `index` and would wrap.

        A product of dynamic sizes is beyond the solver, and is left to the assumption that allocation succeeds.
        """
        if self.side == "target" and not any(term.op == "product" for term in postorder([span])):
            self.end_if(Ending.OVERFLOW, ~fits_signed(span, self.width(INDEX)), "the size of an allocation overflows")

    def strided_by(self, strides: Sequence[Term]) -> None:
        """A stride of 0 or less is defined, but MLIR's maintainers dispute that, so a counterexample tells of it."""
        if Need.NON_POSITIVE_STRIDE in self.env.options.disregarded:
            self.restrict(all_of(stride > 0 for stride in strides))
        elif self.env.witness is not None:
            self.has_disputed_stride |= self.guard & any_of(stride <= 0 for stride in strides) is not FALSE
