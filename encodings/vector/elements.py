"""Ops that take elements or parts out of a vector, or put them in."""

from __future__ import annotations

import math
from collections.abc import Sequence

from verifier.errors import Unsupported
from verifier.ir import DYNAMIC, INDEX, IndexType, IntegerType, Operation, Type, TypeCheck, VectorType, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, in_range, op, positions
from verifier.terms import FALSE, Term, any_of, integer, signed, unsigned

from .._lanes import as_one_formula
from .._regions import all_indices
from .._uses import uses_in
from .tiles import with_part
from .typing_rules import Axis, axes, source_and_result, vector, vector_of, vector_or_scalar

POISON_INDEX = -1
_MOST_LISTED = 1 << 16
_POSITION = "mixed($position, $static_position)"


def _position_types(check: TypeCheck, op: Operation, whole: VectorType) -> list[Axis]:
    """Gives the dimensions that the position leaves."""
    static = op.ints("static_position")
    check.require(len(static) <= whole.rank, "has more indices than dimensions")
    check.require(static.count(DYNAMIC) == len(op.group("position")), "needs an operand for each dynamic index")
    all_indices(check, op.group("position"))
    for at, size in zip(static, whole.shape, strict=False):
        check.require(at == DYNAMIC or POISON_INDEX <= at < size, f"has the index {at} in a dimension of size {size}")
    return axes(whole)[len(static) :]


def _position(run: Execution, op: Operation, dynamic: Sequence[Scalar], whole: Tensor) -> list[Scalar]:
    given = iter(dynamic)
    position = [next(given) if at == DYNAMIC else Scalar(integer(at)) for at in op.ints("static_position")]
    if dynamic:
        # The manual's "undefined result" may be read as undefined behaviour, and rewrites into loads do so.
        if (bad := _located(position, whole)[1]) is not FALSE:
            run.note("a vector position out of range gives poison")
        run.approximate_if(bad, "a vector position is out of range")
    return position


def _located(position: Sequence[Scalar], whole: Tensor) -> tuple[Index, Term]:
    """The index, and whether it is bad. A bad one gives poison, as in LLVM: these ops may be speculated."""
    index = tuple([at.bits for at in position])
    return index, any_of(at.poison for at in position) | ~in_range(index, whole.shape[: len(index)])


def _poisoned_if(bad: Term, value: Tensor) -> Tensor:
    return value if bad is FALSE else Tensor(value.shape, lambda at: value.at(at).poison_if(bad))


def _extract(source: Tensor, position: Sequence[Scalar], type: Type) -> Scalar | Tensor:
    index, bad = _located(position, source)
    if not isinstance(type, VectorType):
        return source.at((*index, integer(0))[: source.rank]).poison_if(bad)
    if len(index) == source.rank:
        return Tensor.splat(type.shape, source.at(index).poison_if(bad))
    return _poisoned_if(bad, Tensor(source.shape[len(index) :], lambda at: source.at((*index, *at))))


def _insert(value: Scalar | Tensor, dest: Tensor, position: Sequence[Scalar]) -> Tensor:
    index, bad = _located(position, dest)
    if isinstance(value, Scalar):
        return _poisoned_if(bad, dest.updated(index, value))
    return _poisoned_if(bad, with_part(dest, (*index, *[integer(0)] * value.rank), value))


def _extract_types(check: TypeCheck, op: Operation) -> None:
    source = vector(check, op.operand("source"))
    left = _position_types(check, op, source)
    if left in ([], [Axis(1)]):  # MLIR lets a vector of one element and the scalar stand for each other
        left = [Axis(1)] if isinstance(op.type, VectorType) else []
    check.same(op.type, vector_or_scalar(left, source.element), "its result and that part")


@op(
    "vector.extract",
    operands="source, position*",
    syntax=f"$source {_POSITION} attr-dict : type($result) from type($source)",
    types=_extract_types,
)
def extract(run: Execution, op: Operation, source: Tensor, dynamic: list[Scalar]) -> Scalar | Tensor:
    return _extract(source, _position(run, op, dynamic, source), op.type)


def _insert_types(check: TypeCheck, op: Operation) -> None:
    dest, value = vector(check, op.operand("dest")), op.operand("value").type
    left = _position_types(check, op, dest)
    check.same(op.type, dest, "its result and its destination")
    if isinstance(value, VectorType):
        check.require(value.rank == len(left) > 0, "needs the position and the value to add up to the rank")
        check.same(value.element, dest.element, "its element types")
        if axes(value) != left:  # MLIR's verifier compares the ranks alone
            raise Unsupported(f"an insertion of {value} into {dest}", subject=op.name)
    else:
        check.require(not left, "needs one index for each dimension")
        check.same(value, dest.element, "the value and the element")


@op(
    "vector.insert",
    operands="value, dest, position*",
    syntax=f"$value, $dest {_POSITION} attr-dict : type($value) into type($dest, $result)",
    types=_insert_types,
)
def insert(run: Execution, op: Operation, value: Scalar | Tensor, dest: Tensor, dynamic: list[Scalar]) -> Tensor:
    result = _insert(value, dest, _position(run, op, dynamic, dest))
    users = uses_in(run.calls[-1].op).users.get(op.results[0], ())
    return result if any(user.name == op.name for user in users) else as_one_formula(result)


def _element_types(check: TypeCheck, op: Operation) -> None:
    whole, position = vector(check, op.operand("vector")), op.group("position")
    check.require(len(position) == whole.rank, "needs a vector of rank 0, or of rank 1 and a position")
    check.require(all(isinstance(at.type, IntegerType | IndexType) for at in position), "needs an integer position")
    if op.name == "vector.extractelement":
        check.same(op.type, whole.element, "its result and the element")
    else:
        check.same([op.operand("value"), op.type], [whole.element, whole], "its operands and its result")


_OLD_POSITION = "[($position : type($position))?]"


@op(
    "vector.extractelement",
    operands="vector, position?",
    syntax=f"$vector {_OLD_POSITION} attr-dict : type($vector)",
    infer=lambda op: element_of(op.operands[0].type),
    types=_element_types,
)
def extractelement(run: Execution, op: Operation, source: Tensor, position: Scalar | None) -> Scalar | Tensor:
    return _extract(source, _unsigned_position(run, op, position), op.type)


@op(
    "vector.insertelement",
    operands="value, vector, position?",
    syntax=f"$value, $vector {_OLD_POSITION} attr-dict : type($vector, $result)",
    types=_element_types,
)
def insertelement(run: Execution, op: Operation, value: Scalar, dest: Tensor, position: Scalar | None) -> Tensor:
    return _insert(value, dest, _unsigned_position(run, op, position))


def _unsigned_position(run: Execution, op: Operation, position: Scalar | None) -> list[Scalar]:
    if position is None:
        return []
    return [Scalar(unsigned(position.bits, run.width(op.operand("position").type)), position.poison)]


def _element_list(op: Operation, whole: Type) -> list[Type]:
    if not isinstance(whole, VectorType):
        raise op.malformed(f"needs a vector, not {whole}")
    if math.prod(whole.shape) > _MOST_LISTED:
        raise Unsupported(f"{op.name} of {whole}, which has too many elements", op.location, op.name)
    return [whole.element] * math.prod(whole.shape)


def _from_elements_types(check: TypeCheck, op: Operation) -> None:
    check.require(not vector(check, op.type).scalable, "cannot make a scalable vector")
    check.same(op.operands, _element_list(op, op.type), "its operands and the elements")


@op(
    "vector.from_elements",
    operands="elements*",
    syntax="$elements attr-dict : type($result)",
    types=_from_elements_types,
)
def from_elements(run: Execution, op: Operation, elements: list[Scalar]) -> Tensor:
    assert isinstance(op.type, VectorType)
    return as_one_formula(Tensor.of(op.type.shape, elements))


@op(
    "vector.to_elements",
    operands="source",
    results="elements*",
    syntax="$source attr-dict : type($source)",
    infer=lambda op: _element_list(op, op.operands[0].type),
    types=lambda check, op: check.same(op.results, _element_list(op, op.operands[0].type), "its results and elements"),
)
def to_elements(run: Execution, op: Operation, source: Tensor) -> list[Scalar]:
    """Of a scalable vector, it gives the part that every `vscale` has."""
    type = op.operands[0].type
    assert isinstance(type, VectorType)
    return [source.at(index) for index in positions([integer(size) for size in type.shape])]


def _slice(source: Tensor, offsets: Sequence[Term | int], shape: Index) -> Tensor:
    return Tensor(shape, lambda at: source.at([lane + offset for lane, offset in zip(at, offsets, strict=True)]))


def _slice_fits(check: TypeCheck, whole: Sequence[Axis], offsets: Sequence[int], part: Sequence[Axis]) -> None:
    for outer, offset, inner in zip(whole, offsets, part, strict=True):
        check.require(offset >= 0 and 0 < inner.size <= outer.size - offset, "has a slice that is out of range")
        check.require(outer == inner or not (outer.scalable or inner.scalable), "cannot slice a scalable dimension")


def _extract_slice_types(check: TypeCheck, op: Operation) -> None:
    source, result = source_and_result(check, op, 1)
    offsets, sizes, whole = op.ints("offsets"), op.ints("sizes"), axes(source)
    check.require(len(offsets) == len(sizes) <= source.rank, "needs as many offsets as sizes, within its rank")
    check.require(op.ints("strides") == (1,) * len(sizes), "needs a stride of 1 for each size")
    part = [Axis(size, axis.scalable) for size, axis in zip(sizes, whole, strict=False)]
    _slice_fits(check, whole[: len(part)], offsets, part)
    check.same(result, vector_of(part + whole[len(part) :], source.element), "its result and the slice")


@op(
    "vector.extract_strided_slice",
    operands="source",
    attributes="offsets, sizes, strides",
    syntax="$source attr-dict : type($source) to type($result)",
    types=_extract_slice_types,
)
def extract_strided_slice(run: Execution, op: Operation, source: Tensor) -> Tensor:
    assert isinstance(op.type, VectorType)
    offsets = op.ints("offsets")
    return _slice(source, offsets + (0,) * (source.rank - len(offsets)), run.shape(op.type))


def _insert_slice_types(check: TypeCheck, op: Operation) -> None:
    (value, dest), offsets = source_and_result(check, op, 1), op.ints("offsets")
    check.same(op.operand("dest"), dest, "its result and its destination")
    check.require(value.rank <= dest.rank == len(offsets), "needs an offset for each dimension of the destination")
    check.require(op.ints("strides") == (1,) * value.rank, "needs a stride of 1 for each dimension of the value")
    depth = dest.rank - value.rank
    _slice_fits(check, [Axis(size) for size in dest.shape[:depth]], offsets[:depth], [Axis(1)] * depth)
    _slice_fits(check, axes(dest)[depth:], offsets[depth:], axes(value))


@op(
    "vector.insert_strided_slice",
    operands="value, dest",
    attributes="offsets, strides",
    syntax="$value, $dest attr-dict : type($value) into type($dest, $result)",
    types=_insert_slice_types,
)
def insert_strided_slice(run: Execution, op: Operation, value: Tensor, dest: Tensor) -> Tensor:
    return with_part(dest, op.ints("offsets"), value)


def _scalable_types(check: TypeCheck, op: Operation) -> None:
    first, result = source_and_result(check, op, 1)
    part, whole = (result, first) if op.name == "vector.scalable.extract" else (first, result)
    check.same(op.operands[-1], whole, "its result and its destination")
    check.require(part.rank == whole.rank == 1 and bool(whole.scalable), "needs a part of a scalable vector of rank 1")
    check.require(op.int("pos") % part.shape[0] == 0, "needs a position that is a multiple of the part's length")


def _scalable_offset(run: Execution, op: Operation, part: Type, whole: Tensor) -> tuple[Term, Term]:
    """Where the part starts, and whether it does not fit, which gives poison as in LLVM."""
    assert isinstance(part, VectorType)
    offset = op.int("pos") * (run.env.vscale() if part.scalable else integer(1))
    if (bad := (offset < 0) | (offset + run.shape(part)[0] > whole.shape[0])) is not FALSE:
        run.note("a vector position out of range gives poison")
    return offset, bad


@op(
    "vector.scalable.extract",
    operands="source",
    syntax="$source [int($pos)] attr-dict : type($result) from type($source)",
    types=_scalable_types,
)
def scalable_extract(run: Execution, op: Operation, source: Tensor) -> Tensor:
    assert isinstance(op.type, VectorType)
    offset, bad = _scalable_offset(run, op, op.type, source)
    return _poisoned_if(bad, _slice(source, [offset], run.shape(op.type)))


@op(
    "vector.scalable.insert",
    operands="value, dest",
    syntax="$value, $dest [int($pos)] attr-dict : type($value) into type($dest, $result)",
    types=_scalable_types,
)
def scalable_insert(run: Execution, op: Operation, value: Tensor, dest: Tensor) -> Tensor:
    offset, bad = _scalable_offset(run, op, op.operands[0].type, dest)
    return _poisoned_if(bad, with_part(dest, [offset], value))


@op("vector.vscale", syntax="attr-dict", infer=INDEX, types=lambda check, op: check.same(op.type, INDEX))
def vscale(run: Execution, op: Operation) -> Scalar:
    return Scalar(run.env.vscale())


def _step_types(check: TypeCheck, op: Operation) -> None:
    type = vector(check, op.type)
    element = type.element
    is_integer = isinstance(element, IntegerType) and not element.signedness and element.width >= 8  # since MLIR 24
    check.require(type.rank == 1 and (element == INDEX or is_integer), "makes a vector of index or integers, of rank 1")


@op("vector.step", syntax="attr-dict : type($result)", types=_step_types)
def step(run: Execution, op: Operation) -> Tensor:
    assert isinstance(op.type, VectorType)
    width = run.width(op.type.element)
    return Tensor(run.shape(op.type), lambda at: Scalar(signed(at[0], width)))
