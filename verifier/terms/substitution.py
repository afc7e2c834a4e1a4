"""Substitution, and binders: the terms `exists` and `fold`, which bind variables.

Substitution rebuilds a term through its constructors, so the result is folded again.

A binder's variables are named by their level, which is above that of every binder in the body. So terms that differ
only in the names of bound variables are one object.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import is_

from verifier.terms import bits, division, fastmath, floats, integers, logic
from verifier.terms.clock import VISIT, charge
from verifier.terms.core import BINDERS, FALSE, TRUE, Symbol, Term, integer, make, outside_binders, postorder, symbol
from verifier.terms.sorts import BOOL, INT

Replacement = Term | Callable[..., Term]

FROM_ARGUMENTS: dict[str, Callable[..., Term]] = {
    "not": logic.negate,
    "and": lambda *args: logic.all_of(args),
    "ite": logic.ite,
    "same": logic.equal,
    "non_negative": integers.non_negative,
    "is_zero": integers.is_zero,
    "product": lambda *args: integers.product_of(args),
    "min": integers.minimum,
    "max": integers.maximum,
    "div": division.floor_div,
    "mod": division.floor_mod,
    "quot": division.trunc_div,
    "rem": division.trunc_rem,
    **{f.__name__: f for f in (bits.bit_and, bits.bit_or, bits.bit_xor)},
    **{f.__name__: f for f in (floats.float_add, floats.float_mul, floats.float_div, floats.float_rem)},
    **{f.__name__: f for f in (floats.float_less, floats.float_equal)},
    **{f.__name__: f for f in (floats.float_sqrt, floats.float_neg, floats.float_abs, floats.float_to_bits)},
    **{f.__name__: f for f in (floats.is_nan, floats.is_negative)},
    "float_fma": floats.float_fma,
    "fence": fastmath.fence,
}
_WITH_DATA: dict[str, Callable[..., Term]] = {
    "wrap": division.signed,
    "float_round": floats.float_round,
    "float_to_integer": floats.float_to_integer,
}


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    op = term.op
    if all(map(is_, args, term.args)):
        return term
    if op == "sum":
        offset: int = term.data[0]
        parts: integers.Parts = {}
        for arg, scale in zip(args, term.data[1:]):  # noqa: B905 (a keyword doubles its time)
            if arg.op == "constant":
                offset += scale * arg.data
                continue
            if arg.op != "sum":
                parts[arg] = parts.get(arg, 0) + scale
                continue
            inner_offset, inner = integers.linear_parts(arg)
            offset += scale * inner_offset
            for atom, factor in inner.items():
                parts[atom] = parts.get(atom, 0) + scale * factor
        return integers.linear(offset, parts)
    if op in ("apply", "library"):
        applied: Term = term.data(*args)
        return applied
    if op in FROM_ARGUMENTS:
        return FROM_ARGUMENTS[op](*args)
    if op in ("shift_left", "shift_right"):
        # A guessed instance may put a variable outside its range, where the result means nothing but must exist.
        amount = integers.minimum(integers.maximum(args[1], 0), int(term.args[1].high))
        return (bits.shift_left if op == "shift_left" else bits.shift_right)(args[0], amount)
    if op in _WITH_DATA:
        return _WITH_DATA[op](args[0], term.data)
    if op == "fastmath":
        return fastmath.with_fastmath(term.data.name, term.data.flags, args[:-1], args[-1], term.low, term.high)
    if op in BINDERS:
        return _binder(op, term.data, tuple(args))
    format = floats.format_of(term)
    if op == "float_convert":
        return floats.float_convert(args[0], format, term.data)
    return {"float_from_integer": floats.float_from_integer, "float_from_bits": floats.float_from_bits}[op](
        args[0], format
    )


def substitute(term: Term, replacements: Mapping[Symbol, Replacement]) -> Term:
    return substitute_all([term], replacements)[0]


def substitute_all(terms: Sequence[Term], replacements: Mapping[Symbol, Replacement]) -> list[Term]:
    """Replace symbols: a value by a term, a function by a function of the new arguments."""
    keys = frozenset(replacements)
    only_locals = all(key.local for key in keys)
    if only_locals and all(keys.isdisjoint(term.locals) for term in terms):
        return list(terms)
    # Plain terms cannot be captured by a binder, and do not change its level.
    plain = all(isinstance(new, Term) and new.depth == 0 for new in replacements.values())

    def must_open(binder: Term) -> bool:
        return not (plain and keys.isdisjoint(binder.data))

    # This is `postorder`, written out, as a fifth of a check's time goes here.
    done: dict[Term, Term] = {}
    parents: list[Term] = []
    stack = [iter(terms)]
    while True:
        for term in stack[-1]:
            if term in done:
                continue
            if term.op == "constant" or (only_locals and keys.isdisjoint(term.locals)):
                done[term] = term
                continue
            parents.append(term)
            stack.append(iter(outside_binders(term) if term.op in BINDERS and must_open(term) else term.args))
            break
        else:
            if not parents:
                charge(len(done) * VISIT)
                return list(map(done.__getitem__, terms))
            stack.pop()
            term = parents.pop()
            if term.op in BINDERS and must_open(term):
                outer = [done[arg] for arg in outside_binders(term)]
                fresh = [local_like(variable) for variable in term.data]
                opening = {**replacements, **{old: new() for old, new in zip(term.data, fresh, strict=True)}}
                done[term] = _close(term.op, fresh, outer, substitute_all(term.args[len(outer) :], opening))
            elif term.op == "apply" and term.data in keys:
                new = replacements[term.data]
                done[term] = new if isinstance(new, Term) else new(*map(done.__getitem__, term.args))
            else:
                done[term] = rebuild(term, tuple(map(done.__getitem__, term.args)))


def transform(terms: Sequence[Term], rule: Callable[[Term], Term]) -> list[Term]:
    """Rewrite from the leaves up. `rule` sees each rebuilt term, and under a binder, fresh variables."""
    done: dict[Term, Term] = {}
    for term in postorder(terms, outside_binders):
        if term.op in BINDERS:
            fresh, bodies = open_binder(term)
            outer = [done[arg] for arg in term.args[: len(fresh)]]
            done[term] = rule(_close(term.op, fresh, outer, transform(bodies, rule)))
        else:
            done[term] = rule(rebuild(term, [done[arg] for arg in term.args]))
    return [done[term] for term in terms]


def local_like(model: Symbol | Term, name: str | None = None) -> Symbol:
    """A fresh local symbol of the same sort and range."""
    return Symbol(name or getattr(model, "name", "x"), model.sort, model.low, model.high, local=True)


def index_below(count: Term, name: str = "k") -> Symbol:
    """A fresh local variable for the values in [0, count). It is never constant, so that it can be bound."""
    return Symbol(name, INT, 0, max(count.high - 1, 1), local=True)


def open_binder(term: Term) -> tuple[list[Symbol], list[Term]]:
    """Fresh variables, and the bodies in terms of them."""
    fresh = [local_like(variable) for variable in term.data]
    return fresh, instantiate(term, [variable() for variable in fresh])


def instantiate(binder: Term, values: Sequence[Term]) -> list[Term]:
    """The bodies at the given index, and for a fold, accumulators."""
    return substitute_all(binder.args[len(values) :], dict(zip(binder.data, values, strict=True)))


def _close(op: str, variables: Sequence[Symbol], outer: Sequence[Term], bodies: Sequence[Term]) -> Term:
    level = 1 + max(body.depth for body in bodies)
    bound = tuple(
        symbol(f"acc{level}_{at}" if at else f"k{level}", old.sort, old.low, old.high, level)
        for at, old in enumerate(variables)
    )
    renamed = substitute_all(bodies, {old: new() for old, new in zip(variables, bound, strict=True)})
    return _binder(op, bound, (*outer, *renamed))


def _binder(op: str, bound: tuple[Symbol, ...], args: tuple[Term, ...]) -> Term:
    count, body = args[0], args[len(bound)]
    if op == "exists":
        if count.high <= 0 or bound[0] not in body.locals:
            return (count > 0) & body
        return make(op, args, bound, BOOL)
    if count.high <= 0 or body is bound[1]():
        return args[1]
    if body.locals.isdisjoint(bound):
        return logic.ite(count > 0, body, args[1])
    return make(op, args, bound, bound[1].sort, min(bound[1].low, args[1].low), max(bound[1].high, args[1].high))


def exists(index: Symbol, count: Term, body: Term) -> Term:
    """Whether `body` holds for some `index` in [0, count). `index` comes from `index_below(count)`."""
    if body is FALSE or body is TRUE:
        return (count > 0) & body
    if count.high <= 1:
        return (count > 0) & substitute(body, {index: integer(0)})
    for part in logic.conjuncts(body):
        offset, parts = integers.linear_parts(part.args[0]) if part.op == "is_zero" else (0, {})
        if (factor := parts.pop(index(), 0)) and all(index not in atom.locals for atom in parts):
            only = integers.linear(offset, parts) // -factor
            return integers.within(only, count) & substitute(body, {index: only})
    outside = [part for part in logic.conjuncts(body) if index not in part.locals]
    inside = [part for part in logic.conjuncts(body) if index in part.locals]
    return logic.all_of(outside) & _close("exists", [index], [count], [logic.all_of(inside)])


@dataclass(frozen=True, eq=False)
class Accumulator:
    """One value that a `fold` carries: it starts as `initial`, and each step makes it `next`."""

    variable: Symbol  # local; its range holds every value of `initial` and `next`
    initial: Term
    next: Term


def fold(index: Symbol, count: Term, accumulators: Sequence[Accumulator], wanted: Accumulator) -> Term:
    """The value of `wanted` after all have been stepped together for `index` = 0, ..., count - 1."""
    needed = [wanted]
    for each in needed:
        needed.extend([other for other in accumulators if other.variable in each.next.locals and other not in needed])
    if count.high <= 1:
        first = {index: integer(0), **{each.variable: each.initial for each in needed}}
        return logic.ite(count > 0, substitute(wanted.next, first), wanted.initial)
    variables = [index, *[each.variable for each in needed]]
    return _close("fold", variables, [count, *[each.initial for each in needed]], [each.next for each in needed])


def unroll(binder: Term, trips: int) -> Term:
    """The binder written out. It must have at most `trips` trips."""
    count = binder.args[0]
    if binder.op == "exists":
        return logic.any_of((count > at) & instantiate(binder, [integer(at)])[0] for at in range(trips))
    state = list(binder.args[1 : len(binder.data)])
    for at in range(trips):
        stepped = instantiate(binder, [integer(at), *state])
        state = [logic.ite(count > at, new, old) for new, old in zip(stepped, state, strict=True)]
    return state[0]
