"""Multiply and accumulate: `vector.contract`, `vector.outerproduct` and `vector.fma`."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    AffineDim,
    AffineMap,
    ArrayAttr,
    DialectAttr,
    DictAttr,
    FloatType,
    IntegerType,
    Operation,
    OpParser,
    StringAttr,
    Type,
    TypeCheck,
    VectorType,
    element_of,
)
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, op
from verifier.terms import FORMATS, TRUE, UNFUSED, float_fma

from .._casts import convert
from .._combiners import combine, reduce_step
from .._elementwise import FLOATS
from .._floats import FUSABLE, finish
from .._integers import NO_FLAGS
from .masks import blend, maskable
from .reductions import accumulate, for_each_accumulator, require_kind
from .typing_rules import Axis, axes, mask_for, same_lanes, vector, vector_of, vector_or_scalar

_ADD = {"kind": "#vector.kind<add>"}
Dims = Sequence[int]  # for each dimension of an operand, its iterator


def contraction(
    run: Execution,
    factors: Sequence[tuple[Tensor, Dims, Type]],
    acc: Scalar | Tensor,
    acc_dims: Dims,
    element: Type,
    kind: str = "add",
    lanes: Tensor | None = None,
) -> Value:
    """The sum of products over the iterators that `acc` lacks. Factors are first widened to `element`."""
    sizes = {dim: size for value, dims, _ in factors for dim, size in zip(dims, value.shape, strict=True)}
    reduced = sorted(sizes.keys() - set(acc_dims))
    flags = FUSABLE if kind == "add" and isinstance(element, FloatType) else NO_FLAGS

    def reduce(start: Scalar, outer: Index) -> Scalar:
        def point(inner: Index, dims: Dims) -> Index:
            iterators = dict(zip((*acc_dims, *reduced), (*outer, *inner), strict=True))
            return tuple([iterators[dim] for dim in dims])

        def step(so_far: Scalar, inner: Index) -> Scalar:
            a, b = (
                convert(run, value.at(point(inner, dims)), type, element, is_signed=not _is_unsigned(type))
                for value, dims, type in factors
            )
            return reduce_step(run, kind, so_far, combine(run, "mul", a, b, element, flags), element)

        lane = (lambda inner: lanes.at(point(inner, range(lanes.rank)))) if lanes else None
        return accumulate(run, [sizes[dim] for dim in reduced], start, step, lane)

    return for_each_accumulator(run, acc, reduce)


def _is_unsigned(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.signedness == "u"


def _traits(p: OpParser) -> None:
    """The dictionary before the operands, whose iterator types may be strings."""
    traits = p.attribute()
    if not isinstance(traits, DictAttr):
        raise p.op.malformed("needs a dictionary with its indexing maps and iterator types")
    for name, value in traits.entries:
        inherent = name in ("indexing_maps", "iterator_types", "kind")
        (p.op.attributes if inherent else p.op.discardable)[name] = value
    spelled = p.op.attr("iterator_types", ArrayAttr).values
    p.op.attributes["iterator_types"] = ArrayAttr(
        tuple(DialectAttr("vector.iterator_type", x.value) if isinstance(x, StringAttr) else x for x in spelled)
    )


def _iterators(op: Operation) -> list[list[int]]:
    maps = op.array("indexing_maps", AffineMap)
    dims = [[expr.position for expr in map.results if isinstance(expr, AffineDim)] for map in maps]
    if len(maps) != 3 or any(len(set(each)) != len(map.results) for each, map in zip(dims, maps, strict=True)):
        raise op.malformed("needs three maps, each of distinct dimensions")
    return dims


def _iteration_space(op: Operation) -> dict[int, Axis]:
    factors = zip(_iterators(op)[:2], op.operands, strict=False)
    return {dim: axis for dims, value in factors for dim, axis in zip(dims, axes(value.type), strict=True)}


def _contract_types(check: TypeCheck, op: Operation) -> None:
    lhs, rhs = vector(check, op.operands[0], 1), vector(check, op.operands[1], 1)
    kinds, dims = [kind.body for kind in op.array("iterator_types", DialectAttr)], _iterators(op)
    check.same(lhs.element, rhs.element, "the element types of its factors")
    check.require(not (isinstance(lhs.element, IntegerType) and lhs.element.signedness), "needs signless integers")
    check.same(op.type, op.operands[2], "its result and its accumulator")
    require_kind(check, op, element_of(op.type))
    for map, value in zip(op.array("indexing_maps", AffineMap), op.operands, strict=True):
        fits = map.dims == len(kinds) and not map.symbols and len(map.results) == len(axes(value.type))
        check.require(fits, "needs each map to go from its iterators to the dimensions of its operand")
    space = _iteration_space(op)
    reduced = {dim for dim, kind in enumerate(kinds) if kind == "reduction"}
    check.require(len(space) == len(kinds), "needs each iterator in a factor")
    check.require(bool(reduced & set(dims[0]) & set(dims[1])), "needs a dimension that both factors reduce")
    check.same_shape(lhs.shape, [space[dim].size for dim in dims[0]], "the sizes of its factors")
    result = vector_or_scalar([space[dim] for dim in dims[2]], element_of(op.type))
    check.same_shape([size for size, _ in axes(result)], [size for size, _ in axes(op.type)], "its result's shape")
    # MLIR's verifier lets these through, and gives them no meaning.
    regular = result == op.type and axes(lhs) == [space[dim] for dim in dims[0]]
    misnamed = reduced ^ (space.keys() - set(dims[2]))
    if not regular or any(space[dim] != Axis(1) for dim in misnamed):
        raise Unsupported("a contraction whose iterators do not fit its operands", subject=op.name)


def require_widening(op: Operation, factor: Type, element: Type) -> None:
    narrower = (
        isinstance(factor, IntegerType | FloatType) and type(element) is type(factor) and factor.width < element.width
    )
    if factor != element and not narrower:
        raise Unsupported(f"{op.name} of {factor} into {element}", op.location, op.name)


@op(
    "vector.contract",
    operands="lhs, rhs, acc",
    attributes="indexing_maps, iterator_types",
    defaults=_ADD,
    syntax=(
        _traits,
        "$lhs, $rhs, $acc attr-dict : type($lhs), type($rhs)",
        lambda p: p.accept(",") and p.types(),  # MLIR reads further types, and drops them
        "into type($acc, $result)",
    ),
    types=_contract_types,
)
def contract(
    run: Execution, op: Operation, lhs: Tensor, rhs: Tensor, acc: Scalar | Tensor, lanes: Tensor | None = None
) -> Value:
    dims, factor, element = _iterators(op), element_of(op.operands[0].type), element_of(op.type)
    require_widening(op, factor, element)
    factors = [(lhs, dims[0], factor), (rhs, dims[1], factor)]
    return contraction(run, factors, acc, dims[2], element, op.keyword("kind"), lanes)


maskable("vector.contract", lambda op: vector_of([axis for _, axis in sorted(_iteration_space(op).items())], I1))


def _fused(run: Execution, op: Operation, a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    if str(element_of(op.type)) not in FORMATS:
        raise Unsupported(f"{op.name} on {element_of(op.type)}", op.location, op.name)
    operands, flags = (a.bits, b.bits, c.bits), NO_FLAGS
    if op.name in run.env.options.unfused:
        run.note(f"{op.name} is read as fused or not, like the llvm.intr.fmuladd that it is lowered to")
        flags = frozenset({UNFUSED})
    result = finish(run, float_fma(*operands), operands, element_of(op.type), flags, name="float_fma")
    return result.poison_if(a.poison | b.poison | c.poison)


def _fma_types(check: TypeCheck, op: Operation) -> None:
    vector(check, op.type)
    FLOATS.same(check, op)


@op(
    "vector.fma",
    operands="lhs, rhs, acc",
    syntax="$lhs, $rhs, $acc attr-dict : type($lhs, $rhs, $acc, $result)",
    types=_fma_types,
)
def fma(run: Execution, op: Operation, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return run.tabulate(a.shape, lambda at: _fused(run, op, a.at(at), b.at(at), c.at(at)))


def _outer_type(op: Operation) -> VectorType:
    lhs, rhs = op.operands[0].type, op.operands[1].type
    return vector_of(axes(lhs) + axes(rhs), element_of(lhs))


def _outerproduct_types(check: TypeCheck, op: Operation) -> None:
    lhs, rhs = vector(check, op.operands[0]), op.operands[1].type
    check.require(lhs.rank == 1, "needs a left factor of rank 1")
    check.same(rhs, vector_or_scalar(axes(rhs)[:1], lhs.element), "its right factor and a row or scalar")
    check.require(not lhs.scalable or all(axis.scalable for axis in axes(rhs)), "cannot scale dimension 0 alone")
    for acc in op.group("acc"):
        check.same(acc, op.type, "its result and its accumulator")
    same_lanes(check, op.results[0], _outer_type(op), "its result and its factors")
    require_kind(check, op, lhs.element)


@op(
    "vector.outerproduct",
    operands="lhs, rhs, acc?",
    defaults=_ADD,
    syntax="$lhs, $rhs (, $acc)? attr-dict : type($lhs), type($rhs)",
    infer=_outer_type,
    types=_outerproduct_types,
)
def outerproduct(
    run: Execution, op: Operation, lhs: Tensor, rhs: Scalar | Tensor, acc: Tensor | None, lanes: Tensor | None = None
) -> Tensor:
    """The product of each pair of lanes, combined with the accumulator. The manual promises that a float sum is fused.

    Masked-off lanes keep the accumulator, or else are poison.
    """
    kind, element = op.keyword("kind"), element_of(op.type)

    def product(at: Index) -> Scalar:
        a, b = lhs.at(at[:1]), rhs if isinstance(rhs, Scalar) else rhs.at(at[1:])
        if acc is None:
            return combine(run, "mul", a, b, element)
        if kind == "add" and isinstance(element, FloatType):
            return _fused(run, op, a, b, acc.at(at))
        return combine(run, kind, acc.at(at), combine(run, "mul", a, b, element), element)

    result = run.tabulate(run.shape(_outer_type(op)), product)
    if lanes is None:
        return result
    return blend(lanes, result, acc or Tensor.splat(result.shape, run.zero(element).poison_if(TRUE)))


maskable("vector.outerproduct", lambda op: mask_for(op.type))
