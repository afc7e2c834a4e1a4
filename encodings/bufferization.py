"""The bufferization dialect: the border between tensors and memrefs.

`to_tensor` reads its buffer when it runs. `to_buffer` undoes a `to_tensor`, as folding does, and else makes a copy.
"""

from __future__ import annotations

from functools import lru_cache

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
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
from verifier.semantics import Dialects, Execution, Index, MemRef, Scalar, Tensor, op, same_index
from verifier.semantics.views import Place
from verifier.terms import FALSE, TRUE, Term, any_of

from ._buffers import always_has_layout, any_memref, buffer_of, memref_type, typed
from ._regions import all_indices
from ._slices import require_same_shape

ACCESS_FLAGS = "(restrict unit($restrict))? (writable unit($writable))?"
MATERIALIZE = "bufferization.materialize_in_destination"
ONLY_READ = ("bufferization.to_tensor", "memref.dim", "memref.load")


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
    contents = run.memory.read(buffer)
    if op.has("writable") and run.side == "source" and run.world.is_compared:
        # Bufferization may leave anything in the buffer, so a replay holds no such difference against it.
        if len(run.calls) == 1 and writes_come_last(run.world.dialects, run.calls[0].op, op):
            run.memory.write(buffer, Tensor.splat(buffer.shape, Scalar(run.zero(element_of(op.type)).bits, TRUE)))
        else:
            run.approximate_if(TRUE, "a writable tensor may overwrite its buffer")
    return Snapshot(contents, buffer, op)


@lru_cache(maxsize=16)
def writes_come_last(dialects: Dialects, function: Operation, start: Operation) -> bool:
    """Whether, from `start` on, the work on tensors is over before any memref may be written, and gives no memref."""
    blocks = function.regions[0].blocks
    if len(blocks) > 1 or start not in blocks[0].operations:
        return False
    has_written = False
    for outer in blocks[0].operations[blocks[0].operations.index(start) :]:
        ops = list(outer.walk())
        has_written |= any(may_write(dialects, op) for op in ops)
        work = [op for op in ops if takes(op, TensorType) and (op.name != MATERIALIZE or op.results)]
        if (has_written and work) or any(isinstance(x.type, MemRefType) for op in work for x in op.results):
            return False
    return True


def may_write(dialects: Dialects, op: Operation) -> bool:
    """A callee or opaque code needs no operand to reach a buffer."""
    is_call = op.name.endswith((".call", ".call_indirect"))
    is_opaque = op.name.startswith("test.") or dialects.encoding(op.name) is None
    return is_call or is_opaque or (op.name not in ONLY_READ and takes(op, MemRefType))


def takes(op: Operation, kind: type[Type]) -> bool:
    return any(isinstance(operand.type, kind) for operand in op.operands)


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
    copy = buffer_of(run, tensor, op.type)
    run.memory.stand_ins.update(place.buffer for place in copy.places)
    return copy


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
    MATERIALIZE,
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
    copy = buffer_of(run, run.memory.read(source), op.type)
    if run.side == "source" and run.world.witness is not None:
        # It may give its operand instead, so a run that could tell is no counterexample.
        run.memory.clones.append((source, copy, dict(run.state)))
    return copy


def overlap_in_part(a: MemRef, b: MemRef) -> Term:
    def extent(place: Place) -> Index:
        return place.buffer.base, *place.buffer.shape

    return any_of(
        p.when & q.when & p.buffer.overlaps(q.buffer) & ~same_index(extent(p), extent(q))
        for p in a.places
        for q in b.places
        if p.buffer is not q.buffer and p.buffer.store is q.buffer.store
    )


def dealloc_types(check: TypeCheck, op: Operation) -> None:
    for memref in op.group("memrefs") + op.group("retained"):
        any_memref(check, memref.type)
    check.same(op.group("conditions"), [I1] * len(op.group("memrefs")), "its conditions and an i1 for each memref")
    check.same(op.results, [I1] * len(op.group("retained")), "its results and an i1 for each retained memref")


def dealloc_implied_types(p: OpParser) -> None:
    for condition in p.draft.operands.get("conditions", ()):
        p.typed([condition], I1)
    p.results([I1] * len(p.draft.operands.get("retained", ())))


@op(
    "bufferization.dealloc",
    operands="memrefs*, conditions*, retained*",
    results="results*",
    syntax=(
        "(`(` $memrefs : type($memrefs) `)` if `(` $conditions `)`)?"
        " (retain `(` $retained : type($retained) `)`)? attr-dict",
        dealloc_implied_types,
    ),
    types=dealloc_types,
)
def dealloc(
    run: Execution, op: Operation, memrefs: list[MemRef], conditions: list[Scalar], retained: list[MemRef]
) -> list[Scalar]:
    """Frees each buffer once, if it is owned and not retained. Gives whether each retained one is owned."""
    owned: list[tuple[MemRef, Term]] = []

    def is_owned(view: MemRef) -> Term:
        return any_of(when & run.memory.share_a_buffer(view, other) for other, when in owned)

    for memref, condition in zip(memrefs, conditions, strict=True):
        run.defined(condition, "a condition")
        run.undefined_if(condition.truth & any_of(x.poison for x in (memref, *retained)), "a memref is poison")
        is_kept = any_of(run.memory.share_a_buffer(memref, other) for other in retained)
        if (frees := condition.truth & ~is_kept & ~is_owned(memref)) is not FALSE:
            with run.under(frees):
                run.memory.free(memref)
        if any((condition.truth & when & overlap_in_part(memref, other)) is TRUE for other, when in owned):
            run.approximate_if(TRUE, "freed memrefs overlap in part")
        owned.append((memref, condition.truth))
    return [Scalar.of_truth(is_owned(view)) for view in retained]
