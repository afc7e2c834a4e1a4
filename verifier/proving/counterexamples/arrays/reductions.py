"""Folds that are sums, maxima or minima, recognised from their terms and worked out along whole axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from verifier.proving.counterexamples.arrays import enclosures as e
from verifier.proving.counterexamples.arrays.enclosures import Array, Floats
from verifier.semantics.environment import CHOICES
from verifier.terms import FALSE, INT, TRUE, FloatFormat, Symbol, Term, clock, conjuncts, constant, is_nan, postorder
from verifier.terms.integers import factors_of, linear_parts
from verifier.terms.substitution import rebuild

PASS, MULTIPLY_ADD = 2e-9, 8e-11  # seconds of work for an element
_COMPARISONS = ("not", "and", "same", "float_less", "float_equal", "is_nan", "is_negative")


@dataclass(frozen=True, eq=False)
class Contribution:
    """What the iterations of some nested folds combine an accumulator with, where their guards hold."""

    kind: str  # "sum", "max" or "min"
    factors: tuple[Term, ...]
    scale: int = 1
    loops: tuple[tuple[Symbol, Term], ...] = ()  # each index with its count, outermost first
    guards: tuple[Term, ...] = ()
    skips_nan: bool = False  # of a maximum or minimum, in the accumulator


def contributions(fold: Term, width: int | None = None) -> list[Contribution] | None:
    """Those of a fold that does nothing else. A sum of integers may be wrapped to `width` bits on the way."""
    if len(fold.data) != 2 or (found := _steps(fold.args[2], fold.data[1], width)) is None:
        return None
    return [replace(each, loops=((fold.data[0], fold.args[0]), *each.loops)) for each in found]


def _steps(step: Term, total: Symbol, width: int | None) -> list[Contribution] | None:
    """How `step` comes from the accumulator `total`."""
    if step.op == "apply" and step.data is total:
        return []
    op, args = step.op, step.args
    if op == "fastmath":
        op, args = step.data.name, args[:-1] if step.data.name else args
    onward = [arg for arg in args if total in arg.locals]
    others = [arg for arg in args if total not in arg.locals]
    own: list[Contribution] | None = []
    if op == "ite" and total in args[0].locals:
        return _extreme(step, total)
    if op == "ite" and total() in dict.fromkeys(args[1:]):
        guard, work = (args[0], args[1]) if args[2] is total() else (~args[0], args[2])
        found = _steps(work, total, width)
        return found and [replace(each, guards=(*conjuncts(guard), *each.guards)) for each in found]
    if len(onward) != 1:
        return None
    if op == "float_add":
        own = [_addend(others[0])]
    elif op == "float_fma" and onward[0] is args[2]:
        own = [Contribution("sum", args[:2])]
    elif op == "fold" and onward[0] is args[1]:
        own = contributions(step, width)
    elif op == "sum" and linear_parts(step)[1].get(onward[0]) == 1:
        offset, parts = linear_parts(step)
        own = [Contribution("sum", factors_of(atom), parts[atom]) for atom in others]
        own += [Contribution("sum", (constant(offset, INT),))] if offset else []
    elif not (op == "fence" or (op == "wrap" and step.data == width) or (op == "" and "order" in step.data.flags)):
        return None
    earlier = _steps(onward[0], total, width)
    return None if own is None or earlier is None else [*earlier, *own]


def _addend(term: Term) -> Contribution:
    if term.op == "float_neg":
        inner = _addend(term.args[0])
        return replace(inner, scale=-inner.scale)
    fuses = term.op == "fastmath" and term.data.name == "float_mul"
    return Contribution("sum", term.args[:2] if fuses or term.op == "float_mul" else (term,))


def _extreme(step: Term, total: Symbol) -> list[Contribution] | None:
    """A choice by comparisons of two floats with each other and with zero. Five values show all that it can do."""
    old, condition = total(), step.args[0]
    new = step.args[2] if step.args[1] is old else step.args[1]
    if total in new.locals or old not in dict.fromkeys(step.args[1:]) or not isinstance(old.sort, FloatFormat):
        return None
    leaves = dict.fromkeys((old, new, is_nan(new)))
    inner = [x for x in postorder([condition], lambda x: () if x in leaves else x.args) if x not in leaves]
    for x in inner:
        is_choice = x.op == "apply" and x.data.role in CHOICES
        if not (x.op in _COMPARISONS or is_choice or (x.is_constant and (x.sort is INT or x.data == 0))):
            return None

    def takes_new(a: float, b: float) -> Term:
        done = {is_nan(new): FALSE, old: constant(a, old.sort), new: constant(b, old.sort)}
        for x in inner:
            done[x] = rebuild(x, [done[arg] for arg in x.args])
        return done[condition] if step.args[1] is new else ~done[condition]

    values = (-2.0, -1.0, 0.0, 1.0, 2.0)
    for kind, wins in (("max", float.__gt__), ("min", float.__lt__)):
        if all(takes_new(a, b) is (TRUE if wins(b, a) else FALSE) for a, b in permutations(values, 2)):
            return [Contribution(kind, (new,), skips_nan=all(takes_new(math.nan, b) is TRUE for b in values))]
    return None


def padded(array: Array, rank: int) -> Array:
    return np.reshape(array, (1,) * (rank - np.ndim(array)) + np.shape(array))


def extreme(start: Floats, items: Floats, mask: Array, axes: int, rank: int, how: Contribution) -> Floats:
    """The maximum or minimum of `start` and of the items under the mask, over their leading axes."""
    pick, idle = (np.maximum, -np.inf) if how.kind == "max" else (np.minimum, np.inf)
    firsts = [np.where(np.isnan(x) & ~start.doubt, idle, x) if how.skips_nan else x for x in (start.value, *start.ends)]
    value, low, high = (
        pick(first, pick.reduce(padded(np.where(mask, x, idle), rank), tuple(range(axes))))
        for first, x in zip(firsts, (items.value, *items.ends), strict=True)
    )
    doubt = start.doubt | padded(mask & items.doubt, rank).any(tuple(range(axes))) | (value == idle)
    return Floats(value, np.where(doubt, np.inf, e.spanning(value, low, high).radius))


def contracted(a: Floats, b: Floats, extents: Sequence[int], rank: int) -> tuple[Floats, bool]:
    """The real sums of products over the leading axes, which have these extents, and whether all factors are whole."""
    count = len(extents)
    left, right = (np.broadcast_shapes(x.value.shape, np.shape(x.radius), (1,) * rank) for x in (a, b))
    kept = range(count, rank)
    batch = [at for at in kept if left[at] > 1 and right[at] > 1]
    rows, columns = [at for at in kept if right[at] == 1], [at for at in kept if right[at] > 1 and left[at] == 1]
    order = [*batch, *range(count), *rows, *columns]
    depth, batches = math.prod(extents), math.prod(left[at] for at in batch)

    def matrices(x: Floats, shape: tuple[int, ...]) -> list[Array]:
        """The values, and the radii if there are any."""
        full = (*extents, *shape[count:])
        clock.charge(2 * PASS * math.prod(full))
        clock.check_time()
        arrays = (x.value, x.radius) if np.any(x.radius) else (x.value,)
        return [np.broadcast_to(each, full).transpose(order).reshape(batches, depth, -1) for each in arrays]

    factors = [matrices(a, left), matrices(b, right)]
    # A zero spares its product, unless the other factor may be infinite or NaN. A sum is finite only if its terms are.
    unsure = [~np.isfinite(sum(each.sum(1) for each in factor)) for factor in factors]
    present = [np.logical_or.reduce([each != 0 for each in factor]) for factor in factors]
    live = np.flatnonzero(present[0].any((0, 2)) & present[1].any((0, 2)))
    if live.size < depth:
        factors, present = [[each[:, live] for each in factor] for factor in factors], [x[:, live] for x in present]
    (x, *x_radius), (y, *y_radius) = factors
    cells = batches * x.shape[2] * y.shape[2]
    clock.charge(MULTIPLY_ADD * cells * live.size * 3 + PASS * (5 * (x.size + y.size) + 10 * cells))
    clock.check_time()

    def product(p: Array, q: Array) -> Array:
        return p.transpose(0, 2, 1) @ q

    x_size, y_size = np.abs(x), np.abs(y)
    radius = sum((product(x_size, each) for each in y_radius), e.ZERO)
    radius = sum((product(each, sum(y_radius, y_size)) for each in x_radius), radius)
    mass = product(x_size, y_size) + radius
    radius = np.where(unsure[0][:, :, None] | unsure[1][:, None, :], np.inf, radius)
    terms = min(int(each.sum(1).max()) for each in present)
    is_whole = not (x_radius or y_radius) and all(np.array_equal(each, np.rint(each)) for each in (x, y))
    axes = [*batch, *rows, *columns]
    sizes = [max(left[at], right[at]) for at in axes]
    total = Floats(product(x, y), radius, mass, terms)
    return total.map(lambda each: each.reshape(sizes).transpose(np.argsort(axes).tolist())), is_whole
