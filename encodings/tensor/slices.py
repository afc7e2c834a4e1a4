"""Ops that take a box out of a tensor, or put one into it."""

from __future__ import annotations

from itertools import accumulate
from typing import NoReturn

from verifier.errors import Unsupported
from verifier.ir import Operation, TensorType, TypeCheck
from verifier.semantics import Execution, Index, Scalar, Tensor, choose_lazily, in_range, op, rearranged
from verifier.terms import FALSE, any_of, integer, sum_of

from .._slices import (
    SLICE_OPERANDS,
    SLICE_SYNTAX,
    check_mixed,
    check_slice,
    insertion,
    mixed_terms,
    require_one_element_type,
    require_same_shape,
    slice_of,
    typed_shape,
)
from .elements import check_generator, generated, result_type

REPEATED = "an element that a stride of zero inserts twice is poison"
INSERT_OPERANDS = f"source, dest, {SLICE_OPERANDS}"
INSERT_SYNTAX = f"$source into $dest {SLICE_SYNTAX} attr-dict : type($source) into type($dest)"


def extract_types(check: TypeCheck, op: Operation) -> None:
    check_slice(check, op, check.expect(op.operand("source"), TensorType), check.expect(op.type, TensorType))


@op(
    "tensor.extract_slice",
    operands=f"source, {SLICE_OPERANDS}",
    syntax=f"$source {SLICE_SYNTAX} attr-dict : type($source) to type($result)",
    types=extract_types,
    speculatable=True,
)
def extract_slice(run: Execution, op: Operation, source: Tensor, *_: list[Scalar]) -> Tensor:
    region = slice_of(run, op, source.shape, result_type(op))
    return rearranged(source, region.shape, region.cell)


def insert_types(check: TypeCheck, op: Operation) -> None:
    dest = check.expect(op.operand("dest"), TensorType)
    check_slice(check, op, dest, check.expect(op.operand("source"), TensorType))
    if op.results:
        check.same(op.type, dest, "the result and the destination")
    else:
        check.require(check.parent.name == "scf.forall.in_parallel", "needs scf.forall.in_parallel as its parent")


@op(
    "tensor.insert_slice",
    operands=INSERT_OPERANDS,
    syntax=INSERT_SYNTAX,
    infer="dest",
    types=insert_types,
    speculatable=True,
)
def insert_slice(run: Execution, op: Operation, source: Tensor, dest: Tensor, *_: list[Scalar]) -> Tensor:
    region = insertion(run, op, source.shape, dest.shape)
    if (repeats := region.repeats) is not FALSE:
        run.note(REPEATED)
        run.approximate_if(repeats, REPEATED)

    def inserted(cell: Index) -> Scalar:
        return source.at(region.index(cell)).poison_if(repeats)

    return Tensor(
        dest.shape, lambda cell: choose_lazily(region.covers(cell), lambda: inserted(cell), lambda: dest.at(cell))
    )


@op("tensor.parallel_insert_slice", operands=INSERT_OPERANDS, results="", syntax=INSERT_SYNTAX, types=insert_types)
def parallel_insert_slice(run: Execution, op: Operation, *_: object) -> NoReturn:
    """The enclosing scf.forall reads it, and combines the insertions of all threads."""
    raise Unsupported(f"{op.name} outside scf.forall", op.location, op.name)


def pad_types(check: TypeCheck, op: Operation) -> None:
    source, result = check.expect(op.operand("source"), TensorType), check.expect(op.type, TensorType)
    low, high = (check_mixed(check, op, side, f"static_{side}", source.rank) for side in ("low", "high"))
    check.require(source.rank == result.rank, "needs a result of its source's rank")
    for dim, before, after, padded in zip(source.shape, low, high, result.shape, strict=True):
        if dim is not None and before is not None and after is not None:
            fits = padded is not None and check.extent(padded) == check.extent(dim) + before + after
            check.require(fits, f"needs a result of the padded shape, not {result}")
    check_generator(check, result)


@op(
    "tensor.pad",
    operands="source, low*, high*",
    regions="region",
    syntax="$source (nofold unit($nofold))? low mixed($low, $static_low) high mixed($high, $static_high)"
    " $region attr-dict : type($source) to type($result)",
    types=pad_types,
    speculatable=True,
)
def pad(run: Execution, op: Operation, source: Tensor, *_: list[Scalar]) -> Tensor:
    require_one_element_type(op)
    low, high = (mixed_terms(run, op, side, f"static_{side}") for side in ("low", "high"))
    run.undefined_if(any_of(amount < 0 for amount in low + high), "the padding is negative", documented=False)
    shape = typed_shape(run, result_type(op), tuple(map(sum_of, zip(low, source.shape, high, strict=True))))
    run.require_sizes(shape)

    def inner(index: Index) -> Index:
        return tuple([at - before for at, before in zip(index, low, strict=True)])

    def padding_at(index: Index) -> Scalar:
        with run.under(~in_range(inner(index), source.shape)):
            return run.zero(result_type(op).element) if run.guard is FALSE else generated(run, op.regions[0], index)

    padding = run.tabulate(shape, padding_at)
    return Tensor(
        shape,
        lambda at: choose_lazily(
            in_range(inner(at), source.shape), lambda: source.at(inner(at)), lambda: padding.at(at)
        ),
    )


def concat_types(check: TypeCheck, op: Operation) -> None:
    result, axis = check.expect(op.type, TensorType), op.int("dim")
    inputs = [check.expect(value, TensorType) for value in op.operands]
    check.require(bool(inputs), "needs an input")
    check.require(0 <= axis < result.rank, "needs a dimension below the rank")
    for each in inputs:
        check.require(each.rank == result.rank, "needs inputs of its result's rank")
        check.same(each.element, result.element, "the element types")
    for at, dim in enumerate(result.shape):
        static = [each.shape[at] for each in inputs if each.shape[at] is not None]
        if at != axis:
            for other in static:
                check.compatible([other, other], [static[0], dim], "the dimensions that it does not join")
        elif dim is not None and len(static) == len(inputs):
            check.require(sum_of(map(check.extent, static)) == check.extent(dim), "needs the joined sizes to add up")


@op(
    "tensor.concat",
    operands="inputs*",
    syntax="dim `(` int($dim) `)` $inputs attr-dict : functional-type(operands, results)",
    types=concat_types,
    speculatable=True,
)
def concat(run: Execution, op: Operation, inputs: list[Tensor]) -> Tensor:
    axis = op.int("dim")
    starts = list(accumulate((each.shape[axis] for each in inputs), initial=integer(0)))
    shapes = [(*each.shape[:axis], starts[-1], *each.shape[axis + 1 :]) for each in inputs]
    for other in shapes[1:]:
        require_same_shape(run, shapes[0], other, "the inputs' shapes")
    shape = typed_shape(run, result_type(op), shapes[0])
    run.require_sizes(shape)

    def among(first: int, end: int, index: Index) -> Scalar:
        if end - first == 1:
            return inputs[first].at((*index[:axis], index[axis] - starts[first], *index[axis + 1 :]))
        middle = (first + end) // 2
        return choose_lazily(
            index[axis] < starts[middle], lambda: among(first, middle, index), lambda: among(middle, end, index)
        )

    return Tensor(shape, lambda index: among(0, len(inputs), index))
