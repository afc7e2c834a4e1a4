"""DMA transfers of the affine and memref dialects. One that is waited for at once is a copy; others are unsupported."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from verifier.errors import Unsupported
from verifier.ir import AffineMap, IntegerAttr, MemRefType, Operation, OpParser, SSAValue, TypeCheck
from verifier.semantics import Execution, Index, MemRef, delinearize, in_range, linearize, op, same_index
from verifier.terms import TRUE, Term, integer, product_of

from ._buffers import for_shared_cells, is_identity, memref_type
from ._regions import all_indices
from ._uses import uses_in

# The operands in order. A name other than "count" is a memref with its subscripts. Two for a stride may follow.
LAYOUTS = {
    "affine.dma_start": ("src", "dst", "tag", "count"),
    "memref.dma_start": ("src", "dst", "count", "tag"),
    "affine.dma_wait": ("tag", "count"),
    "memref.dma_wait": ("tag", "count"),
}


class _Operand(NamedTuple):
    value: SSAValue
    subscripts: Sequence[SSAValue] = ()
    map: AffineMap | None = None


def _syntax(p: OpParser) -> None:
    memrefs = []
    for name in LAYOUTS[p.op.name]:
        value = p.operand("operands")
        if name != "count" and p.op.name.startswith("affine."):
            p.op.attributes[f"{name}_map"] = p.affine_indices("operands")[0]
        elif name != "count":
            p.operands("operands", "[")
        memrefs += [value] * (name != "count")
        p.accept(",")
    p.operands("operands")
    p.expect(":")
    p.typed(memrefs, p.types())
    p.attr_dict()


def _operands(op: Operation) -> dict[str, _Operand]:
    left, found = iter(op.operands), {}
    for name in (*LAYOUTS[op.name], "stride", "chunk"):
        if (value := next(left, None)) is None:
            break
        found[name] = _Operand(value)
        if name in ("src", "dst", "tag") and isinstance(value.type, MemRefType):
            map = op.attr(f"{name}_map", AffineMap) if op.name.startswith("affine.") else None
            found[name] = _Operand(value, list(islice(left, map.dims + map.symbols if map else value.type.rank)), map)
    if next(left, None) or len(found) - len(LAYOUTS[op.name]) not in ((0, 2) if "src" in found else (0,)):
        raise op.malformed("has too many operands, or too few")
    return found


def _types(check: TypeCheck, op: Operation) -> None:
    found = _operands(op)
    for name, (value, subscripts, map) in found.items():
        if name not in ("src", "dst", "tag"):
            all_indices(check, [value], "its counts")
            continue
        rank = check.expect(value, MemRefType).rank
        check.require(len(map.results if map else subscripts) == rank, "needs a subscript for each dimension")
        all_indices(check, subscripts)
        if map:
            from .affine.maps import check_affine_operands  # so that the memref dialect does not load affine

            check_affine_operands(check, subscripts)
    if "src" in found:
        source, target = (memref_type(found[name].value.type) for name in ("src", "dst"))
        check.same(source.element, target.element, "the element types")


def _place(run: Execution, operand: _Operand) -> tuple[MemRef, Index]:
    values: list[Any] = [run.value(each) for each in (operand.value, *operand.subscripts)]
    view, map = values.pop(0), operand.map
    if map:
        from .affine.maps import exact_value

        values = [exact_value(run, expr, map.dims, values) for expr in map.results]
    return view, run.indices(values)


def _number(run: Execution, operand: _Operand) -> Term:
    value: Any = run.value(operand.value)
    return run.defined(value, "a count")


def _neighbour(run: Execution, op: Operation, wanted: str) -> Operation:
    """The wait of a start, or the start of a wait. Only arithmetic may stand between them."""
    ops = uses_in(run.calls[-1].op).block[op].operations
    at = ops.index(op)
    beside: Iterator[Operation] = iter(ops[at + 1 :]) if wanted == "dma_wait" else reversed(ops[:at])
    other = next((each for each in beside if not each.name.startswith(("arith.", "affine.apply"))), None)
    is_partner = other and other.name in LAYOUTS and other.name.endswith(wanted)
    if other and is_partner and _operands(other)["tag"].value is _operands(op)["tag"].value:
        return other
    raise Unsupported("a DMA transfer that is not waited for at once", op.location, f"asynchronous {op.name}")


def _space(op: Operation, operand: _Operand) -> int:
    type = memref_type(operand.value.type)
    if not is_identity(type) or not isinstance(type.space, IntegerAttr | None):
        raise Unsupported(f"{op.name} on {type}, whose layout or memory space is not plain", op.location, op.name)
    return type.space.value if type.space else 0


def _chunks(run: Execution, view: MemRef, start: Index, shape: Index, stride: Term) -> MemRef:
    """`shape[0]` stretches of `shape[1]` consecutive elements, which start `stride` apart."""
    first = linearize(start, view.shape)
    overruns = ~in_range(start, view.shape) | (first + (shape[0] - 1) * stride + shape[1] > product_of(view.shape))
    run.undefined_if((product_of(shape) > 0) & overruns, "a DMA transfer is out of range", documented=False)
    return view.reindexed(
        shape,
        (stride, integer(1)),
        view.offset + first,
        lambda at: delinearize(first + at[0] * stride + at[1], view.shape),
        lambda index: delinearize(linearize(index, view.shape) - first, (shape[0], stride)),
    )


def dma_start(run: Execution, op: Operation, _values: object) -> None:
    _neighbour(run, op, "dma_wait")
    found = _operands(op)
    count, spaces = _number(run, found["count"]), {name: _space(op, found[name]) for name in ("src", "dst")}
    stride, chunk = (_number(run, found[name]) if name in found else count for name in ("stride", "chunk"))
    if "stride" in found and spaces["src"] == spaces["dst"]:
        raise Unsupported(f"{op.name} with a stride inside one memory space", op.location, op.name)
    fits = (chunk > 0) & (stride >= chunk) & (count % chunk == 0) if "stride" in found else TRUE
    run.assume(fits & (count >= 0), "a DMA transfer moves whole chunks, which do not overlap")
    shape = (count // chunk if "stride" in found else integer(1), chunk)
    source, target = (
        _chunks(run, *_place(run, found[name]), shape, stride if space == min(spaces.values()) else chunk)
        for name, space in spaces.items()
    )
    tag, at = _place(run, found["tag"])
    shares = run.memory.share_a_buffer(tag, source) | run.memory.share_a_buffer(tag, target)
    run.assume(~shares, "the tag of a DMA transfer is in a buffer of its own")
    for_shared_cells(run, source, target, lambda _a, _b, shared: run.undefined_if(shared, "a DMA transfer overlaps"))
    run.memory.write(target, run.memory.read(source))
    run.note("a DMA transfer leaves its tag poison")
    run.memory.store(tag, at, run.zero(memref_type(found["tag"].value.type).element).poison_if(TRUE))


def dma_wait(run: Execution, op: Operation, _values: object) -> None:
    ours, theirs = (
        (*_place(run, found["tag"])[1], _number(run, found["count"]))
        for found in map(_operands, (op, _neighbour(run, op, "dma_start")))
    )
    run.assume(same_index(ours, theirs), "a DMA wait has the tag and the count of the start before it")


def define_dma(dialect: str) -> None:
    for name, meaning in ((f"{dialect}.dma_start", dma_start), (f"{dialect}.dma_wait", dma_wait)):
        maps = ", ".join(f"{each}_map" for each in LAYOUTS[name] if each != "count" and dialect == "affine")
        op(name, operands="operands*", results="", attributes=maps, syntax=_syntax, types=_types)(meaning)
