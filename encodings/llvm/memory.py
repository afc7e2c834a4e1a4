"""Pointers, and the ops that allocate and access memory through them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import IntegerType, Operation, Type, TypeAttr, TypeCheck, VectorType, element_of
from verifier.semantics import Execution, MemRef, Pointer, Scalar, Tensor, Value, op, row_major_strides
from verifier.terms import FALSE, Term, integer, product_of, unsigned, within

from .._addresses import compared_with
from .._elementwise import FIXED_INTEGERS, Elements, cast_types, each_element, elementwise
from .._uses import uses_in
from .._vector_memory import inner, is_dense, row_bytes
from .arithmetic import bit_flags, on_lanes, require_defaults, unsupported_attribute
from .types import (
    Array,
    Record,
    aggregate,
    field_type,
    is_pointer,
    layout,
    offset_of,
    require_memory,
    require_pointers,
)

DYNAMIC = -(1 << 31)  # among the constant indices, stands for the next operand
POINTERS = Elements("pointers", is_pointer)


def alignment_of(op: Operation, default: int) -> int:
    stated = op.int("alignment") if op.has("alignment") else 0
    if stated < 0 or stated.bit_count() > 1:
        raise unsupported_attribute(op, "alignment")
    return stated or default


def misaligned(run: Execution, pointer: Pointer, alignment: int) -> Term:
    """Whether the address is no multiple of so many bytes. Nothing is accessed."""
    run.assume(pointer.poison | (pointer.block != 0), "only the alignment of an address in a block is promised")
    found = FALSE
    for view in run.memory.pointers.views_in(pointer):
        for place in view.places:
            step = run.memory.pointers.size_of(place.buffer.element)
            run.assume(
                pointer.poison | ~place.when | (pointer.offset % step == 0), "a pointer is aligned for its elements"
            )
            found |= run.memory.misaligned(replace(view, offset=pointer.offset // step, places=(place,)), (), alignment)
    return found


def alloca_types(check: TypeCheck, op: Operation) -> None:
    require_pointers(check, op.type)
    check.expect(op.operands[0], IntegerType, "the count")


@op("llvm.alloca", operands="arraySize", attributes="elem_type, alignment", types=alloca_types)
def alloca(run: Execution, op: Operation, count: Scalar) -> Pointer:
    require_memory(run, op.type)
    element, width = layout(run, op.attr("elem_type", TypeAttr).value), run.width(op.operands[0].type)
    if width > run.env.options.index_width and not count.bits.is_constant:
        raise Unsupported("a count that is wider than index", subject=op.name)
    number = unsigned(count.bits, width) if width < run.env.options.index_width else count.bits
    size = Scalar(run.wrap(number * element.size, IntegerType(run.env.options.index_width)), count.poison)
    return run.memory.pointers.alloca(size, alignment_of(op, element.alignment))


@op("llvm.intr.stacksave", types=lambda check, op: require_pointers(check, op.type))
def stacksave(run: Execution, op: Operation) -> Pointer:
    """The depth of the stack, which only `stackrestore` may see."""
    require_memory(run, op.type)
    for user in uses_in(run.calls[-1].op).users.get(op.results[0], ()):
        if user.name != "llvm.intr.stackrestore":
            raise Unsupported(f"{user.name} uses the result of {op.name}", user.location, op.name)
    return Pointer.into(integer(0), integer(run.memory.stack_depth))


@op(
    "llvm.intr.stackrestore",
    operands="ptr",
    results="",
    types=lambda check, op: require_pointers(check, op.operands[0].type),
)
def stackrestore(run: Execution, op: Operation, saved: Pointer) -> None:
    uses = uses_in(run.calls[-1].op)
    maker = uses.maker.get(op.operands[0])
    if maker is None or maker.name != "llvm.intr.stacksave" or (depth := saved.offset.known) is None:
        raise Unsupported(f"{op.name} of what is not plainly a saved stack", subject=op.name)
    run.memory.release_stack(depth, run.guard)


def _steps(op: Operation) -> Iterator[tuple[Type | None, int]]:
    """Each constant index, with the struct or array that it goes into. The first goes into none."""
    outer, type = None, op.attr("elem_type", TypeAttr).value
    for at, index in enumerate(op.ints("rawConstantIndices")):
        if at:
            outer, parts = type, aggregate(type)
            if parts is None:
                raise Unsupported(f"an index into {type}", op.location, op.name)
            if (inner := parts.element if isinstance(parts, Array) else field_type(type, index)) is None:
                raise op.malformed(f"needs the constant position of a field of {type}")
            type = inner
        yield outer, index


def element_pointer_types(check: TypeCheck, op: Operation) -> None:
    POINTERS.require(check, op.operands[0].type)
    POINTERS.require(check, op.type)
    for index in op.operands[1:]:
        FIXED_INTEGERS.require(check, index.type)
    check.require(op.ints("rawConstantIndices").count(DYNAMIC) == len(op.operands) - 1, "needs an operand an index")


@op(
    "llvm.getelementptr",
    operands="base, dynamicIndices*",
    attributes="elem_type, rawConstantIndices",
    units="inbounds",  # as MLIR 19 has the flag
    properties="noWrapFlags",
    defaults={"noWrapFlags": "0 : i32"},
    types=on_lanes(element_pointer_types),
)
def element_pointer(run: Execution, op: Operation, base: Value, indices: list[Value]) -> Value:
    require_memory(run, op.operands[0].type, op.type)
    shapes = {run.shape(each.type)[0].id for each in op.operands if isinstance(each.type, VectorType)}
    if shapes != ({run.shape(op.type)[0].id} if isinstance(op.type, VectorType) else set()):
        raise op.malformed("needs a pointer for each lane of its operands")
    flags = bit_flags(op, "noWrapFlags", "inbounds", "nusw", "nuw") | (op.attributes.keys() & {"inbounds"})

    is_deferred = not flags and _is_only_masked(run.calls[-1].op, op)

    def lane(pointer: Pointer, *operands: Scalar) -> list[Scalar]:
        dynamic = iter(operands)
        for outer, constant in _steps(op):
            index = next(dynamic) if constant == DYNAMIC else Scalar(integer(constant))
            if outer is None:
                distance = index.bits * layout(run, op.attr("elem_type", TypeAttr).value).size
            elif isinstance(aggregate(outer), Record):
                distance = integer(offset_of(run, outer, constant))
            else:
                distance = index.bits * offset_of(run, outer, 1)
            if is_deferred:
                pointer = Pointer.into(pointer.block, pointer.offset + distance, pointer.poison | index.poison)
            else:
                pointer = _advanced(run, pointer, Scalar(distance, index.poison), flags)
        return [pointer]

    return each_element(run, [base, *indices], 1, lane)[0]


def _is_only_masked(function: Operation, op: Operation) -> bool:
    """Whether the pointer is only the address of masked accesses. It may then wrap around in lanes that are off."""
    return all(
        (user.name.startswith("llvm.intr.masked.") and op.results[0] not in user.group("value"))
        or (
            user.name == op.name
            and not user.int("noWrapFlags")
            and not user.has("inbounds")
            and _is_only_masked(function, user)
        )
        for user in uses_in(function).users.get(op.results[0], ())
    )


def _advanced(run: Execution, pointer: Pointer, distance: Scalar, flags: frozenset[str]) -> Any:
    """One index. The flags hold of each in turn. Within a block no address wraps, but for `nuw` in going back."""
    if distance.bits.known == 0:
        return pointer.poison_if(distance.poison)
    moved = run.memory.pointers.advanced(pointer, distance, inbounds=bool(flags))
    backwards = distance.bits < 0 if "nuw" in flags else FALSE
    if flags and "inbounds" not in flags:
        text = "a getelementptr with nusw or nuw stays in its block"
        run.assume(pointer.poison | distance.poison | ~moved.poison, text)
    return moved.poison_if(backwards)


def _require_whole_address(run: Execution, pointer: Type, number: Type) -> None:
    require_memory(run, pointer)
    if run.width(element_of(number)) != run.env.options.index_width:
        raise Unsupported(f"an address of type {number}, which is not as wide as index", subject=run.op.name)


@elementwise("llvm.ptrtoint", operands="arg", types=on_lanes(cast_types(POINTERS, FIXED_INTEGERS)))
def ptrtoint(run: Execution, op: Operation, pointer: Pointer) -> Scalar:
    _require_whole_address(run, op.operands[0].type, op.type)
    others = None if isinstance(op.type, VectorType) else compared_with(run, op)
    if not others:
        return run.memory.pointers.to_integer(pointer)
    for other in (run.value_or_poison(each.operands[0]) for each in others):  # the later of two finds both pointers
        assert isinstance(other, Pointer)
        run.memory.pointers.equal(pointer, other)
    # The number need only tell pointers apart as `equal` does.
    limit = 1 << run.width(op.type) // 2
    run.assume(
        pointer.poison | within(pointer.offset + limit // 2, integer(limit)),
        "a compared pointer is near its block's start",
    )
    return Scalar(run.wrap(pointer.block * limit + pointer.offset, op.type), pointer.poison)


@op("llvm.inttoptr", operands="arg", types=on_lanes(cast_types(FIXED_INTEGERS, POINTERS)))
def inttoptr(run: Execution, op: Operation, address: Scalar | Tensor) -> Pointer:
    _require_whole_address(run, op.type, op.operands[0].type)
    if isinstance(address, Tensor):
        raise Unsupported("a vector of addresses", subject=op.name)
    return run.memory.pointers.from_integer(address)


def lanes_at(run: Execution, pointer: Pointer, type: VectorType, alignment: int = 1) -> MemRef:
    """The memory of a vector, or of nested arrays of them, as a memref of its lanes."""
    is_padded = type.rank > 1 and not is_dense(run, type)
    if is_padded or is_pointer(type.element) or run.width(type.element) != 8 * layout(run, type.element).size:
        raise Unsupported(f"the layout of {type} in memory", subject="vector with padding or packed bits")
    shape = run.shape(type)
    cells = run.memory.pointers.elements(pointer, type.element, product_of(shape), alignment)
    return cells.reinterpreted(shape, row_major_strides(shape), cells.offset)


def _cell_of(run: Execution, pointer: Pointer, type: VectorType) -> VectorType | None:
    """The vectors that memory holds for this one: itself or its rows. None where it holds lanes."""
    row = VectorType(type.shape[-1:], type.element)
    held = [place.buffer.element for view in run.memory.pointers.views_in(pointer) for place in view.places]
    if type.scalable or is_pointer(type.element):
        return None
    if type in held or row in held:
        return type if type in held else row
    has_whole_bytes = run.width(type.element) == 8 * layout(run, type.element).size
    return None if is_dense(run, type) or (type.rank == 1 and has_whole_bytes and not _is_row(run, type)) else row


def _is_row(run: Execution, type: VectorType) -> bool:
    """Whether the running access is plainly to an element of an array of these vectors."""
    maker = uses_in(run.calls[-1].op).maker.get(run.op.operands[-1])
    return maker is not None and maker.attributes.get("elem_type") == TypeAttr(type)


def _memory_of(run: Execution, pointer: Pointer, type: VectorType, alignment: int) -> MemRef:
    """As a memref of lanes, or of the vectors that memory holds."""
    if (cell := _cell_of(run, pointer, type)) is None:
        return lanes_at(run, pointer, type, alignment)
    shape = run.shape(type)[: type.rank - cell.rank]
    cells = run.memory.pointers.elements(pointer, cell, product_of(shape))
    for buffer in (place.buffer for place in cells.places):
        if alignment > (row_bytes(run, cell) if buffer.is_external else min(buffer.alignment, row_bytes(run, cell))):
            raise Unsupported(
                f"an alignment of {alignment} in memory that holds {cell}", subject="alignment of a vector"
            )
    return cells.reinterpreted(shape, row_major_strides(shape), cells.offset)


def _access(run: Execution, op: Operation, type: Type) -> int:
    """The alignment of a plain load or store."""
    require_memory(run, op.operands[-1].type)
    require_defaults(run, op, "ordering")
    return alignment_of(op, 0) or layout(run, type).alignment


# `nontemporal` is a hint to the cache.
_ACCESS: dict[str, Any] = {
    "attributes": "alignment",
    "units": "nontemporal",
    "defaults": {"ordering": "0 : i64"},
    "types": lambda check, op: require_pointers(check, op.operands[-1].type),
}


@op("llvm.load", operands="addr", **_ACCESS)
def load(run: Execution, op: Operation, pointer: Pointer) -> Any:
    alignment = _access(run, op, op.type)
    if isinstance(model := run.env.model(op.type), VectorType):
        cells = run.memory.read(_memory_of(run, pointer, model, alignment))
        return Tensor(run.shape(model), lambda at: inner(cells.at(at[: cells.rank]), at[cells.rank :]))
    return run.memory.pointers.load(pointer, op.type, alignment)


@op("llvm.store", operands="value, addr", results="", **_ACCESS)
def store(run: Execution, op: Operation, value: Any, pointer: Pointer) -> None:
    type = op.operands[0].type
    alignment = _access(run, op, type)
    if isinstance(model := run.env.model(type), VectorType):
        cells = _memory_of(run, pointer, model, alignment)
        run.memory.write(cells, Tensor(cells.shape, lambda at: inner(value, at)))
    else:
        run.memory.pointers.store(pointer, value, type, alignment)


def copy_types(check: TypeCheck, op: Operation) -> None:
    require_pointers(check, op.operands[0].type, op.operands[1].type)
    check.expect(op.operands[2], IntegerType, "the length")


def copy(run: Execution, op: Operation, target: Pointer, source: Pointer, size: Scalar) -> None:
    require_memory(run, op.operands[0].type, op.operands[1].type)
    require_defaults(run, op, "isVolatile")
    if (width := run.width(op.operands[2].type)) < run.env.options.index_width:
        size = Scalar(unsigned(size.bits, width), size.poison)
    run.memory.pointers.memcpy(target, source, size, may_overlap=op.name.endswith("memmove"))


for name in ("memcpy", "memmove"):
    op(f"llvm.intr.{name}", operands="dst, src, len", results="", defaults={"isVolatile": "false"}, types=copy_types)(
        copy
    )


@op(
    "llvm.intr.prefetch",
    operands="addr",
    results="",
    attributes="rw, hint, cache",
    types=lambda check, op: require_pointers(check, op.operands[0].type),
)
def prefetch(run: Execution, op: Operation, pointer: Value) -> None:
    """A hint to the cache, which changes no behaviour."""
