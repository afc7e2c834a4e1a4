"""The rule for fastmath flags and open orders: when a value of the target is one that the source may give.

A `fastmath` term is the result of one op with a freedom. The solver leaves it uninterpreted, so an obligation
holds whatever the target makes of its freedoms, and one that only the target has leaves the obligation open.

Premises, which `FastmathRule.permits` states as a formula:
1. The target's term comes from the source's by steps that each op's own flags allow: take its exact result; keep it
   with fewer flags; regroup a sum or product (`reassoc`); fuse it with a product (`contract` on both); multiply by
   the reciprocal (`arcp`); add or drop a zero in a sum (`nsz`, as that changes at most the sign of a zero result);
   negate both operands of a product or quotient; round the product of an fma (`unfused`). Every other op stays, on
   operands that are permitted in turn.
2. Each free value is chosen once (`Choices`).

Conclusion: the source has one run in which all the values that were compared equal the target's.

Why: by 2, the steps give each free value of the source one value, and by 1 that is a value it may have. All other
free values are taken to be what the target's same op gives, which the source's flags allow as they are the same.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from verifier.proving.kernel.choices import Choices, FreeTerms
from verifier.semantics.entry import Outcome
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Term,
    all_of,
    any_of,
    boolean,
    float_add,
    float_constant,
    float_div,
    float_mul,
    float_neg,
    format_of,
    implies,
    index_below,
    ite,
    linear_parts,
    local_like,
    postorder,
    transform,
    with_fastmath,
    within,
)
from verifier.terms.fastmath import (
    ASSOCIATIVE,
    COMMUTATIVE,
    NSZ_IF_EMPTY,
    UNFUSED,
    fence,
    fenced_where,
    may_be_reassociated,
    reassociated_op,
)
from verifier.terms.substitution import instantiate

Flags = frozenset[str]
_FUSED = frozenset({"contract"})


def is_regrouped(terms: Sequence[Term]) -> bool:
    """Whether some sum or product may be taken in another order."""
    return any(term.op == "fastmath" and "reassoc" in term.data.flags for term in postorder(terms))


def exact(terms: Sequence[Term]) -> list[Term]:
    """The terms with no freedom used, which is always one of the permitted results."""
    if not any(term.op in ("fastmath", "fence") for term in postorder(terms)):
        return list(terms)
    return transform(terms, lambda term: term.args[-1] if term.op in ("fastmath", "fence") else term)


def opened(term: Term) -> tuple[str, Sequence[Term], Flags]:
    """The op, operands and flags of a term that may have none."""
    if term.op == "fastmath":
        return term.data.name, term.args[:-1], term.data.flags
    return term.op, term.args, frozenset()


def is_allowed(taken: Flags, allowed: Flags) -> bool:
    """Whether an op of the target has no freedom that the source's lacks."""
    return taken - {NSZ_IF_EMPTY} <= (allowed | {UNFUSED} if "contract" in allowed else allowed)


def _has_one_value(root: Term) -> bool:
    """Whether these are sums and products of integers so small that no order rounds, and the result is no zero."""
    if root.op != "fastmath":
        return False
    largest: dict[Term, float] = {}  # bounds every partial result, however it is regrouped or multiplied out
    for term in postorder([root], lambda term: opened(term)[1]):
        op, operands, flags = opened(term)
        parts = [largest[operand] for operand in operands]
        if term.is_constant and term.sort is root.sort and float(term.data).is_integer():
            largest[term] = max(abs(term.data), 1)
        elif op in ("fence", "float_add", "float_mul", "float_fma") and flags <= {"reassoc", "contract", UNFUSED}:
            largest[term] = sum(parts) if op in ("fence", "float_add") else parts[0] * parts[1] + sum(parts[2:])
        else:
            return False
    return bool(largest[root] < 2 ** format_of(root).precision and exact([root])[0].data != 0)


def unfenced(term: Term) -> Term:
    return fenced_where(term)[0]


def operand_of(consumer: Term, operand: Term) -> Term:
    """An op without `reassoc` is as good as a fence."""
    return operand if reassociated_op(consumer) else fence(unfenced(operand))


class FastmathRule:
    """The checker of this rule's premises. One object must see all the comparisons of a proof.

    Without `target` it checks premise 1 alone, for a guess.

    With `is_logged`, the target's stores are not in its final state.
    """

    most_written_out = 256  # a tensor of this size may be compared element by element

    def __init__(self, target: Outcome | None = None, *, is_logged: bool = False) -> None:
        self.flags_used: set[str] = set()
        self._free = FreeTerms()
        self._choices = Choices(target, self._free, is_logged) if target else None
        self._matches: dict[tuple[int, int], Term] = {}
        self._path = TRUE  # the condition under which the comparison under way counts
        self._hashes: dict[Term, int] = {}

    def permits(self, source: Term, target: Term) -> Term:
        """A sufficient condition. It may have fresh variables, and must be shown for all their values."""
        if source.is_constant and _has_one_value(target):
            return source == exact([target])[0]
        if source is target or source not in self._free:
            return source == target
        is_exact = FALSE if target in self._free else exact([source])[0] == target
        by_steps = FALSE if is_exact is TRUE else self._permitted(source, target)
        if self._choices and by_steps is not TRUE and is_exact is not FALSE:
            roots = self._free.roots([source])
            is_exact &= all_of(
                [self._choices.exactly(x, y, is_exact) for x, y in zip(roots, exact(roots), strict=True)]
            )
        return by_steps | is_exact

    def chosen(self, source: Term, target: Term, is_permitted: Term) -> Term:
        """`is_permitted`, and premise 2 for the choice of `target` as the value of `source`."""
        if self._choices is None or is_permitted is FALSE:
            return is_permitted
        return is_permitted & self._choices.choose(source, target, self._path & is_permitted)

    def _permitted(self, source: Term, target: Term) -> Term:
        (bare, needed), (other, present) = fenced_where(source), fenced_where(target)
        if needed is not FALSE and may_be_reassociated(other):
            # Without a fence of its own, the target may regroup across the source's.
            return (implies(needed, present) & self._permitted(bare, other)) | (source == target)
        source, target = bare, other
        if source is target or source not in self._free:
            return source == target
        key = (source.id, target.id)
        if key not in self._matches:
            found = self._by_cases(source, target)
            found = self.chosen(source, target, found) if self._free.is_choice(source) else found
            self._matches[key] = found | (source == target)
        return self._matches[key]

    def _by_cases(self, source: Term, target: Term) -> Term:
        if source.op == "ite":
            condition, *arms = source.args
            if target.op == "ite" and (condition is target.args[0] or condition in self._free):
                same = self._permitted(condition, target.args[0])
                return same & ite(target.args[0], *map(self._permitted, arms, target.args[1:]))
            return ite(condition, *[self._permitted(arm, target) for arm in arms])
        if target.op == "ite" and source.sort is target.sort:
            compare = self._by_arm if self._free.is_choice(source) else self._permitted
            found = ite(target.args[0], *[compare(source, arm) for arm in target.args[1:]])
            # An op such as `maximumf` is itself a selection.
            return found | self._permitted(source.args[-1], target) if _selects(source) else found
        return self._by_step(source, target)

    def _by_arm(self, source: Term, arm: Term) -> Term:
        """The choice is that of the whole selection, and not of each arm."""
        if source is (arm := unfenced(arm)):
            return TRUE
        if (key := (source.id, ~arm.id)) not in self._matches:
            self._matches[key] = self._by_cases(source, arm) | (source == arm)
        return self._matches[key]

    def _by_step(self, source: Term, target: Term) -> Term:
        if source.op != "fastmath":
            return self._same_op(source, target)
        (op, operands, allowed), (other, factors, taken) = opened(source), opened(target)
        # `contract` lets a sum be fused or not, and does not let an fma be split.
        stays_fused = op == "float_fma" and allowed.isdisjoint(("reassoc", UNFUSED))
        if not is_allowed(taken, allowed) or (stays_fused and UNFUSED in taken):
            return FALSE
        if "reassoc" in allowed and op in COMMUTATIVE:
            found = self._in_any_order(source, target, "float_mul" if op == "float_mul" else "float_add", allowed)
        elif "contract" in allowed and {op, other} == {"float_add", "float_fma"} and not stays_fused:
            found = self._in_any_order(source, target, "float_add", allowed)
        elif "arcp" in allowed and (op, other) == ("float_div", "float_mul"):
            self.flags_used.add("arcp")
            quotient = float_constant(1.0, format_of(source)), operands[1]
            ours = operands[0], with_fastmath(op, allowed, quotient, float_div(*quotient))
            found = any_of(all_of(map(self._permitted, ours, order)) for order in (factors, factors[::-1]))
        elif UNFUSED in allowed and op == "float_fma" != other:
            self.flags_used.add(UNFUSED)
            found = self._permitted(float_add(float_mul(*operands[:2]), operands[2]), target)
        else:
            found = self._operands(op, source.args, target.args) if op == other and taken else FALSE
        if found is not TRUE and op == other and op in ("float_mul", "float_div"):
            found |= self._with_both_negated(op, operands, factors)
        # Its exact result may be another op's term, as that of `x * 1` is.
        if found is FALSE or (found is not TRUE and source.args[-1].op != op):
            found |= self._permitted(source.args[-1], target)
        return found

    def _with_both_negated(self, op: str, ours: Sequence[Term], theirs: Sequence[Term]) -> Term:
        """The signs cancel. But the target could regroup an operand that a negation keeps the source out of."""
        if any(map(may_be_reassociated, theirs)):
            return FALSE
        negated = [float_neg(each) for each in theirs]
        is_likely = sorted(map(self._hash, ours)) == sorted(map(self._hash, negated))
        return self._operands(op, ours, negated) if is_likely else FALSE

    def _same_op(self, source: Term, target: Term) -> Term:
        if source.op == "fold" == target.op:
            return self._folds(source, target)
        if source.op != target.op or source.op == "exists" or source.data != target.data:
            return FALSE
        return self._operands(source.op, source.args, target.args)

    def _operands(self, op: str, ours: Sequence[Term], theirs: Sequence[Term]) -> Term:
        if [each.sort for each in ours] != [each.sort for each in theirs]:
            return FALSE
        if op in (*COMMUTATIVE, "float_div"):  # the operands determine the exact result
            ours, theirs = (each[: 3 if op == "float_fma" else 2] for each in (ours, theirs))
        orders = [theirs, (theirs[1], theirs[0], *theirs[2:])] if op in (*COMMUTATIVE, "float_equal") else [theirs]
        alike = [order for order in orders if list(map(self._hash, ours)) == list(map(self._hash, order))]
        return any_of(all_of(map(self._permitted, ours, order)) for order in alike[:1] or orders)

    def _folds(self, a: Term, b: Term) -> Term:
        """By induction: as many steps, from permitted starts, each of them permitted from the same state."""
        size = len(a.data)
        if [(v.sort, v.low, v.high) for v in a.data[1:]] != [(v.sort, v.low, v.high) for v in b.data[1:]]:
            return FALSE
        index, state = index_below(a.args[0], "witness"), [local_like(variable) for variable in a.data[1:]]
        ours, theirs = (instantiate(fold, [each() for each in (index, *state)]) for fold in (a, b))
        if self._choices:
            self._choices.enter_step(index, state, theirs)
        steps = implies(within(index(), a.args[0]), all_of(map(self._permitted, ours, theirs)))
        same_range = (a.args[0] == b.args[0]) | ((a.args[0] <= 0) & (b.args[0] <= 0))
        starts = b.args[1:size] if is_regrouped(theirs) else [fence(unfenced(each)) for each in b.args[1:size]]
        return all_of([same_range, *map(self._permitted, a.args[1:size], starts), steps])

    def _in_any_order(self, source: Term, target: Term, op: str, allowed: Flags) -> Term:
        """The source's operands, each used once. Without "reassoc" that is one sum, fused or not."""
        leaves, pending, reassociates = [], [source], "reassoc" in allowed
        while pending:
            term = pending.pop()
            is_inside = term is source or (reassociates and opened(term)[2] >= allowed)
            if is_inside and (parts := parts_of(term, op, allowed)):
                pending += parts
            else:
                leaves.append(term)
        waiting: dict[int, list[Term]] = {}
        for leaf in leaves:
            waiting.setdefault(self._hash(leaf), []).append(leaf)
        pairs, strays, pending = [], [], [target]
        while pending:
            term = unfenced(given := pending.pop())
            is_inside = (term is target or reassociates) and is_allowed(opened(term)[2], allowed)
            if term is not target and waiting.get(self._hash(term)):
                pairs.append((waiting[self._hash(term)].pop(), given))
            elif is_inside and (parts := parts_of(term, op, allowed)):
                pending += [operand_of(term, part) for part in parts]
            elif term is target:
                return FALSE
            else:
                strays.append(given)
        left = [leaf for group in waiting.values() for leaf in group]
        if op == "float_add" and reassociates:
            # A sum that has +0.0 in it once is the same with any more zeros, as when each part starts from it.
            has_zero = any(is_plus_zero(ours) and ours is theirs for ours, theirs in pairs)
            if (has_zero or "nsz" in allowed) and any(zero_where(each, allowed) is TRUE for each in (*left, *strays)):
                left, strays = ([x for x in some if zero_where(x, allowed) is not TRUE] for some in (left, strays))
                self.flags_used |= set() if has_zero else {"nsz"}
        if reassociates:  # the target's unflagged ops on the neutral element are folded away
            neutral = float_constant(-0.0 if op == "float_add" else 1.0, format_of(source))
            left, strays = ([each for each in some if each is not neutral] for some in (left, strays))
        constants = [leaf for leaf in left if leaf.is_constant]
        if reassociates and len(constants) > 1 and len(left) > len(strays):
            folded = reduce(float_add if op == "float_add" else float_mul, constants)
            left = [*[leaf for leaf in left if not leaf.is_constant], folded]
        if len(left) != len(strays):
            return FALSE
        pairs += zip(*[sorted(some, key=_position) for some in (left, strays)], strict=True)
        self.flags_used |= allowed & {"reassoc", "contract"}
        return all_of(self._permitted(*pair) for pair in pairs)

    def _hash(self, root: Term) -> int:
        """A hash that ignores flags and the order of sums and products. It only guides the pairing."""
        hashes = self._hashes
        for term in postorder([root], lambda term: () if term in hashes or term.op == "apply" else term.args):
            if term in hashes:
                continue
            args = [hashes[arg] for arg in term.args] if term.op != "apply" else []
            if term.op == "fastmath":
                hashes[term] = args[-1]
            elif unfenced(term) is not term:
                hashes[term] = hashes[unfenced(term)]
            elif term.op == "float_add":
                hashes[term] = sum(args)
            elif term.op in ("float_mul", "float_fma"):
                hashes[term] = args[0] * args[1] % ((1 << 61) - 1) + sum(args[2:])
            else:
                hashes[term] = hash((len(term.op), *args)) if args and term.sort is not INT else hash((term.id, 1))
        return hashes[root]


def _position(term: Term) -> tuple[object, ...]:
    """Orders the operands whose hashes have no partner by the cells that they read. It only guides the pairing."""
    near = [each for each in (term, *term.args) if each.op == "apply" and each.args]
    reads = [(each.data.name, *[linear_parts(at)[0] for at in each.args if at.sort is INT]) for each in near]
    return opened(term)[0], sorted(reads), term.id


def zero_where(term: Term, allowed: Flags) -> Term:
    """A sufficient condition for an operand of a sum to be a zero, as padding and its products are."""
    op, operands, flags = opened(unfenced(term))
    if op == "constant":
        return boolean(term.data == 0)
    if op == "ite":
        return ite(operands[0], *[zero_where(arm, allowed) for arm in operands[1:]])
    if op in ("float_neg", "float_convert"):
        return zero_where(operands[0], allowed)
    if op != "float_mul" or not flags <= allowed:
        return FALSE
    a, b = (zero_where(each, allowed) for each in operands)
    is_finite = [boolean(each.is_constant and math.isfinite(each.data)) for each in operands]
    return (a & (b | is_finite[1])) | (b & is_finite[0])


def is_plus_zero(term: Term) -> bool:
    return term.is_constant and repr(term.data) == "0.0"


def _selects(term: Term) -> bool:
    return term.op == "fastmath" and term.args[-1].op == "ite"


def parts_of(term: Term, op: str, allowed: Flags) -> Sequence[Term]:
    """The operands of a sum or product. The product in an fma has `contract`, so only such a product permits it."""
    name, operands, flags = opened(term)
    if name == op in ASSOCIATIVE:
        return operands
    if op == "float_add" and name == "float_fma" and "contract" in allowed:
        product = with_fastmath("float_mul", flags - {UNFUSED} | _FUSED, operands[:2], float_mul(*operands[:2]))
        return product, operands[2]
    return ()
