"""The ops of MLIR's test dialect that its tests of range and bound analyses lean on. All others are opaque."""

from __future__ import annotations

import operator
from collections.abc import Callable

from verifier.errors import Unsupported
from verifier.ir import (
    INDEX,
    AffineMap,
    Attribute,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    TypeCheck,
    element_of,
)
from verifier.semantics import Execution, Index, Scalar, Value, affine_value, op
from verifier.terms import Term, all_of, any_of, integer, maximum, minimum, signed, unsigned

from ._constants import constant_value
from ._elementwise import elementwise

BOUNDS = "umin, umax, smin, smax"
RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "EQ": operator.eq,
    "LT": operator.lt,
    "LE": operator.le,
    "GT": operator.gt,
    "GE": operator.ge,
}


def within_bounds(run: Execution, op: Operation, value: Term) -> Term:
    """The value, and each bound that the op has, is read in the width of its own type."""
    value_width = run.env.width(element_of(op.type))

    def holds(name: str) -> Term:
        attribute = op.attr(name, IntegerAttr)
        width = attribute.type.width if isinstance(attribute.type, IntegerType) else 64
        read = unsigned if name[0] == "u" else signed
        own, bound = unsigned(value, value_width) if name[0] == "u" else value, read(integer(attribute.value), width)
        return own >= bound if name.endswith("min") else own <= bound

    return all_of(holds(name) for name in BOUNDS.split(", ") if op.has(name))


@op("test.with_bounds", attributes=BOUNDS, syntax="attr-dict : type($result)")
def with_bounds(run: Execution, op: Operation) -> Value:
    """It is pure, so two with the same bounds give one value."""
    element = element_of(op.type)
    name = f"{op.name} {{{', '.join(f'{name} = {op.int(name)}' for name in BOUNDS.split(', '))}}} : {op.type}"
    low, high = (run.constant(op.attr(bound, IntegerAttr)).bits.data for bound in ("smin", "smax"))
    least, most = run.env.range(element)
    if not least <= low <= high <= most:
        low, high = least, most
    unknown = run.env.unknown(name, low=low, high=high)
    run.note("test.with_bounds gives a value within its bounds, and the same one for the same bounds")

    def at(index: Index) -> Scalar:
        run.restrict(within_bounds(run, op, unknown(*index)))
        return Scalar(unknown(*index))

    return run.tabulate(run.shape(op.type), at) if isinstance(op.type, ShapedType) else at(())


def unchanged_type(check: TypeCheck, op: Operation) -> None:
    check.same(op.operands[0], op.type, "its operand and its result")


UNARY = {"operands": "value", "syntax": "attr-dict $value : type($value, $result)", "types": unchanged_type}


@elementwise("test.reflect_bounds", attributes=BOUNDS, **UNARY)
def reflect_bounds(run: Execution, op: Operation, value: Scalar) -> Scalar:
    """An analysis writes its findings into the attributes. They are a promise, so a wrong one is refuted."""
    run.undefined_if(~value.poison & ~within_bounds(run, op, value.bits), "the value is outside the reflected bounds")
    return value


@elementwise("test.increment", **UNARY)
def increment(run: Execution, op: Operation, value: Scalar) -> Scalar:
    return Scalar(run.wrap(value.bits + 1, element_of(op.type)), value.poison)


@op("test.value_with_bounds", attributes="min, max", syntax="attr-dict", infer=INDEX)
def value_with_bounds(run: Execution, op: Operation) -> Value:
    (value,) = run.outside.unknown_op(op, [])
    assert isinstance(value, Scalar)
    inside = (value.bits >= op.int("min")) & (value.bits <= op.int("max"))
    run.restrict(inside, "test.value_with_bounds gives a value within its bounds")
    return value


@op(
    "test.reify_bound",
    operands="var",
    attributes="dim, constant, scalable, vscale_min, vscale_max",
    defaults={"type": '"EQ"'},
)
def reify_bound(run: Execution, op: Operation, value: Value) -> Value:
    """A pass puts a bound of the value, or of one of its sizes, in its place. Any true bound will do."""
    if op.has("scalable"):
        vscale = run.env.vscale()
        inside = (vscale >= op.int("vscale_min")) & (vscale <= op.int("vscale_max"))
        run.assume(inside, "vscale is within the bounds that test.reify_bound gives it")
    exact, kind = _bounded(op, value), op.string("type")
    if kind == "EQ":
        return exact
    if kind not in ("LB", "UB"):
        raise Unsupported(f"test.reify_bound of type {kind}", op.location, op.name)
    picked = run.pick(f"{op.name} {kind}", exact.bits)
    # An upper bound is exclusive, unless it is scalable.
    tightest = run.affine(Scalar(exact.bits + int(kind == "UB" and not op.has("scalable")), exact.poison))
    return Scalar((minimum if kind == "LB" else maximum)(picked, tightest.bits), tightest.poison)


def _bounded(op: Operation, value: Value) -> Scalar:
    if isinstance(value, Scalar) and not op.has("dim"):
        return value
    if isinstance(value, Scalar) or not op.has("dim") or not 0 <= op.int("dim") < value.rank:
        raise Unsupported("test.reify_bound of a dimension that its operand lacks", op.location, op.name)
    return Scalar(value.shape[op.int("dim")])


@op("test.compare", operands="values*", results="", attributes="lhs_map, rhs_map, compose", defaults={"cmp": '"EQ"'})
def compare(run: Execution, op: Operation, values: list[Scalar]) -> None:
    """A pass erases it once it has proved the comparison, so it is an assertion."""
    remaining = [value.bits for value in values]

    def side(name: str) -> Term:
        map = op.optional_attr(name, AffineMap)
        if map is None:
            return remaining.pop(0)
        dims, symbols = ([remaining.pop(0) for _ in range(count)] for count in (map.dims, map.symbols))
        return affine_value(map.results[0], dims, symbols)

    holds = RELATIONS[op.string("cmp")](side("lhs_map"), side("rhs_map"))
    run.abort_if(~holds & ~any_of(value.poison for value in values), "test.compare fails")


@op("test.constant", attributes="value")
def constant(run: Execution, op: Operation) -> Value:
    value = op.attr("value", Attribute)
    type: Type | None = getattr(value, "type", None)
    if isinstance(value, IntegerAttr) and (op.type == INDEX or isinstance(op.type, IntegerType)):
        return run.constant(IntegerAttr(value.value, op.type))
    if type != op.type:
        raise Unsupported(f"test.constant of type {op.type} with the value {value}", op.location, op.name)
    return constant_value(run, value)
