"""Ops that combine the lanes of a vector."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from verifier.errors import Unsupported
from verifier.ir import FloatType, IndexType, IntegerType, Operation, Type, TypeCheck, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, known_count, op, pick, positions
from verifier.terms import TRUE, Term, all_of, integer

from .._combiners import arith_name, combine, identity, reduce_step
from .._floats import FASTMATH, NO_FASTMATH, finish, flags_of, value_of
from .masks import maskable, masked
from .typing_rules import axes, mask_for, same_lanes, vector, vector_of, vector_or_scalar

KIND = "angled($kind, #vector.kind)"
_LONGEST_SCAN = 1024


def require_kind(check: TypeCheck, op: Operation, element: Type) -> None:
    kind = op.keyword("kind")
    is_number = isinstance(element, IntegerType | IndexType | FloatType)
    check.require(is_number and arith_name(kind, element) is not None, f"cannot combine {element} by {kind}")


def accumulate(
    run: Execution,
    shape: Sequence[Term],
    start: Scalar,
    step: Callable[[Scalar, Index], Scalar],
    lane: Callable[[Index], Scalar] | None = None,
) -> Scalar:
    """The result of `step` at every index in row-major order, but for those whose `lane` of a mask is off."""

    def body(at: Index, carried: list[Value]) -> list[Scalar]:
        (so_far,) = carried
        assert isinstance(so_far, Scalar)
        return [masked(lane(at), lambda: step(so_far, at), lambda: so_far) if lane else step(so_far, at)]

    (result,) = run.nest(shape, [start], body)
    assert isinstance(result, Scalar)
    return result


def for_each_accumulator(run: Execution, acc: Scalar | Tensor, reduce: Callable[[Scalar, Index], Scalar]) -> Value:
    """The results of a reduction whose order is free, each from its own initial value."""

    def result(start: Scalar, at: Index) -> Scalar:
        return run.fastmath.reduction_result(reduce(run.fastmath.reduction_start(start), at))

    return result(acc, ()) if isinstance(acc, Scalar) else run.tabulate(acc.shape, lambda at: result(acc.at(at), at))


def _source_mask(op: Operation) -> Type:
    return mask_for(op.operands[0].type)


def _reduction_types(check: TypeCheck, op: Operation) -> None:
    source = vector(check, op.operands[0])
    check.require(source.rank <= 1, "reduces only vectors of rank 0 or 1")
    for value in (*op.results, *op.group("acc")):
        check.same(value, source.element, "its result, its accumulator and the element")
    require_kind(check, op, source.element)


@op(
    "vector.reduction",
    operands="source, acc?",
    defaults=NO_FASTMATH,
    syntax=f"{KIND}, $source (, $acc)? {FASTMATH} attr-dict : type($source) into type($result)",
    types=_reduction_types,
)
def reduction(run: Execution, op: Operation, source: Tensor, acc: Scalar | None, lanes: Tensor | None = None) -> Scalar:
    """The lanes combined from left to right, as it is lowered. Without an accumulator, the first is the start."""
    kind, flags, shape = op.keyword("kind"), flags_of(run, op), source.shape
    if isinstance(op.type, FloatType) and kind in ("add", "mul"):
        run.fastmath.excuse("reassoc")  # the manual fixes no order, and MLIR's rewrites change it
    if lanes is not None and acc is None:
        run.note("a vector.reduction with no enabled lane gives the neutral element")
        if known_count(shape) is not None:  # as it is in every replay
            run.approximate_if(all_of(~lanes.at(x).truth for x in positions(shape)), "a reduction has no enabled lane")

    def step(so_far: Scalar, at: Index) -> Scalar:
        return combine(run, kind, so_far, source.at(at), op.type, flags)

    if acc is not None or lanes is not None:
        return accumulate(run, shape, acc or identity(run, kind, op.type), step, lanes.at if lanes else None)
    first = first_lane(run, source, op.type, flags)
    return accumulate(run, [shape[0] - 1], first, lambda so_far, at: step(so_far, (at[0] + 1,))) if shape else first


def first_lane(run: Execution, lanes: Tensor, type: Type, flags: frozenset[str]) -> Scalar:
    """The start of a reduction without an accumulator. The flags hold of it even if no other lane is combined."""
    first = lanes.at([0] * lanes.rank)
    if not (flags and isinstance(type, FloatType)) or any(size.low > 1 for size in lanes.shape):
        return first
    value = value_of(first, type)
    return finish(run, value, [value], type, flags, rounds=False).poison_if(first.poison)


maskable("vector.reduction", _source_mask)


def _multi_reduction_types(check: TypeCheck, op: Operation) -> None:
    source, reduced = vector(check, op.operands[0], 1), op.ints("reduction_dims")
    kept = [axis for at, axis in enumerate(axes(source)) if at not in reduced]
    for value in (op.type, op.operands[1]):
        check.same(value, vector_or_scalar(kept, source.element), "its result, its accumulator and what is left")


@op(
    "vector.multi_reduction",
    operands="source, acc",
    syntax=f"{KIND}, $source, $acc attr-dict ints($reduction_dims) : type($source) to type($acc, $result)",
    types=_multi_reduction_types,
)
def multi_reduction(
    run: Execution, op: Operation, source: Tensor, acc: Scalar | Tensor, lanes: Tensor | None = None
) -> Value:
    kind, element, named = op.keyword("kind"), element_of(op.type), op.ints("reduction_dims")
    reduced = [dim for dim in range(source.rank) if dim in named]
    if not reduced:
        run.approximate_if(TRUE, "MLIR disagrees with itself on the accumulator of a reduction over no dimension")
    step = reduce_step if reduced else combine

    def reduce(start: Scalar, outer: Index) -> Scalar:
        def index(inner: Index) -> Index:
            return merged(outer, inner, reduced)

        return accumulate(
            run,
            [source.shape[dim] for dim in reduced],
            start,
            lambda so_far, at: step(run, kind, so_far, source.at(index(at)), element),
            (lambda at: lanes.at(index(at))) if lanes else None,
        )

    return for_each_accumulator(run, acc, reduce)


def merged(outer: Index, inner: Index, dims: Sequence[int]) -> Index:
    """The index with `inner` at the ascending positions `dims`, and `outer` at the others."""
    index = list(outer)
    for dim, at in zip(dims, inner, strict=True):
        index.insert(dim, at)
    return tuple(index)


maskable("vector.multi_reduction", _source_mask)


def _scan_types(check: TypeCheck, op: Operation) -> None:
    source, dim = vector(check, op.operands[0], 1), op.int("reduction_dim")
    op.int("inclusive")
    check.require(0 <= dim < source.rank, "needs one of its dimensions to scan")
    left = [axis for at, axis in enumerate(axes(source)) if at != dim]
    same_lanes(check, op.operands[1], vector_of(left, source.element), "its initial value and the other dimensions")
    check.same(op.results, op.operands, "its results and its operands")
    require_kind(check, op, source.element)


@op(
    "vector.scan",
    operands="source, initial",
    results="dest, last",
    attributes="reduction_dim, inclusive",
    syntax=f"{KIND}, $source, $initial attr-dict : type($source, $dest), type($initial, $last)",
    types=_scan_types,
)
def scan(run: Execution, op: Operation, source: Tensor, initial: Tensor) -> list[Tensor]:
    """The prefixes along one dimension, and the last of them. As in the lowering, inclusive ones ignore `initial`."""
    kind, element, dim, inclusive = (
        op.keyword("kind"),
        element_of(op.type),
        op.int("reduction_dim"),
        op.int("inclusive"),
    )
    length = source.shape[dim].known
    if length is None or length > _LONGEST_SCAN:
        raise Unsupported(f"a scan along dimension {dim} of {op.type}", op.location, op.name)

    def prefixes(outer: Index) -> list[Scalar]:
        row = [source.at(merged(outer, (integer(at),), [dim])) for at in range(length)]
        values = row if inclusive else [initial.at(outer), *row[:-1]]
        return list(itertools.accumulate(values, lambda a, b: combine(run, kind, a, b, element)))

    slices = run.tabulate_all(initial.shape, length, prefixes)
    whole = Tensor(source.shape, lambda at: pick(at[dim], length, lambda k: slices[k].at(at[:dim] + at[dim + 1 :])))
    return [whole, slices[-1]]
