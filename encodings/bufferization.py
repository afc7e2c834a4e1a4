"""The bufferization dialect: the border between tensors and memrefs.

`to_tensor` reads its buffer when it runs. `to_buffer` undoes a `to_tensor`, as folding does, and else makes a copy.
"""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import (
    MemRefType,
    Operation,
    OpParser,
    ShapedType,
    TensorType,
    Type,
    TypeCheck,
    UnrankedType,
    element_of,
)
from verifier.semantics import Execution, MemRef, Scalar, Tensor, op

from ._buffers import always_has_layout, any_memref, buffer_of, memref_type, typed
from ._regions import all_indices
from ._slices import require_same_shape

ACCESS_FLAGS = "(restrict unit($restrict))? (writable unit($writable))?"


class Snapshot(Tensor):
    """What a `to_tensor` read, and from where."""

    def __init__(self, contents: Tensor, buffer: MemRef, op: Operation) -> None:
        super().__init__(contents.shape, contents.at)
        self.buffer, self.op = buffer, op


def tensor_like(type: Type) -> Type:
    if isinstance(type, ShapedType):
        return TensorType(type.shape, type.element)
    return UnrankedType("tensor", element_of(type))


def check_pair(check: TypeCheck, tensor: Type, buffer: Type) -> None:
    if isinstance(tensor, ShapedType) and isinstance(buffer, ShapedType):
        check.same_shape(check.expect(tensor, TensorType).shape, check.expect(buffer, MemRefType).shape)
        check.same(tensor.element, buffer.element, "the element types")


def assume_restrict(run: Execution, op: Operation, memref: MemRef) -> None:
    if not op.has("restrict"):
        return
    text = f"the restrict buffer of {op.name} overlaps no other argument or global"
    run.note(text)
    for place in memref.places:
        own = place.buffer
        for other in run.memory.buffers:
            if other.store is own.store and other is not own:
                overlaps = place.when & own.overlaps(other)
                if run.side == "source":
                    run.assume(~overlaps, text)
                else:
                    run.undefined_if(overlaps, "a restrict buffer overlaps another")


@op(
    "bufferization.to_tensor",
    operands="buffer",
    syntax=f"$buffer {ACCESS_FLAGS} attr-dict : type($buffer) (to type($result))?",
    infer=lambda op: tensor_like(op.operands[0].type),
    types=lambda check, op: check_pair(check, op.type, op.operands[0].type),
)
def to_tensor(run: Execution, op: Operation, buffer: MemRef) -> Tensor:
    assume_restrict(run, op, buffer)
    if op.has("writable") and run.side == "source":
        # Bufferization may leave anything in the buffer, so a difference is no fault.
        run.refute_nothing()
    return Snapshot(run.memory.read(buffer), buffer, op)


def to_buffer_types_syntax(p: OpParser) -> None:
    """`tensor<..> to memref<..>`, or in MLIR 19 the memref alone."""
    first = p.type()
    buffer = p.type() if p.accept("to") else first
    p.typed(p.draft.operands["tensor"], tensor_like(buffer) if buffer is first else first)
    p.results(buffer)


def to_buffer(run: Execution, op: Operation, tensor: Tensor) -> MemRef:
    if isinstance(tensor, Snapshot) and tensor.op.results == op.operands:
        source, result = memref_type(tensor.op.operands[0].type), memref_type(op.type)
        if source.space == result.space and always_has_layout(source, result):
            return typed(run, tensor.buffer, result)
    run.note(f"{op.name} gives a contiguous copy that nothing else sees")
    return buffer_of(run, tensor, op.type)


for name in ("bufferization.to_buffer", "bufferization.to_memref"):
    op(
        name,
        operands="tensor",
        syntax=("$tensor (read_only unit($read_only))? attr-dict :", to_buffer_types_syntax),
        types=lambda check, op: check_pair(check, op.operands[0].type, op.type),
    )(to_buffer)


def alloc_tensor_types(check: TypeCheck, op: Operation) -> None:
    type, copy = check.expect(op.type, TensorType), op.optional("copy")
    all_indices(check, op.group("dynamic_sizes") + op.group("size_hint"), "its sizes")
    check.require(len(op.group("dynamic_sizes")) == (0 if copy else type.shape.count(None)), "has the wrong sizes")
    check.same(copy or type, type, "what it copies and its result")


@op(
    "bufferization.alloc_tensor",
    operands="dynamic_sizes*, copy?, size_hint?",
    attributes="memory_space",
    syntax="`(` $dynamic_sizes `)` (copy `(` $copy `)`)? (size_hint = $size_hint)? attr-dict : type($copy, $result)",
    types=alloc_tensor_types,
)
def alloc_tensor(
    run: Execution, op: Operation, sizes: list[Scalar], copy: Tensor | None, hint: Scalar | None
) -> Tensor:
    if hint is not None:
        raise Unsupported("a size hint, which is for sparse tensors", op.location, f"{op.name} size_hint")
    if copy is not None:
        return copy
    assert isinstance(op.type, TensorType)
    shape = run.shape(op.type, [run.defined(size, "a size") for size in sizes])
    run.require_sizes(shape)
    return Tensor.splat(shape, run.uninitialised(op.type.element))


@op("bufferization.dealloc_tensor", operands="tensor", results="", syntax="$tensor attr-dict : type($tensor)")
def dealloc_tensor(run: Execution, op: Operation, tensor: Tensor) -> None:
    run.note("no tensor is used after its bufferization.dealloc_tensor")


def materialize_types(check: TypeCheck, op: Operation) -> None:
    source, dest = (operand.type for operand in op.operands)
    check.same(element_of(source), element_of(dest), "the element types")
    if isinstance(source, ShapedType) and isinstance(dest, ShapedType):
        check.compatible(check.expect(source, TensorType).shape, dest.shape, "its shapes")
        is_buffer = isinstance(dest, MemRefType)
        check.same(op.results, [] if is_buffer else [dest], "its results and its tensor destination")
        flags_fit = op.has("writable") == is_buffer and (is_buffer or not op.has("restrict"))
        check.require(flags_fit, "needs writable for a memref, and neither writable nor restrict for a tensor")


@op(
    "bufferization.materialize_in_destination",
    operands="source, dest",
    results="result?",
    syntax=f"$source in {ACCESS_FLAGS} $dest attr-dict : functional-type(operands, results)",
    types=materialize_types,
)
def materialize_in_destination(run: Execution, op: Operation, source: Tensor, dest: Tensor | MemRef) -> Tensor | None:
    require_same_shape(run, source.shape, dest.shape)
    if isinstance(dest, Tensor):
        return Tensor(dest.shape, source.at)
    assume_restrict(run, op, dest)
    run.memory.write(dest, source)
    return None


def clone_types(check: TypeCheck, op: Operation) -> None:
    any_memref(check, op.operands[0].type)
    any_memref(check, op.type)


@op(
    "bufferization.clone",
    operands="input",
    syntax="$input attr-dict : type($input) to type($result)",
    types=clone_types,
)
def clone(run: Execution, op: Operation, source: MemRef) -> MemRef:
    if not isinstance(op.type, MemRefType) or (op.type.rank, op.type.element) != (
        source.rank,
        element_of(op.operands[0].type),
    ):
        raise Unsupported("a clone that changes the rank or the element type", op.location, op.name)
    run.note("bufferization.clone makes a copy")
    if run.side == "source":
        # It may give its operand instead, so a difference in what is written or returned is no fault.
        run.refute_nothing()
    return buffer_of(run, run.memory.read(source), op.type)
