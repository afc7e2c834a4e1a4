"""The bufferization dialect: the border between tensors and memrefs.

`to_tensor` reads its buffer when it runs. `to_buffer` undoes a `to_tensor`, as folding does, and else makes a copy.
Where a copy might be shared memory instead, `run.memory.sharing` is told.
"""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    ArrayAttr,
    DictAttr,
    IntegerAttr,
    MemRefType,
    Operation,
    OpParser,
    ShapedType,
    SSAValue,
    TensorType,
    Type,
    TypeCheck,
    UnrankedType,
    element_of,
)
from verifier.semantics import BackedTensor, Execution, MemRef, Scalar, Tensor, Unranked, op
from verifier.terms import FALSE, TRUE, Term, any_of

from ._buffers import always_has_layout, any_memref, buffer_of, memref_type, typed
from ._regions import all_indices
from ._slices import require_same_shape
from ._uses import ops_after, uses_in

ACCESS_FLAGS = "(restrict unit($restrict))? (writable unit($writable))?"
MATERIALIZE = "bufferization.materialize_in_destination"
# The results of these ops live in fresh memory, or in that of their operands.
LOCAL = (
    "arith.",
    "math.",
    "tensor.",
    "linalg.",
    "memref.alloc",
    "bufferization.alloc_tensor",
    "bufferization.to_tensor",
)


def tensor_like(type: Type) -> Type:
    if isinstance(type, ShapedType):
        return TensorType(type.shape, type.element)
    return UnrankedType("tensor", element_of(type))


def check_pair(check: TypeCheck, tensor: Type, buffer: Type) -> None:
    if isinstance(tensor, ShapedType) and isinstance(buffer, ShapedType):
        check.same_shape(check.expect(tensor, TensorType).shape, check.expect(buffer, MemRefType).shape)
        check.same(tensor.element, buffer.element, "the element types")


@op(
    "bufferization.to_tensor",
    operands="buffer",
    syntax=f"$buffer {ACCESS_FLAGS} attr-dict : type($buffer) (to type($result))?",
    infer=lambda op: tensor_like(op.operands[0].type),
    types=lambda check, op: check_pair(check, op.type, op.operands[0].type),
)
def to_tensor(run: Execution, op: Operation, buffer: MemRef) -> Tensor:
    sharing, function = run.memory.sharing, run.calls[-1].op
    sharing.claim(buffer, restrict=op.has("restrict"))
    contents = run.memory.read(buffer)
    if op.has("writable") and any(may_update(run, user) for user in uses_in(function).users.get(op.results[0], ())):
        poison = run.zero(element_of(op.type)).poison_if(TRUE)
        sharing.lend(buffer, poison, certain=len(run.calls) == 1 and only_tensors_follow(run, function, op))
    return sharing.backed(contents, buffer, memref_type(op.operands[0].type), writable=op.has("writable"))


def has(values: list[SSAValue], kind: type[Type]) -> bool:
    return any(isinstance(value.type, kind) for value in values)


def is_opaque(run: Execution, op: Operation) -> bool:
    """A callee or opaque code needs no operand to reach a buffer."""
    is_call = op.name.endswith((".call", ".call_indirect"))
    return is_call or op.name.startswith("test.") or run.env.dialects.encoding(op.name) is None


def may_update(run: Execution, user: Operation) -> bool:
    """Whether an op may write its tensor operands in place, or hand them to one that does."""
    spec = run.env.dialects.spec(user.name)
    return has(user.results, TensorType) or spec is None or spec.terminator or is_opaque(run, user)


def only_tensors_follow(run: Execution, function: Operation, start: Operation) -> bool:
    """Whether, after `start`, memory is left alone until the work on tensors is over, and then only materialized in."""
    if [uses_in(function).block[start]] != function.regions[0].blocks:
        return False
    has_written = False
    for later in ops_after(function, start):
        if later.name == MATERIALIZE and not later.results:
            has_written = True
        elif has(later.operands, TensorType):
            if has_written or is_opaque(run, later) or has(later.results, MemRefType):
                return False
        elif is_opaque(run, later) or (
            has(later.operands, MemRefType) and later.name not in (start.name, "memref.dim")
        ):
            return False
    return True


def is_exclusive(function: Operation, tensor: SSAValue, user: Operation, *, frees: bool = False) -> bool:
    """Whether `user` may plainly overwrite the tensor: its memory is writable, and nothing else reads it afterwards.

    With `frees`, that memory must also be the function's own.
    """
    uses = uses_in(function)
    block, maker = uses.block[user], uses.maker.get(tensor)
    earlier = block.operations[: block.operations.index(user)]
    others = [other for other in uses.users[tensor] if other is not user]
    if uses.block[tensor] is not block or any(
        other not in earlier or has(other.results, TensorType) or has(other.results, MemRefType) for other in others
    ):
        return False
    if maker is None:
        return is_writable_argument(function, tensor) and not frees
    captures = any(has(x.operands, TensorType) or has(x.operands, MemRefType) for x in maker.walk() if x is not maker)
    if not maker.name.startswith(LOCAL) or maker.has("value") or captures:
        return False
    shaped = [each for each in maker.operands if isinstance(each.type, TensorType | MemRefType)]
    return all(is_exclusive(function, each, maker, frees=frees) for each in shaped)


def is_writable_argument(function: Operation, value: SSAValue) -> bool:
    attributes = function.optional_attr("arg_attrs", ArrayAttr)
    entries = dict(zip(function.regions[0].blocks[0].arguments, attributes.values if attributes else (), strict=False))
    flag = entry.get("bufferization.writable") if isinstance(entry := entries.get(value), DictAttr) else None
    return isinstance(flag, IntegerAttr) and bool(flag.value)


def to_buffer_types_syntax(p: OpParser) -> None:
    """`tensor<..> to memref<..>`, or in MLIR 19 the memref alone."""
    first = p.type()
    buffer = p.type() if p.accept("to") else first
    p.typed(p.draft.operands["tensor"], tensor_like(buffer) if buffer is first else first)
    p.results(buffer)


def to_buffer(run: Execution, op: Operation, tensor: Tensor | Unranked) -> MemRef | Unranked:
    if isinstance(tensor, Unranked) and isinstance(op.type, UnrankedType):
        return replace(tensor, element=None)
    if isinstance(tensor, Unranked) or isinstance(op.type, UnrankedType):
        raise Unsupported(f"{op.name} of {op.operands[0].type}", op.location, "unranked tensor")
    view = shared_buffer(run, op, tensor) or copied_buffer(run, op, tensor)
    if op.has("read_only"):
        return replace(view, places=tuple(replace(place, read_only=True) for place in view.places))
    return view


def shared_buffer(run: Execution, op: Operation, tensor: Tensor) -> MemRef | None:
    """The memref that the tensor was read from, if the result's type is sure to describe it."""
    if not isinstance(tensor, BackedTensor) or tensor.whole is None:
        return None
    (view, source), result = tensor.whole, memref_type(op.type)
    if source.space != result.space or not always_has_layout(source, result):
        return None
    maker = uses_in(run.calls[-1].op).maker.get(op.operands[0])
    run.memory.sharing.is_guessed |= maker is None or maker.name != "bufferization.to_tensor"
    return typed(run, view, result)


def copied_buffer(run: Execution, op: Operation, tensor: Tensor) -> MemRef:
    function, (value,), sharing = run.calls[-1].op, op.operands, run.memory.sharing
    run.note(f"{op.name} gives a contiguous buffer")
    copy = buffer_of(run, tensor, op.type)
    if not is_exclusive(function, value, op, frees=True):
        sharing.borrowed.add(copy.places[0].buffer)
    if sharing.lives_in_a_frame(tensor) or not is_exclusive(function, value, op):
        maker = uses_in(function).maker.get(value)
        is_argument = value in run.calls[0].op.regions[0].blocks[0].arguments
        is_constant = maker is not None and maker.name == "arith.constant"
        read_only = is_constant or (is_argument and not is_writable_argument(function, value))
        sharing.add_copy(copy, tensor, certain=read_only)
        if not is_constant and not always_has_layout(memref_type(op.type), replace(memref_type(op.type), layout=None)):
            sharing.open_layouts.add(copy.places[0].buffer)
    return copy


for name in ("bufferization.to_buffer", "bufferization.to_memref"):
    op(
        name,
        operands="tensor",
        syntax=("$tensor (read_only unit($read_only))? attr-dict :", to_buffer_types_syntax),
        types=lambda check, op: check_pair(check, op.operands[0].type, op.type),
        unranked=True,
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
        return Tensor(copy.shape, copy.at)
    assert isinstance(op.type, TensorType)
    shape = run.shape(op.type, [run.defined(size, "a size") for size in sizes])
    run.require_sizes(shape)
    return Tensor.splat(shape, run.uninitialised(op.type.element))


@op("bufferization.dealloc_tensor", operands="tensor", results="", syntax="$tensor attr-dict : type($tensor)")
def dealloc_tensor(run: Execution, op: Operation, tensor: Tensor) -> None:
    if not is_exclusive(run.calls[-1].op, op.operands[0], op, frees=True):
        reason = "deallocates a tensor that may be read again, or that the caller owns"
        run.memory.sharing.shows_if(TRUE, reason, certain=False, about=tensor)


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
    require_same_shape(run, source.shape, dest.shape, documented=True)
    if isinstance(dest, Tensor):
        return Tensor(dest.shape, source.at)
    run.memory.sharing.claim(dest, restrict=op.has("restrict"))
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
    copy = buffer_of(run, run.memory.read(source), op.type)
    run.memory.sharing.add_copy(copy, source)
    return copy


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
        is_poison = any_of(each.poison for each in (memref, *retained))
        run.undefined_if(condition.truth & is_poison, "a memref is poison", documented=False)
        is_kept = any_of(run.memory.share_a_buffer(memref, other) for other in retained)
        if (frees := condition.truth & ~is_kept & ~is_owned(memref)) is not FALSE:
            with run.under(frees):
                run.memory.free(memref)
        if any((condition.truth & when & run.memory.overlap_in_part(memref, other)) is TRUE for other, when in owned):
            run.approximate_if(TRUE, "freed memrefs overlap in part")
        owned.append((memref, condition.truth))
    return [Scalar.of_truth(is_owned(view)) for view in retained]
