"""Ops that make masks, and `vector.mask`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.errors import Unsupported
from verifier.ir import I1, Operation, OpParser, Type, TypeCheck, VectorType
from verifier.semantics import Execution, Scalar, Tensor, Value, choose_lazily, op
from verifier.terms import Term, all_of, any_of

from .._regions import all_indices
from .typing_rules import Axis, axes, mask_for, vector


@dataclass(frozen=True)
class _Maskable:
    mask_type: Callable[[Operation], Type]
    takes_passthru: bool


_MASKABLE: dict[str, _Maskable] = {}


def maskable(name: str, mask_type: Callable[[Operation], Type], *, takes_passthru: bool = False) -> None:
    """Let `vector.mask` enclose an op, whose meaning then gets the mask as the keyword `lanes`.

    With `takes_passthru`, it gets the keyword `passthru` where there is one.
    """
    _MASKABLE[name] = _Maskable(mask_type, takes_passthru)


def masked(lane: Scalar, on: Callable[[], Scalar], off: Callable[[], Scalar]) -> Scalar:
    return choose_lazily(lane.truth, on, off).poison_if(lane.poison)


def blend(mask: Tensor, on: Tensor, off: Tensor) -> Tensor:
    return Tensor(on.shape, lambda at: masked(mask.at(at), lambda: on.at(at), lambda: off.at(at)))


def both(a: Tensor | None, b: Tensor | None) -> Tensor | None:
    """An op's own mask and that of the `vector.mask` around it."""
    if a is None or b is None:
        return a or b
    return Tensor(a.shape, lambda at: masked(b.at(at), lambda: a.at(at), lambda: b.at(at)))


def _box(run: Execution, op: Operation, bounds: Sequence[Scalar]) -> Tensor:
    assert isinstance(op.type, VectorType)
    poison = any_of(bound.poison for bound in bounds)

    def is_set(at: Sequence[Term | int]) -> Term:
        return all_of(bound.bits > lane for lane, bound in zip(at, bounds, strict=True))

    return Tensor(run.shape(op.type), lambda at: Scalar.of_truth(is_set(at or (0,)), poison))


def _mask_result(check: TypeCheck, op: Operation, bounds: int) -> VectorType:
    type = vector(check, op.type)
    check.same(type.element, I1, "its element type and i1")
    check.require(bounds == max(type.rank, 1), "needs one bound for each dimension")
    return type


def _create_mask_types(check: TypeCheck, op: Operation) -> None:
    _mask_result(check, op, len(op.operands))
    all_indices(check, op.operands, "its bounds")


@op("vector.create_mask", operands="bounds*", syntax="$bounds attr-dict : type($result)", types=_create_mask_types)
def create_mask(run: Execution, op: Operation, bounds: list[Scalar]) -> Tensor:
    return _box(run, op, bounds)


def _constant_mask_types(check: TypeCheck, op: Operation) -> None:
    bounds = op.ints("mask_dim_sizes")
    type = _mask_result(check, op, len(bounds))
    for bound, (size, scalable) in zip(bounds, axes(type) or [Axis(1)], strict=True):
        check.require(0 <= bound <= size, f"has the bound {bound} in a dimension of size {size}")
        check.require(not scalable or bound in (0, size), "sets all of a scalable dimension, or none")
    check.require(all(bounds) or not any(bounds), "needs every bound to be 0 if one is")


@op(
    "vector.constant_mask",
    syntax="ints($mask_dim_sizes) attr-dict : type($result)",
    types=_constant_mask_types,
)
def constant_mask(run: Execution, op: Operation) -> Tensor:
    assert isinstance(op.type, VectorType)
    sizes = op.ints("mask_dim_sizes")
    return _box(run, op, [Scalar(bound) for bound in run.shape(replace(op.type, shape=sizes))])


def _mask_syntax(p: OpParser) -> None:
    mask = p.operand("mask")
    passthru = [p.operand("passthru")] if p.accept(",") else []
    operations = p.region().blocks[0].operations
    p.attr_dict()
    p.expect(":")
    p.typed(mask, p.type())
    types = p.arrow_types()
    p.results(types)
    p.typed(passthru, types[: len(passthru)])
    if not operations or operations[-1].name != "vector.yield":
        operations.append(p.build("vector.yield", operations[0].results if len(operations) == 1 else ()))


def _mask_types(check: TypeCheck, op: Operation) -> None:
    mask, passthru, block = vector(check, op.operand("mask"), 1), op.optional("passthru"), check.block()
    yielded = check.terminator(block, "vector.yield").operands
    check.same(mask.element, I1, "the mask's element type and i1")
    check.require(not block.arguments and len(block.operations) <= 2, "encloses at most one op, without arguments")
    check.same(yielded, op.results, "what it yields and its results")
    if passthru is not None:
        check.same([passthru], op.results, "the passthru and its result")
    if len(block.operations) == 1:
        return
    inner = block.operations[0]
    if inner.name not in _MASKABLE:
        if inner.name.startswith(("vector.", "arith.")):
            check.fail(f"cannot mask '{inner.name}'")
        raise Unsupported(f"a masked {inner.name}", inner.location, inner.name)
    check.require(yielded == inner.results, "needs to yield the results of the masked op")
    check.same(mask, _MASKABLE[inner.name].mask_type(inner), "the mask and the lanes of the masked op")
    check.require(passthru is None or _MASKABLE[inner.name].takes_passthru, f"takes no passthru for '{inner.name}'")


@op(
    "vector.mask",
    operands="mask, passthru?",
    results="results*",
    regions="maskRegion",
    syntax=_mask_syntax,
    types=_mask_types,
)
def mask(run: Execution, op: Operation, lanes: Tensor, passthru: Tensor | None) -> object:
    region = op.regions[0]
    inner = region.blocks[0].operations[0]
    if inner.name == "vector.yield":
        values = run.region(region)
        if passthru is None:
            return values
        if mask_for(op.type) != op.operand("mask").type:
            raise Unsupported("a passthru whose shape is not the mask's", op.location, op.name)
        assert isinstance(values[0], Tensor)
        return blend(lanes, values[0], passthru)
    encoding = run.env.dialects.encoding(inner.name)
    assert encoding is not None
    keywords = {"lanes": lanes} if passthru is None else {"lanes": lanes, "passthru": passthru}
    return replace(encoding, meaning=partial(encoding.meaning, **keywords)).run(run, inner)


@op(
    "vector.yield",
    operands="values*",
    results="",
    terminator=True,
    syntax="attr-dict ($values : type($values))?",
)
def yield_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values
