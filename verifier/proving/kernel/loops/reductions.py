"""The rule for reductions whose operands come in another order.

Premises: both terms apply one combiner to their operands, and nothing else; it is associative and commutative, or the
source's flags let it be taken so; and the target's operands are mapped one to one onto equal ones of the source's.
A float sum may fuse its products where the source's have `contract`. Its zeros need no partner where they cannot show:
both sums start from +0.0, or the source has `nsz`.

Conclusion: the reductions are equal, as each combines the same multiset. The premises about the mapping are not checked
here: they take the place of the equation in the obligation.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from verifier.proving.kernel.fastmath import (
    FastmathRule,
    Flags,
    is_allowed,
    is_plus_zero,
    opened,
    operand_of,
    parts_of,
    unfenced,
    zero_where,
)
from verifier.proving.kernel.loops.accesses import Statement
from verifier.proving.kernel.loops.folds import with_narrow_accumulators
from verifier.proving.kernel.loops.mappings import AccessMapping, Pairings, collide
from verifier.proving.kernel.proof import Proof, stated
from verifier.semantics import Scalar
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Scope
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    FloatFormat,
    Term,
    all_of,
    any_of,
    conjuncts,
    float_extreme,
    implies,
    integer,
    ite,
    linear_parts,
    maximum,
    minimum,
    postorder,
    product_of,
    signed,
    substitute,
    transform,
)
from verifier.terms.bits import is_bounded, signed_width
from verifier.terms.fastmath import NSZ_IF_EMPTY, fence
from verifier.terms.integers import factors_of
from verifier.terms.substitution import open_binder, rebuild, unroll

MOST_OPERANDS = 24
MOST_CASES = 12
_NEUTRAL = {"sum": 0, "product": 1, "bit_and": -1, "bit_or": 0, "bit_xor": 0, "float_add": -0.0, "float_mul": 1.0}
_NEUTRAL |= {"maximumf": -math.inf, "minimumf": math.inf}
_FREE = ("float_add", "float_mul")  # only flags make these associative


class _Irregular(Exception):
    """A fold does more than combine its accumulator with operands."""


def _bare(term: Term) -> Term:
    return term.args[0] if term.op == "wrap" else term


def _float_extreme(term: Term) -> str | None:
    """Which of `maximumf` and `minimumf` the term is, of its two arms."""
    if term.op == "ite" and isinstance(term.sort, FloatFormat):
        for name, arms in itertools.product(("maximumf", "minimumf"), (term.args[1:], term.args[:0:-1])):
            if term is float_extreme(*arms, largest=name == "maximumf"):
                return name
    return None


def _folds(term: Term) -> Iterator[Term]:
    return (each for each in postorder([term], lambda t: t.args if t.depth else ()) if each.op == "fold")


class _Operands:
    """All that one combiner is applied to in a term. Integer sums and products count modulo `2 ** width`."""

    def __init__(self, root: Term, combiner: str, width: int, is_source: bool) -> None:
        self._combiner, self._width, self._is_source = combiner, width, is_source
        self._accumulators: set[Term] = set()
        self._regrouped: set[Term] = set()  # the accumulators that an op with `reassoc` may take without a fence
        self.flags: list[frozenset[str]] = []  # of each float operation
        self._found = self._of(root, is_sealed=True)

    def statements(self, is_ignored: Callable[[Term], Term]) -> list[Statement]:
        """One for each operand that may count."""
        width, found = self._width, []
        for scope, when, value in self._found:
            is_neutral = value.is_constant and repr(value.data) == repr(_NEUTRAL.get(self._combiner))
            if not is_neutral and (counts := when & ~is_ignored(value)) is not FALSE:
                operand = Scalar(signed(value, width) if width else value)
                found.append(Statement(None, (), counts, True, False, scope, value=operand))
        return found

    @property
    def has_plus_zero(self) -> Term:
        """A sufficient condition for +0.0 to be an operand."""
        return any_of(_at_first(scope, when) for scope, when, value in self._found if is_plus_zero(value))

    @property
    def has_step(self) -> Term:
        """A sufficient condition for the combiner to be applied at all: some loop has an operand beside a start."""
        has_start = any(not scope and when is TRUE for scope, when, _ in self._found)
        return any_of(_at_first(scope, when) for scope, when, _ in self._found if scope and has_start)

    def _parts(self, term: Term) -> Sequence[Term] | None:
        inner = _bare(term)
        if self._combiner in _FREE:
            flags = opened(term)[2]
            is_spine = term.depth or any(each.data in term.locals for each in self._accumulators)
            if not ("reassoc" in flags or (is_spine and not self._is_source)):
                return None
            # The product of a target's fma has `contract`, so it is paired only with one that has.
            if not (operands := parts_of(term, self._combiner, flags if self._is_source else frozenset({"contract"}))):
                return None
            self.flags.append(flags | {"contract"} if opened(term)[0] == "float_fma" else flags)
            return operands if self._is_source else [operand_of(term, each) for each in operands]
        if isinstance(term.sort, FloatFormat):
            return term.args[1:] if _float_extreme(term) == self._combiner else None
        if term.op == "wrap" and (term.data < self._width or self._combiner not in ("sum", "product")):
            return None
        if inner.op == "sum" == self._combiner:
            offset, parts = linear_parts(inner)
            split = [integer(offset), *[atom * factor for atom, factor in parts.items()]]
            return split if len(parts) + bool(offset) > 1 else None
        return inner.args if inner.op == self._combiner else None

    def _combines(self, fold: Term) -> bool:
        """A sum or product of wider integers has the same low bits."""
        kind = _combiner_of(fold)
        return kind is not None and kind[0] == self._combiner and kind[1] >= self._width

    def _scaled(self, term: Term) -> tuple[Term, Term] | None:
        """A reduction and the factor that distributes over it."""
        offset, parts = linear_parts(_bare(term) if term.op == "wrap" and term.data >= self._width else term)
        if offset or len(parts) != 1:
            return None
        ((atom, scale),) = parts.items()
        factors = factors_of(atom)
        deep = [each for each in factors if each.depth]
        if len(deep) != 1 or deep[0] is term:
            return None
        return deep[0], product_of([scale, *[each for each in factors if not each.depth]])

    def _of(self, term: Term, is_sealed: bool = False) -> list[tuple[Scope, Term, Term]]:
        """With `is_sealed`, no op of this reduction regroups the term with what it is combined with."""
        is_sealed |= term.op == "fence"
        given, term = term, term if self._is_source else unfenced(term)
        if term.op == "fold" and len(term.data) == 2 and self._combines(term):
            (index, variable), (body,) = open_binder(term)
            self._accumulators.add(variable())
            steps = self._of(body, is_sealed=True)
            others = [step for step in steps if step[0] or step[1] is not TRUE or step[2] is not variable()]
            inside = [part for scope, *rest in others for part in (*rest, *[count for _, count in scope])]
            if len(steps) - len(others) != 1 or any(variable in part.locals for part in inside):
                raise _Irregular
            around, start = (index, term.args[0]), term.args[1]
            if is_sealed and not self._is_source and variable() not in self._regrouped:
                start = fence(start)
            return [*self._of(start), *[((around, *scope), when, value) for scope, when, value in others]]
        is_selection = term.op == "ite" and _float_extreme(term) is None
        if is_selection and (term.depth or any(each.data in term.locals for each in self._accumulators)):
            return _merged(term.args[0], *[self._of(arm, is_sealed) for arm in term.args[1:]])
        if self._combiner == "sum" and (scaled := self._scaled(term)):
            return [(scope, when, value * scaled[1]) for scope, when, value in self._of(scaled[0])]
        if (parts := self._parts(term)) is None:
            self._regrouped.update(() if is_sealed else (term,))
            return [((), TRUE, term if term in self._accumulators else given)]
        found = [operand for part in parts for operand in self._of(part)]
        if len(found) > MOST_OPERANDS:
            raise _Irregular
        return found


def _at_first(scope: Scope, when: Term) -> Term:
    """Whether there is a first iteration, and the condition holds in it."""
    holds = all_of([when, *[count > 0 for _, count in scope]])
    return substitute(holds, {index: integer(0) for index, _ in scope})


def _merged(
    condition: Term, then: list[tuple[Scope, Term, Term]], otherwise: list[tuple[Scope, Term, Term]]
) -> list[tuple[Scope, Term, Term]]:
    """An operand that both arms have needs no condition."""
    merged, left = [], list(otherwise)
    for scope, when, value in then:
        same = next((at for at, o in enumerate(left) if not (scope or o[0]) and o[1] is when and o[2] is value), None)
        if same is not None:
            del left[same]
        merged.append((scope, when & (condition if same is None else TRUE), value))
    if len(merged) + len(left) > MOST_OPERANDS:
        raise _Irregular
    return [*merged, *[(scope, when & ~condition, value) for scope, when, value in left]]


def _combiner_of(fold: Term) -> tuple[str, int] | None:
    step, accumulator = fold.args[-1], fold.data[1]
    while step.op in ("ite", "fold", "fence"):
        if extreme := _float_extreme(step):
            return extreme, 0
        step = step.args[-1] if step.op != "ite" or step.args[1] is accumulator() else step.args[1]
    op = opened(_bare(step))[0].replace("float_fma", "float_add")
    if op in ("sum", "product"):
        return (op, step.data) if step.op == "wrap" else None
    return (op, 0) if op in ("min", "max", *_NEUTRAL) and step.op != "wrap" else None


def _unswitched(term: Term) -> Term:
    """A fold whose step is picked by a condition that no iteration changes, as a selection between two folds."""
    if term.op != "fold" or len(term.data) != 2:
        return term
    step = _unswitched(term.args[2])
    if step.op != "ite" or not step.args[0].locals.isdisjoint(term.data):
        return term
    return ite(step.args[0], *[rebuild(term, (*term.args[:2], arm)) for arm in step.args[1:]])


def _as_extreme(term: Term) -> Term:
    """A choice of the larger or the smaller of two integers."""
    if term.op == "ite" and term.sort is INT:
        condition, a, b = term.args
        if condition is (a >= b) or condition is (a > b):
            return maximum(a, b)
        if condition is (a <= b) or condition is (a < b):
            return minimum(a, b)
    return term


def by_reductions(source: Outcome, target: Outcome, pairings: Pairings) -> Proof:
    """The obligations of two summarised runs, in which folds may be compared by this rule."""
    rule = ReductionRule(target, pairings)
    proof = stated(source, target, rule)
    if not (rule.notes or source.run.fastmath.given):
        raise GiveUp("no two reductions were found to pair")
    proof.strategies = list(rule.notes)
    proof.open = [replace(each, broken=_by_pairing_alone(each.broken)) for each in proof.open]
    return proof


def _by_pairing_alone(broken: Term) -> Term:
    """A weaker condition, where the pairing is nonlinear: the solver gets nowhere with that beside a fold."""
    plain = [part for part in conjuncts(broken) if next(_folds(part), None) is None] if broken.depth else []
    return all_of(plain) if any(term.op == "product" for term in postorder(plain)) else broken


class ReductionRule(FastmathRule):
    """The fastmath rule, which here also permits a reduction of any length in another order."""

    most_written_out = 8  # as each element would be paired anew

    def __init__(self, target: Outcome, pairings: Pairings) -> None:
        super().__init__(target)
        self._pairings = pairings
        self.notes: dict[str, None] = {}

    def permits(self, source: Term, target: Term) -> Term:
        """A sufficient condition. It has fresh variables, and must be shown for all their values."""
        budget = itertools.count()

        def compare(a: Term, b: Term) -> Term:
            plain = FastmathRule.permits(self, a, b)
            if plain is TRUE or not (a.depth and b.depth) or next(budget) > MOST_CASES:
                return plain
            plain |= self._rearranged(a, b, is_free=False)
            return plain if self._free.is_choice(a) else plain | _by_cases(a, b, compare)  # a choice is made once

        if source.depth and target.depth and source is not target:
            source, target = transform([source, target], lambda term: with_narrow_accumulators(_as_extreme(term)))
        return compare(source, target)

    def _by_cases(self, source: Term, target: Term) -> Term:
        """A sum in any order may stand anywhere in a term. The caller makes the choice of it."""
        if not (source.depth and (source.op == "fold" or "reassoc" in opened(source)[2])):
            return super()._by_cases(source, target)
        if (cases := _unswitched(target)).op == "ite" != target.op:
            condition, then, otherwise = cases.args
            return ite(condition, self._where(condition, source, then), self._where(~condition, source, otherwise))
        if source.op == "fold" and not target.depth and 0 < (trips := source.args[0].known or 0) <= MOST_OPERANDS:
            self.notes["reduction: a short one is written out"] = None
            return super()._by_cases(unroll(source, trips), target)
        # Nests of other depths do not go step by step, and the choices of a vain attempt would stand in the way.
        paired = FALSE if target.depth in (0, source.depth) else self._rearranged(source, target, is_free=True)
        found = FALSE if paired is not FALSE and target.op == "fold" else super()._by_cases(source, target)
        if found is not TRUE and target.depth == source.depth:
            paired = self._rearranged(source, target, is_free=True)
        return found | paired

    def _where(self, condition: Term, source: Term, arm: Term) -> Term:
        """One arm of a selection. The choices inside it count only where it is taken, so no other may reuse them."""
        outer = self._path, self._matches
        self._path, self._matches = self._path & condition, {}
        found = self._by_arm(source, arm)
        self._path, self._matches = outer
        return found

    def _rearranged(self, source: Term, target: Term, *, is_free: bool) -> Term:
        kinds = [kind for fold in _folds(source) if len(fold.data) == 2 and (kind := _combiner_of(fold))]
        if not kinds or is_free != (kinds[-1][0] in _FREE):
            return FALSE
        combiner, width = kinds[-1]
        if width:
            if source.sort is not INT or not (is_bounded(source) and is_bounded(target)):
                return FALSE
            width = signed_width(source, target)
        try:
            expected, made = _Operands(source, combiner, width, True), _Operands(target, combiner, width, False)
        except _Irregular:
            return FALSE
        allowed: Flags = frozenset.intersection(*expected.flags) if expected.flags else frozenset()
        if is_free and not ("reassoc" in allowed and all(is_allowed(taken, allowed) for taken in made.flags)):
            return FALSE
        # Where the zeros of a sum are sure not to show, they need no partner.
        from_zero = hidden = expected.has_plus_zero & made.has_plus_zero if combiner == "float_add" else FALSE
        if combiner == "float_add" and "nsz" in allowed:
            hidden |= TRUE if NSZ_IF_EMPTY in allowed else expected.has_step

        def is_ignored(value: Term) -> Term:
            is_zero = FALSE if hidden is FALSE else zero_where(value, allowed)
            self.flags_used |= set() if is_zero is FALSE or hidden is from_zero else {"nsz"}
            return hidden & is_zero

        operands, mappings = expected.statements(is_ignored), list[AccessMapping]()
        if not any(each.scope for each in operands):
            return FALSE
        for operand in made.statements(is_ignored):
            guess = next(iter(self._pairings.statements(operand, operands, lambda *_: [], mappings)), None)
            mapping = guess and AccessMapping.of(operand, guess, operands, source.locals | target.locals)
            if mapping is None:
                return FALSE
            mappings.append(mapping)
        self.notes[f"reduction: the operands of a {combiner.replace('_', ' ')} are paired, in any order"] = None
        self.flags_used |= allowed & {"reassoc"}.union(*made.flags) & {"reassoc", "contract"}
        return all_of(self._one_to_one(operands, mappings))

    def _one_to_one(self, operands: Sequence[Statement], mappings: Sequence[AccessMapping]) -> Iterator[Term]:
        for at, mapping in enumerate(mappings):
            same = super().permits(mapping.source.value.bits, mapping.target.value.bits)
            yield implies(mapping.target.happens, mapping.source.happens & same)
            copy = mapping.elsewhere()
            yield from (~(copy.target.happens & each.target.happens & collide(copy, each)) for each in mappings[at:])
        yield from (~self._pairings.left_out(operand, mappings)[0] for operand in operands)


def _by_cases(source: Term, target: Term, compare: Callable[[Term, Term], Term]) -> Term:
    if target.op == "ite":
        return ite(target.args[0], compare(source, target.args[1]), compare(source, target.args[2]))
    if source.op == "ite":
        return ite(source.args[0], compare(source.args[1], target), compare(source.args[2], target))
    return FALSE
