"""Float nondeterminism in one run: fastmath flags, and reductions whose order is unspecified."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from itertools import permutations
from typing import TYPE_CHECKING, TypeVar, cast

from verifier.ir import Operation, Program, Type
from verifier.semantics.values import Index, Scalar, Tensor, is_identical, known_count, positions
from verifier.terms import (
    FALSE,
    TRUE,
    FloatFormat,
    Term,
    all_of,
    constant,
    float_abs,
    float_neg,
    index_below,
    integer,
    ite,
    with_fastmath,
)
from verifier.terms.fastmath import NSZ_IF_EMPTY, ORDER, REDUCTION, UNFUSED, fence

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

Flags = frozenset[str]
FOLDED = "folded"  # among waived flags, stands for all those of ops that fold, as `x * 1` and `2 + 3` do
NEGATIONS = "negations"  # among waived flags, stands for all those of ops that only change a sign
GIVEN = "given"  # among waived flags, stands for those of --fastmath on ops that combine no reduction
MOST_PERMUTED = 3  # iterations
_OP_NUMBERS: dict[str, int] = {}  # a choice can depend on numbers, and not on names
V = TypeVar("V")


class Fastmath:
    """The float freedoms of one run, which encodings reach as `run.fastmath`. A freedom is a flag or an open order.

    In symbolic execution, an op that has one gives a `fastmath` term. A replay takes the exact result, and records here
    which differences the freedom could explain.
    """

    def __init__(self, run: Execution) -> None:
        self._run = run
        self.flags_used: set[str] = set()
        self.exactness_margin = 1.0  # above 0, the free ops saw integers so small that no order would round
        self.values: dict[Term, None] = {}  # the `fastmath` terms that were made
        self.count = 0  # of those, with repeats
        self.reductions: set[Operation] = set()
        self.unordered: dict[Operation, str] = {}  # ops whose open order no term stands for, and what depends on it
        self._added: Mapping[Operation, Flags] = {}

    @property
    def given(self) -> Flags:
        """The flags of `--fastmath`, which every float op of the source has."""
        env = self._run.env
        has_them = env.options.fastmath and self._run.side == "source" and GIVEN not in env.waived
        return frozenset(env.options.fastmath if has_them else ())

    @property
    def given_to_steps(self) -> Flags:
        """`given`, for the steps by which an encoding computes its op. Such a step may meet a NaN or an infinity that
        the op has not, as a maximum starts from one, so a proof takes no poison from it. A replay may: it refutes less.
        """
        return self.given if self._run.env.witness is not None else self.given - {"nnan", "ninf"}

    @property
    def _makes_terms(self) -> bool:
        """A replay on arrays does too, and so knows which values have which freedom."""
        return self._run.env.witness is None or self._run.env.tabulated is not None

    def flags_dropped_by(self, other: Fastmath) -> Flags:
        """The freedoms that this run has and `other` has not. A proof may waive them in the source."""
        dropped = self.flags_used.difference(*[value.data.flags for value in other.values])
        folded = any(_folds(x.args[-1], x.args[:-1]) for x in self.values if x not in other.values)
        ours, theirs = (any(_negates(x.args[-1], x.args[:-1]) for x in run.values) for run in (self, other))
        return frozenset(dropped | {FOLDED} if folded else dropped).union([NEGATIONS] if ours and not theirs else [])

    def excuse(self, flag: str) -> None:
        """Keep a replay from refuting a difference that `flag` could explain. A proof gains nothing by it.

        With "order", no difference in values counts. With any other, one counts only where nothing was rounded.
        """
        self.flags_used.add(flag)
        if flag != "nsz":
            self.exactness_margin = 0

    def excuse_open_order(self, flag: str) -> None:
        """`excuse`, for a reduction whose steps go through `in_open_order`. A replay on arrays reads those terms."""
        if not self._run.env.tabulated:
            self.excuse(flag)

    @contextmanager
    def adding(self, flags: Mapping[Operation, Flags]) -> Iterator[None]:
        """These ops have these flags too, as the combining op of a reduction has. No op in their regions does."""
        outer, self._added = self._added, {**self._added, **flags}
        try:
            yield
        finally:
            self._added = outer

    def result(self, name: str, exact: Term, operands: Sequence[Term], flags: Flags) -> Term:
        """What the op that is being run gives. `flags` are without nnan and ninf, which are a matter of poison."""
        env, flags = self._run.env, flags | self._added.get(self._run.op, frozenset())
        if REDUCTION in flags and "nsz" in env.options.fastmath and env.witness is None:
            flags |= {
                "nsz",
                NSZ_IF_EMPTY,
            }  # in the target too: that only asks more, and keeps the terms alike
        flags = self._kept(flags - {REDUCTION})
        if not flags or (not self._kept(frozenset({FOLDED})) and _folds(exact, operands)):
            return exact
        if not self._kept(frozenset({NEGATIONS})) and _negates(exact, operands):
            return exact
        self.flags_used |= flags
        if self._makes_terms:
            return self._made(with_fastmath(name, flags, operands, exact))
        regroups = name in ("float_add", "float_mul", "float_fma") and flags <= {"reassoc", "contract", UNFUSED}
        self.exactness_margin -= sum(map(_share, (exact, *operands))) if regroups else math.inf
        return exact

    def has_nsz_in_term(self, flags: Flags) -> bool:
        """Whether `nsz` is a flag of the op's term, and no choice.

        A proof compares regrouped sums by their structure, which a choice at each step would hide.
        """
        flags |= self._added.get(self._run.op, frozenset())
        return self._makes_terms and "nsz" in flags and not flags.isdisjoint(("reassoc", "contract"))

    def keeps_sign(self, zero: Term, name: str, operands: Sequence[Term]) -> Term:
        """The choice of an op with `nsz`. A proof takes only the same op on the same operands to choose alike."""
        run = self._run
        self.excuse("nsz")
        if run.env.witness is not None:
            return run.choose("nsz", zero)
        op = integer(_OP_NUMBERS.setdefault(name or run.op.name, len(_OP_NUMBERS)))
        a, b, c = (*operands, zero, zero, zero)[:3]
        orders = [(a, b), (b, a)] if name in ("float_add", "float_mul", "float_fma") else [(a, b)]
        return all_of([run.choose("nsz", zero, op, *order, c) for order in orders])

    def is_any_order_alike(
        self,
        shape: Index,
        step: Callable[[Index, list[Scalar]], list[Scalar]],
        starts: list[Scalar],
        ends: list[Scalar],
    ) -> bool:
        """Whether a replay of a few iterations gives `ends` in any order. Then no order explains a difference."""
        run, count = self._run, known_count(shape)
        if self._makes_terms or run.scope or count is None or count > MOST_PERMUTED:
            return False
        hazards, agrees = len(run.hazards), True
        with run.ranging(((index_below(integer(1)), integer(1)),)):  # so that nothing here is traced, or ends the run
            for order in permutations(positions(shape)):
                agrees &= all(map(is_identical, reduce(lambda values, index: step(index, values), order, starts), ends))
        agrees &= len(run.hazards) == hazards
        del run.hazards[hazards:]
        return agrees

    def in_open_order(self, value: Scalar, type: Type, is_first: Term) -> Scalar:
        """What one step of a reduction yields, where the order of the steps is open and matters.

        A first step is another term, so that one reduction of the target cannot pass for two of the source.
        """
        is_shown = self._run.env.tabulated is not None and self._run.side == "target"  # one order that differs refutes
        if not self._makes_terms or not self._kept(ORDER) or is_shown:
            return value
        if not self._run.env.tabulated:
            self.flags_used |= ORDER
        env, parts = self._run.env, iter(value.parts)
        is_marked = is_first is not FALSE and not env.tabulated and self._has_fences("order")

        def free(type: Type, _: object) -> Scalar:
            part = next(parts)
            operands = (ite(is_first, 1, 0), part.bits) if is_marked else ()
            return Scalar(self._made(with_fastmath("", ORDER, operands, part.bits, *env.range(type))), part.poison)

        return env.build(type, free)

    # A reduction's freedom ends at its operands, its start and its result, and fences say so. Each fence is true of its
    # side. The source has all that matter. The target only claims more freedom without one, so it has just the kinds
    # that the source has, and then its tiles of one reduction are the source's term.

    def reduction_operand(self, value: V) -> V:
        self.reductions.add(self._run.op)
        return self._fenced("operand", value, TRUE)

    def reduction_start(self, value: V, where: Term = TRUE) -> V:
        if "nsz" in self.given and self._run.env.witness is not None and isinstance(value, Scalar):
            value = cast("V", value.map(self._with_either_zero))  # the reduction has `nsz` even if it makes no step
        return self._fenced("start", value, where)

    def _with_either_zero(self, part: Scalar) -> Scalar:
        bits = part.bits
        if not isinstance(bits.sort, FloatFormat) or (is_zero := float_abs(bits) == constant(0.0, bits.sort)) is FALSE:
            return part
        return Scalar(ite(is_zero & ~self.keeps_sign(bits, "", ()), float_neg(bits), bits), part.poison)

    def reduction_result(self, value: V, where: Term = TRUE) -> V:
        """Only an op with a `reassoc` of its own needs this fence, as another reduction makes one itself."""
        return self._fenced("result", value, where) if self._run.side == "target" or self.has_own_reassoc else value

    @property
    def may_follow_reduction(self) -> bool:
        """Whether a sum in any order, or a step in an open order, may have been made before this op.

        Where buffers overlap, nests are compared in lockstep, so each has its fences whatever ran before it.
        """
        run = self._run
        return run.env.aliased or bool(run.scope) or not self.flags_used.isdisjoint({"reassoc", "order"})

    @cached_property
    def has_own_reassoc(self) -> bool:
        """Whether some op of the program is written with the flag."""
        ops = Program(self._run.module, self._run.calls[0]).operations()
        written = (op.flags(name) for op in ops for name in ("fastmath", "fastmathFlags") if name in op.attributes)
        return any(not flags.isdisjoint({"reassoc", "fast"}) for flags in written)

    def _fenced(self, kind: str, value: V, where: Term) -> V:
        def fenced(part: Scalar) -> Scalar:
            return Scalar(ite(where, fence(part.bits), part.bits), part.poison)

        if self._run.env.witness is not None or not self._kept(frozenset({"reassoc"})):
            return value
        if "reassoc" in self._run.env.options.fastmath or not isinstance(value, Scalar | Tensor):
            return value
        is_needed = isinstance(value, Tensor) or any(fenced(part).bits is not part.bits for part in value.parts)
        return cast("V", value.map(fenced)) if is_needed and self._has_fences(kind) else value

    def _has_fences(self, kind: str) -> bool:
        if self._run.side == "source":
            self._run.env.fences.add(kind)
        return kind in self._run.env.fences

    def _kept(self, flags: Flags) -> Flags:
        """A proof may have the source do without a freedom."""
        return flags - self._run.env.waived if self._run.side == "source" else flags

    def _made(self, value: Term) -> Term:
        if value.op == "fastmath":  # a type with one value leaves nothing to choose
            self.values[value] = None
            self.count += 1
        return value


def _folds(exact: Term, operands: Sequence[Term]) -> bool:
    return exact.is_constant or any(exact is operand for operand in operands)


def _negates(exact: Term, operands: Sequence[Term]) -> bool:
    return exact.op == "float_neg" and any(exact.args[0] is operand for operand in operands)


def _share(value: Term) -> float:
    """An integer's share of the range in which its format holds every integer."""
    if value.is_constant and isinstance(value.sort, FloatFormat) and float(value.data).is_integer():
        return math.ldexp(abs(value.data), -value.sort.precision)
    return math.inf
