"""The functions of C's library, and of MLIR's, that lowerings declare and call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import I64, DenseElements, IntegerType, SSAValue, StringAttr, StructType, SymbolRef, Type
from verifier.semantics import Execution, MemRef, Pointer, Scalar, Struct, Value, bytes_of
from verifier.terms import TRUE, integer

from .._uses import ops_after, uses_in
from ..memref.access import copy
from .types import PTR

Known = Callable[..., list[Value] | None]  # None where the call is opaque after all
BYTE = IntegerType(8)
LIBRARY: dict[tuple[str | None, str], Known] = {}


def declared(name: str, *types: str) -> Callable[[Known], Known]:
    def register(meaning: Known) -> Known:
        LIBRARY.update({(name, type): meaning for type in types})
        return meaning

    return register


def _size(run: Execution, size: Scalar) -> Scalar:
    if run.width(run.op.operands[-1].type) != run.env.options.index_width:
        raise Unsupported(f"a size of type {run.op.operands[-1].type}, which is not as wide as index", subject="size_t")
    return size


@declared("malloc", "(i64) -> !llvm.ptr", "(i32) -> !llvm.ptr")
def malloc(run: Execution, size: Scalar) -> list[Value]:
    return [run.memory.pointers.malloc(_size(run, size))]


@declared("aligned_alloc", "(i64, i64) -> !llvm.ptr", "(i32, i32) -> !llvm.ptr")
def aligned_alloc(run: Execution, alignment: Scalar, size: Scalar) -> list[Value]:
    step = run.defined(alignment, "the alignment").known
    if step is None or step <= 0 or step.bit_count() != 1:
        raise Unsupported("an alignment that is not plainly a power of two", subject="aligned_alloc")
    run.assume(size.poison | (size.bits % step == 0), "aligned_alloc is asked for a multiple of the alignment")
    return [run.memory.pointers.malloc(_size(run, size), step)]


@declared("free", "(!llvm.ptr) -> ()")
def free(run: Execution, pointer: Pointer) -> list[Value]:
    run.memory.pointers.free(pointer)
    return []


@declared("abort", "() -> ()")
def abort(run: Execution) -> list[Value]:
    run.abort_if(TRUE, "abort")
    return []


@declared("puts", "(!llvm.ptr) -> ()")
def puts(run: Execution, _: Pointer) -> list[Value] | None:
    """Printing a constant text just before aborting is what a failed `cf.assert` does."""
    following, text = ops_after(run.calls[-1].op, run.op)[0], _constant_text(run, run.op.operands[0])
    if text is None or following.name != "llvm.call" or following.attributes.get("callee") != SymbolRef(("abort",)):
        return None
    if (callee := run.callee(following, "callee")).body or callee.private or following.operands:
        return None
    run.abort_if(TRUE, f"cf.assert {StringAttr(text)}")
    return []


def _constant_text(run: Execution, pointer: SSAValue) -> str | None:
    makers = uses_in(run.calls[-1].op).maker
    maker = makers.get(pointer)
    if maker and maker.name == "llvm.getelementptr" and not any(maker.ints("rawConstantIndices")):
        maker = makers.get(maker.operands[0])
    if maker is None or maker.name != "llvm.mlir.addressof":
        return None
    found = run.module.lookup(maker.attr("global_name", SymbolRef), run.calls[-1])
    if found is None or not found.has("constant") or found.interface.get("sym_visibility") != StringAttr("private"):
        return None
    if not isinstance(value := found.attributes.get("value"), DenseElements) or value.type.element != BYTE:
        return None
    text, end, _ = bytes(each % 256 for each in found.ints("value")).partition(b"\0")
    return text.decode(errors="surrogateescape") if end else None


@declared("memrefCopy", "(i64, !llvm.ptr, !llvm.ptr) -> ()")
def memref_copy(run: Execution, size: Scalar, source: Pointer, target: Pointer) -> list[Value]:
    """`memref.copy`, given the size of an element and the addresses of two unranked descriptors."""
    pointers = run.memory.pointers
    unranked: list[Any] = [pointers.load(each, StructType((I64, PTR))) for each in (source, target)]
    ranks = {run.defined(each.fields[0], "the rank").known for each in unranked}
    if len(ranks) != 1 or (rank := ranks.pop()) is None or not 0 <= rank <= 64:
        raise Unsupported("memrefCopy of memrefs that are not plainly of one rank", subject="memrefCopy")
    ranked: list[Any] = [pointers.load(x.fields[1], StructType((PTR, PTR, *[I64] * (1 + 2 * rank)))) for x in unranked]
    held = [place.buffer.element for x in ranked for view in pointers.views_in(x.fields[1]) for place in view.places]
    if (step := run.defined(size, "the size").known) is None or step <= 0:
        raise Unsupported("memrefCopy of elements whose size is not plain", subject="memrefCopy")
    pointers.memcpy(ranked[1].fields[1], ranked[0].fields[1], Scalar(integer(0)))  # says that both hold one type
    element = next((each for each in held if bytes_of(run.env, each) == step), BYTE)
    copy(run, run.op, *[_described(run, each, element, step) for each in ranked])
    return []


def _described(run: Execution, descriptor: Struct, element: Type, step: int) -> MemRef:
    """Memory that is only ever copied holds bytes, and then those of an element are one more dimension."""
    offset, *rest = run.indices(descriptor.fields[2:])
    shape, strides = tuple(rest[: len(rest) // 2]), tuple(rest[len(rest) // 2 :])
    if element == BYTE and step > 1:
        offset, shape, strides = offset * step, (*shape, integer(step)), (*[x * step for x in strides], integer(1))
    return run.memory.pointers.memref(element, None, descriptor.fields[1], offset, shape, strides)
