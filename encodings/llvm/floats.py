"""Float instructions and intrinsics. Each runs as its counterpart in arith or math, whose flags are LLVM's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import FloatType, IntegerType, Operation, SSAValue, TypeCheck, element_of
from verifier.semantics import Execution, Scalar, Struct, Value, op
from verifier.terms import FORMATS, UNFUSED, any_of, is_infinite, is_nan, is_negative

from .._elementwise import FLOATS, each_element, elementwise
from .._floats import is_zero
from ..arith import floats as arith
from ..math import floats as functions
from .arithmetic import NO_FASTMATH, all_alike, on_lanes, unsupported_attribute
from .types import Record, aggregate, require_lanes

SAME_NAME = "sqrt ceil floor trunc round roundeven exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh"


@contextmanager
def running_as(run: Execution, name: str, **changes: Any) -> Iterator[Operation]:
    """The running op as one of another name, so that it makes the same choices as that."""
    own = run.op
    attributes = {"fastmath" if key == "fastmathFlags" else key: value for key, value in own.attributes.items()}
    run.op = replace(own, name=name, attributes=attributes, **changes)
    try:
        yield run.op
    finally:
        run.op = own


def like(name: str, counterpart: str, meaning: Callable[..., Scalar], operands: str, **spec: Any) -> None:
    spec.setdefault("types", all_alike(FLOATS))

    @elementwise(f"llvm.{name}", operands=operands, defaults=NO_FASTMATH, **spec)
    def delegated(run: Execution, op: Operation, *values: Scalar) -> Scalar:
        with running_as(run, counterpart) as twin:
            return meaning(run, twin, *values)


for name in ("add", "sub", "mul", "div", "rem"):
    like(f"f{name}", f"arith.{name}f", arith.binary, "lhs, rhs")
for name in ("minimum", "maximum", "minnum", "maxnum"):
    like(f"intr.{name}", f"arith.{name}f", arith.binary, "a, b")
for name in SAME_NAME.split():
    like(f"intr.{name}", f"math.{name}", functions.MEANINGS[name], "in")
like("fneg", "arith.negf", arith.negf, "operand")
like("fcmp", "arith.cmpf", arith.cmpf, "lhs, rhs", attributes="predicate", types=on_lanes(arith.cmpf_types))
like("intr.fabs", "math.absf", functions.MEANINGS["absf"], "in")
like("intr.pow", "math.powf", functions.MEANINGS["powf"], "a, b")
like("intr.atan2", "math.atan2", functions.MEANINGS["atan2"], "a, b")
like("intr.copysign", "math.copysign", functions.copysign, "a, b")
like("intr.fma", "math.fma", functions.fma, "a, b, c")


def fmuladd(run: Execution, op: Operation, a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    """LLVM leaves it to the machine whether the product is rounded. MLIR lowers `vector.fma` to it all the same."""
    with run.fastmath.adding({op: frozenset({UNFUSED})}):
        return functions.fma(run, op, a, b, c)


like("intr.fmuladd", "math.fma", fmuladd, "a, b, c")


def powi_types(check: TypeCheck, op: Operation) -> None:
    FLOATS.require(check, op.type)
    check.same(op.operands[0], op.type, "its base and its result")
    check.expect(op.operands[1], IntegerType, "its exponent")


like("intr.powi", "math.fpowi", functions.fpowi, "val, power", types=on_lanes(powi_types))


def sincos_types(check: TypeCheck, op: Operation) -> None:
    require_lanes(check, type := op.operands[0].type)
    FLOATS.require(check, type)
    check.require(aggregate(op.type) == Record((type, type), False), "needs a struct of two results")


@op("llvm.intr.sincos", operands="val", defaults=NO_FASTMATH, types=sincos_types)
def sincos(run: Execution, op: Operation, value: Value) -> Struct:
    with running_as(run, "math.sincos", results=[SSAValue("", op.operands[0].type)] * 2) as twin:
        return Struct(each_element(run, [value], 2, lambda a: functions.sincos(run, twin, a)))  # type: ignore[arg-type]


@elementwise("llvm.intr.is.fpclass", operands="in", attributes="bit", types=on_lanes(FLOATS.test))
def is_fpclass(run: Execution, op: Operation, a: Scalar) -> Scalar:
    """Bits 0 and 1 are the signalling and quiet NaNs. Those from 2 to 9 are the classes from -inf up to +inf."""
    mask, type, x = op.int("bit"), element_of(op.operands[0].type), a.bits
    if not isinstance(type, FloatType) or type.name not in FORMATS:
        raise Unsupported(f"{op.name} on {type}", subject=str(type))
    if mask >> 10 or mask & 3 in (1, 2):  # all NaNs are alike here
        raise unsupported_attribute(op, "bit")
    if mask == 0b0111111000:
        return Scalar.of_truth(functions.is_finite(x), a.poison)
    normal = functions.is_normal(x)
    sizes = [is_infinite(x), normal, functions.is_finite(x) & ~normal & ~is_zero(x), is_zero(x)]
    tests = [is_nan(x)] * (mask & 1)
    for at, size in enumerate(sizes):
        signs = [sign for bit, sign in ((2 + at, is_negative(x)), (9 - at, ~is_negative(x))) if mask >> bit & 1]
        tests.append(size & any_of(signs))
    return Scalar.of_truth(any_of(tests), a.poison)
