"""Ops that make buffers and end their lives."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    AffineMap,
    Attribute,
    MemRefType,
    Operation,
    OpParser,
    ShapedType,
    StridedLayout,
    StringAttr,
    SymbolRef,
    TensorType,
    TypeAttr,
    TypeCheck,
    UnitAttr,
    VectorType,
)
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, Value, bytes_of, op
from verifier.terms import all_of, any_of, integer

from .._buffers import any_memref, entries, is_identity, memref_type, sliced
from .._constants import constant_value
from .._regions import all_indices, inside, yields
from .._slices import Slice
from .._uses import live_after
from .._vector_memory import Recast, as_vectors, cells_in_memory, row_bytes
from .alignment import alignment_of, check_alignment
from .arenas import arenas, bytes_in


def alloc_types(check: TypeCheck, op: Operation) -> None:
    type = check.expect(op.type, MemRefType)
    all_indices(check, op.operands, "its operands")
    check.require(len(op.group("dynamicSizes")) == type.shape.count(None), "needs a size for each `?`")
    symbols = entries(type.layout).count(None) if isinstance(type.layout, StridedLayout) else 0
    symbols = type.layout.symbols if isinstance(type.layout, AffineMap) else symbols
    check.require(len(op.group("symbolOperands")) == symbols, "needs an operand for each symbol of its layout")
    check_alignment(check, op)


def allocated(run: Execution, op: Operation, type: MemRefType, shape: Index, alignment: int = 1) -> MemRef:
    alignment = max(alignment, alignment_of(op))
    view = run.memory.allocate(type, shape, on_stack=op.name == "memref.alloca", alignment=alignment)
    cells = view.address(tuple([size - 1 for size in shape])) + 1
    with run.under(all_of(size > 0 for size in shape)):
        run.require_addressable(cells * (bytes_of(run.env, type.element) or 1))
    return view


def alloc(run: Execution, op: Operation, sizes: list[Scalar], _symbols: list[Scalar]) -> MemRef:
    type = memref_type(op.type)
    shape = run.shape(type, [run.defined(size, "a size") for size in sizes])
    if element := arenas(run.calls[-1].op).get(op.results[0]):
        run.require_sizes(shape)
        type, shape = MemRefType((None,), element, None, type.space), (shape[0] // (bytes_in(element) or 1),)
    if not isinstance(type.element, VectorType) or run.env.block_types is None:
        return allocated(run, op, type, shape)
    alignment = 1 if op.has("alignment") else row_bytes(run, type.element)
    if is_identity(type) and (cells := cells_in_memory(run, op, type)):
        parts = MemRefType((*type.shape, *cells.shape), cells.element, None, type.space)
        return as_vectors(run, allocated(run, op, parts, (*shape, *run.shape(cells)), alignment), type)
    return allocated(run, op, type, shape, alignment)


for name in ("memref.alloc", "memref.alloca"):
    op(
        name,
        operands="dynamicSizes*, symbolOperands*",
        attributes="alignment",
        syntax="`(` $dynamicSizes `)` ([$symbolOperands])? attr-dict : type($result)",
        types=alloc_types,
    )(alloc)


@op(
    "memref.dealloc",
    operands="memref",
    results="",
    syntax="$memref attr-dict : type($memref)",
    types=lambda check, op: any_memref(check, op.operands[0].type),
)
def dealloc(run: Execution, op: Operation, memref: MemRef) -> None:
    if isinstance(memref, Recast) and not memref.is_split:
        raise Unsupported("freeing the result of vector.type_cast", subject="vector.type_cast")
    run.memory.free(memref.base if isinstance(memref, Recast) else memref)


def realloc_types(check: TypeCheck, op: Operation) -> None:
    source, result = check.expect(op.operand("source"), MemRefType), check.expect(op.type, MemRefType)
    is_plain = source.rank == result.rank == 1 and is_identity(source) and is_identity(result)
    check.require(is_plain, "needs memrefs of one dimension and no layout")
    check.same(replace(source, shape=result.shape, layout=result.layout), result, "the element types and memory spaces")
    check.require(len(op.group("size")) == result.shape.count(None), "needs a size just if its result has `?`")
    all_indices(check, op.group("size"), "its size")
    check_alignment(check, op)


@op(
    "memref.realloc",
    operands="source, size?",
    attributes="alignment",
    syntax="$source (`(` $size `)`)? attr-dict : type($source) to type($result)",
    types=realloc_types,
)
def realloc(run: Execution, op: Operation, source: MemRef, size: Scalar | None) -> list[Value]:
    type = memref_type(op.type)
    shape = run.shape(type, [run.defined(size, "the size")] if size else [])
    run.require_sizes(shape)
    grows = shape[0] > source.shape[0]
    may_move = run.env.unknown("memref.realloc moves", low=0, high=1, usual=0)(*source.shape, *shape) == 1
    run.assume(grows | ~may_move, "memref.realloc moves a buffer just if it grows, as its lowering does")
    later = [run.value(each) for each in live_after(run.calls[-1].op, op) if isinstance(each.type, MemRefType)]
    is_used = any_of(
        p.when & q.when
        for view in later
        if isinstance(view, MemRef)
        for p in view.places
        for q in source.places
        if p.buffer is q.buffer
    )
    run.memory.sharing.shows_if(is_used, "a memref is used after its memref.realloc", certain=False)

    def move() -> list[MemRef]:
        grown = allocated(run, op, type, shape)
        start = sliced(grown, Slice((integer(0),), source.shape, (integer(1),), (0,)))
        run.memory.write(start, run.memory.read(source))
        run.memory.free(source)
        return [grown]

    return run.branch(grows, move, lambda: [source.reinterpreted(shape, [integer(1)], 0)])


@op(
    "memref.alloca_scope",
    results="results*",
    regions="body",
    implicit_terminator="memref.alloca_scope.return",
    syntax="arrow-types($results) $body attr-dict",
    types=lambda check, op: yields(check, 0, [], "memref.alloca_scope.return", op.results),
)
def alloca_scope(run: Execution, op: Operation) -> list[Value]:
    with run.memory.stack_frame():
        return run.region(op.regions[0])


@op(
    "memref.alloca_scope.return",
    operands="values*",
    results="",
    terminator=True,
    syntax="attr-dict ($values : type($values))?",
    types=inside("memref.alloca_scope"),
)
def alloca_scope_return(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def initial_value_syntax(p: OpParser) -> None:
    type = p.type_of(MemRefType)
    p.op.attributes["type"] = TypeAttr(type)
    if p.accept("="):
        is_blank = p.accept("uninitialized")
        p.op.attributes["initial_value"] = UnitAttr() if is_blank else p.elements(TensorType(type.shape, type.element))


def global_types(check: TypeCheck, op: Operation) -> None:
    type, initial = check.expect(op.attr("type", TypeAttr).value, MemRefType), op.attributes.get("initial_value")
    check.require(None not in type.shape, "needs a static shape")
    if initial is not None and not isinstance(initial, UnitAttr):
        given = check.expect(getattr(initial, "type", None), ShapedType, "its initial value")
        check.same(given.element, type.element, "the element types")
        check.same_shape(given.shape, type.shape, "the shapes of its initial value and its type")
    check_alignment(check, op)


def global_name(definition: Operation) -> str:
    return f"@{definition.attr('sym_name', StringAttr).value}"


@op(
    "memref.global",
    results="",
    attributes="type, initial_value, alignment",
    syntax=(
        "(string($sym_visibility))? (constant unit($constant))? symbol($sym_name) :",
        initial_value_syntax,
        "attr-dict",
    ),
    types=global_types,
)
def global_(run: Execution, op: Operation) -> None:
    """Run once, on entry. Earlier code may have written a mutable global, so its initial value says nothing."""
    type, name = memref_type(op.attr("type", TypeAttr).value), global_name(op)
    initial = op.optional_attr("initial_value", Attribute)
    contents: Value | None
    if not op.has("constant"):
        contents = None
    elif initial is None:
        contents = run.outside.arbitrary(f"constant {name}", TensorType(type.shape, type.element))
    elif isinstance(initial, UnitAttr):
        contents = Tensor.splat(run.shape(type), run.uninitialised(type.element))
    else:
        contents = constant_value(run, initial)
    assert contents is None or isinstance(contents, Tensor)
    run.outside.global_(name, type, contents, alignment_of(op))


def get_global_types(check: TypeCheck, op: Operation) -> None:
    definition = check.lookup(op.attr("name", SymbolRef))
    if definition is None or definition.name != "memref.global":
        check.fail(f"needs {op.attributes['name']} to be a memref.global")
    check.same(op.type, definition.attr("type", TypeAttr).value, "its result and the global")


@op("memref.get_global", syntax="$name : type($result) attr-dict", types=get_global_types)
def get_global(run: Execution, op: Operation) -> MemRef:
    return run.memory.globals[f"@{op.attr('name', SymbolRef).name}"]
