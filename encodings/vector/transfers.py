"""`vector.transfer_read` and `vector.transfer_write`. Their masks, like a window's lanes, are in memory order."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    AffineConstant,
    AffineDim,
    AffineMap,
    ArrayAttr,
    IntegerAttr,
    MemRefType,
    Operation,
    OpParser,
    ShapedType,
    TensorType,
    Type,
    TypeCheck,
    VectorType,
    element_of,
)
from verifier.semantics import Execution, Index, Scalar, Tensor, choose_lazily, op

from .._regions import all_indices
from .._vector_memory import inner
from .masks import both, maskable
from .typing_rules import Axis, axes, vector_of
from .windows import Source, Window

_ATTRIBUTES = "permutation_map, in_bounds"


def indexed_base(check: TypeCheck, op: Operation, indices: str = "indices") -> MemRefType | TensorType:
    """The type of the operand `base`, which has an index for each dimension."""
    base = op.operand("base").type
    if not isinstance(base, MemRefType | TensorType):
        check.fail(f"needs a memref or a ranked tensor, not {base}")
    check.require(len(op.group(indices)) == base.rank, "needs one index for each dimension")
    all_indices(check, op.group(indices))
    return base


def _vector_type(op: Operation) -> VectorType:
    type = op.type if op.name == "vector.transfer_read" else op.operands[0].type
    if not isinstance(type, VectorType):
        raise op.malformed(f"needs a vector, not {type}")
    return type


def _walks(op: Operation) -> dict[int, int]:
    """For each dimension of the base that the vector runs along, in ascending order, that dimension of the vector."""
    results = op.attr("permutation_map", AffineMap).results
    return dict(sorted((expr.position, at) for at, expr in enumerate(results) if isinstance(expr, AffineDim)))


def _mask_type(op: Operation) -> Type:
    dims = axes(_vector_type(op))
    return vector_of([dims[at] for at in _walks(op).values()] or [Axis(1)], I1)


def _fill_defaults(p: OpParser, base: Type, type: Type) -> None:
    if not isinstance(base, ShapedType) or not isinstance(type, VectorType):
        raise p.op.malformed("needs a memref or a ranked tensor, and a vector")
    rank = type.rank - len(axes(base.element))
    if base.rank == 0 and type.shape == (1,):
        minor_identity = AffineMap(0, 0, (AffineConstant(0),))
    else:
        minor_identity = AffineMap.projection(base.rank, range(max(base.rank - rank, 0), base.rank))
    p.op.attributes.setdefault("permutation_map", minor_identity)
    count = len(p.op.attr("permutation_map", AffineMap).results)
    p.op.attributes.setdefault("in_bounds", ArrayAttr((IntegerAttr(0, I1),) * count))


def _finish_read(p: OpParser) -> None:
    _fill_defaults(p, p.spelled_type(p.draft.operands["base"][0]), p.draft.result_types["result"][0])


def _finish_write(p: OpParser) -> None:
    base, value = (p.spelled_type(p.draft.operands[name][0]) for name in ("base", "value"))
    _fill_defaults(p, base, value)
    p.results([base] if isinstance(base, TensorType) else [])


def _transfer_types(check: TypeCheck, op: Operation) -> None:
    base, type, map = indexed_base(check, op), _vector_type(op), op.attr("permutation_map", AffineMap)
    lanes = axes(base.element)
    if lanes and (axes(type)[-len(lanes) :] != lanes or op.optional("mask") is not None):
        raise Unsupported(f"a transfer between {base} and {type}", subject="transfer that casts")
    rank = type.rank - len(lanes)
    check.require(map.dims == base.rank and not map.symbols, "needs a map from the dimensions of its base")
    check.require(len(map.results) == len(op.ints("in_bounds")) == rank, "needs its map and flags to fit its rank")
    broadcasts = map.results.count(AffineConstant(0))
    check.require(len(_walks(op)) + broadcasts == rank, "needs a map of distinct dimensions and zeros")
    if (mask := op.optional("mask")) is not None:
        check.same(mask, _mask_type(op), "the mask and the lanes in memory order")
    if op.name == "vector.transfer_read":
        check.same(op.operand("padding"), base.element, "the padding and the element")
    else:
        check.require(not broadcasts, "cannot broadcast")
        check.same(op.results, [base] if isinstance(base, TensorType) else [], "its result and its base")
    if type.element != element_of(base.element) or (isinstance(base.element, VectorType) and not lanes):
        raise Unsupported(f"a transfer between {base.element} and {type.element}", subject="transfer that casts")


def _window(run: Execution, op: Operation, base: Source, indices: list[Scalar], mask: Tensor | None) -> Window:
    if mask is not None and isinstance(element_of(op.operand("base").type), VectorType):
        raise Unsupported("a masked transfer whose elements are vectors", subject=op.name)
    walks, shape, in_bounds = _walks(op), run.shape(_vector_type(op)), op.ints("in_bounds")
    return Window(
        base,
        run.indices(indices),
        tuple(walks),
        tuple(shape[at] for at in walks.values()),
        Tensor.splat((), mask.at([0])) if mask and not walks else mask,
        frozenset(dim for dim, at in walks.items() if not in_bounds[at]),
    )


@op(
    "vector.transfer_read",
    operands="base, indices*, padding, mask?",
    attributes=_ATTRIBUTES,
    syntax=("$base [$indices], $padding (, $mask)? attr-dict : type($base), type($result)", _finish_read),
    types=_transfer_types,
    speculatable=True,
)
def transfer_read(
    run: Execution,
    op: Operation,
    base: Source,
    indices: list[Scalar],
    padding: Scalar,
    mask: Tensor | None,
    lanes: Tensor | None = None,
    passthru: Tensor | None = None,
) -> Tensor:
    """Under a `vector.mask` without a passthru, masked-off lanes hold the padding, as its lowering has it."""
    found = _window(run, op, base, indices, both(mask, lanes)).read(run, lambda _: padding)
    order, rank = list(_walks(op).values()), len(op.ints("in_bounds"))

    def element(index: Index) -> Scalar:
        lane = [index[at] for at in order]
        if lanes is None or passthru is None:
            return inner(found.at(lane), index[rank:])
        return choose_lazily(lanes.at(lane or [0]).truth, lambda: found.at(lane), lambda: passthru.at(index))

    return Tensor(run.shape(_vector_type(op)), element)


@op(
    "vector.transfer_write",
    operands="value, base, indices*, mask?",
    results="result?",
    attributes=_ATTRIBUTES,
    syntax=("$value, $base [$indices] (, $mask)? attr-dict : type($value), type($base)", _finish_write),
    types=_transfer_types,
    speculatable=True,
)
def transfer_write(
    run: Execution,
    op: Operation,
    value: Tensor,
    base: Source,
    indices: list[Scalar],
    mask: Tensor | None,
    lanes: Tensor | None = None,
) -> list[Tensor]:
    window, order = _window(run, op, base, indices, both(mask, lanes)), list(_walks(op).values())
    return window.write(
        run,
        Tensor(
            window.sizes,
            lambda lane: (
                inner(value, tuple([lane[order.index(at)] for at in sorted(order)]))
                if lane or value.rank
                else value.at(())
            ),
        ),
    )


maskable("vector.transfer_read", _mask_type, takes_passthru=True)
maskable("vector.transfer_write", _mask_type)
