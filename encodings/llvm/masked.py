"""The masked loads and stores. A lane that is off accesses nothing, and claims no alignment."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import I1, Operation, TypeCheck, VectorType
from verifier.semantics import Execution, Index, MemRef, Pointer, Scalar, Tensor, op, positions
from verifier.terms import Term, fits_signed, integer, ite

from .._elementwise import with_element
from ..vector.masks import blend
from .memory import POINTERS, alignment_of, lanes_at
from .types import layout, require_memory
from .vectors import vector


def masked_types(check: TypeCheck, op: Operation) -> None:
    type, address = vector(check, (op.results or op.operands)[0].type), op.operand("address").type
    POINTERS.require(check, address)
    check.same(op.operand("mask"), with_element(type, I1), "its mask and its lanes")
    check.same(op.group("value"), [type] * len(op.group("value")), "its passthru and its result")
    has_each = op.name.endswith(("gather", "scatter"))
    check.same(with_element(address, I1), op.operand("mask") if has_each else I1, "its addresses and its lanes")


def _type(run: Execution, op: Operation, pointers: Any, mask: Tensor) -> VectorType:
    """That of the vector, once the operands are found fit."""
    require_memory(run, op.operand("address").type)

    def check(lane: Index) -> None:
        run.undefined_if(mask.at(lane).poison, "a lane of the mask is poison")
        pointer: Any = pointers.at(lane) if isinstance(pointers, Tensor) else pointers
        fits = fits_signed(pointer.offset, run.env.options.index_width)
        run.assume(~mask.at(lane).truth | pointer.poison | fits, "the offset of a pointer does not wrap around")

    run.for_all(mask.shape, check)
    type = (op.results or op.operands)[0].type
    assert isinstance(type, VectorType)
    return type


def _memory(run: Execution, op: Operation, pointer: Pointer, mask: Tensor) -> MemRef:
    type = _type(run, op, pointer, mask)
    view, alignment = lanes_at(run, pointer, type), alignment_of(op, 1)
    if alignment > layout(run, type.element).size or any(place.buffer.skew.known != 0 for place in view.places):
        misaligned = run.memory.misaligned(view, (integer(0),), alignment)
        reason = f"the address is not aligned to {alignment} bytes"
        run.for_all(mask.shape, lambda lane: run.undefined_if(mask.at(lane).truth & misaligned, reason))
    return view


def _or_poison(run: Execution, op: Operation, passthru: Any) -> Any:
    return run.poison(op.type) if passthru is None else passthru


_LOAD: dict[str, Any] = {"operands": "address, mask, value?", "types": masked_types}
_STORE: dict[str, Any] = {"operands": "value, address, mask", "results": "", "types": masked_types}


@op("llvm.intr.masked.load", attributes="alignment", units="nontemporal", **_LOAD)
def load(run: Execution, op: Operation, pointer: Pointer, mask: Tensor, passthru: Tensor | None) -> Tensor:
    found = run.memory.read(_memory(run, op, pointer, mask), lambda lane: mask.at(lane).truth)
    return blend(mask, found, _or_poison(run, op, passthru))


@op("llvm.intr.masked.store", attributes="alignment", **_STORE)
def store(run: Execution, op: Operation, value: Tensor, pointer: Pointer, mask: Tensor) -> None:
    view = _memory(run, op, pointer, mask)
    run.memory.scatter(view, mask.shape, lambda lane: (mask.at(lane).truth, lane, value.at(lane)), lambda at: at)


def _packed(run: Execution, op: Operation, pointer: Pointer, mask: Tensor) -> tuple[MemRef, Callable[[Index], Index]]:
    """The memory, and the element of each lane. Each enabled lane takes the next."""
    if mask.shape[0].known is None:
        raise Unsupported(f"{op.name} of a scalable vector", subject=op.name)
    before: list[Term] = [integer(0)]
    for lane in positions(mask.shape):
        before.append(before[-1] + ite(mask.at(lane).truth, 1, 0))
    offsets = Tensor.of(mask.shape, [Scalar(count) for count in before[:-1]])
    return _memory(run, op, pointer, mask), lambda lane: (offsets.at(lane).bits,)


def _each_enabled(run: Execution, mask: Tensor, passthru: Tensor, read: Callable[[Index], Any]) -> Tensor:
    def lane(at: Index) -> Scalar:
        (found,) = run.branch(mask.at(at).truth, lambda: [read(at)], lambda: [passthru.at(at)])
        assert isinstance(found, Scalar)
        return found

    return run.tabulate(mask.shape, lane)


@op("llvm.intr.masked.expandload", **_LOAD)
def expandload(run: Execution, op: Operation, pointer: Pointer, mask: Tensor, passthru: Tensor | None) -> Tensor:
    view, element = _packed(run, op, pointer, mask)
    return _each_enabled(run, mask, _or_poison(run, op, passthru), lambda lane: run.memory.load(view, element(lane)))


@op("llvm.intr.masked.compressstore", **_STORE)
def compressstore(run: Execution, op: Operation, value: Tensor, pointer: Pointer, mask: Tensor) -> None:
    view, element = _packed(run, op, pointer, mask)
    run.memory.scatter(view, mask.shape, lambda lane: (mask.at(lane).truth, element(lane), value.at(lane)))


def _lane_alignment(run: Execution, op: Operation, type: VectorType) -> int:
    return alignment_of(op, layout(run, type.element).alignment)


@op("llvm.intr.masked.gather", attributes="alignment", **_LOAD)
def gather(run: Execution, op: Operation, pointers: Any, mask: Tensor, passthru: Tensor | None) -> Tensor:
    type = _type(run, op, pointers, mask)

    def read(lane: Index) -> Any:
        return run.memory.pointers.load(pointers.at(lane), type.element, _lane_alignment(run, op, type))

    return _each_enabled(run, mask, _or_poison(run, op, passthru), read)


@op("llvm.intr.masked.scatter", attributes="alignment", **_STORE)
def scatter(run: Execution, op: Operation, value: Tensor, pointers: Any, mask: Tensor) -> None:
    """Of two lanes with one address, the later counts."""
    type = _type(run, op, pointers, mask)

    def write(lane: Index) -> list[Scalar]:
        run.memory.pointers.store(pointers.at(lane), value.at(lane), type.element, _lane_alignment(run, op, type))
        return []

    run.nest(mask.shape, [], lambda lane, _: run.branch(mask.at(lane).truth, lambda: write(lane), list))
