"""The declarations of C's math library that `--convert-math-to-libm` makes. A call of one is the `math` op."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.ir import DialectAttr, Function

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution
    from verifier.semantics.views import Value

_UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2 round
    roundeven sin sinh sqrt tan tanh trunc"""
# The op of each function on `double`, and its count of operands.
_OPS = {name: (name, 1) for name in _UNARY.split()}
_OPS |= {"fabs": ("absf", 1), "atan2": ("atan2", 2), "pow": ("powf", 2), "fma": ("fma", 3)}
_DECLARED = {
    (name + suffix, f"({', '.join([type] * count)}) -> {type}"): f"math.{op}"
    for name, (op, count) in _OPS.items()
    for suffix, type in (("f", "f32"), ("", "f64"))
}


def math_op_of(function: Function) -> str | None:
    """A declaration that does not say that it has no effects is opaque, whatever its name."""
    is_pure = function.body is None and "llvm.readnone" in function.op.interface
    return _DECLARED.get((function.op.symbol or "", str(function.type))) if is_pure else None


def call_math_op(run: Execution, name: str) -> list[Value]:
    """Run the call that is under way as that op."""
    call, encoding = run.op, run.env.dialects.encoding(name)
    assert encoding
    run.note("a declaration with llvm.readnone and a name from C's math library is that function")
    operands = call.operands[call.name.endswith("call_indirect") :]
    run.op = replace(call, name=name, operands=operands, attributes={"fastmath": DialectAttr("arith.fastmath", "none")})
    try:
        results = encoding.run(run, run.op)
    finally:
        run.op = call
    assert isinstance(results, list)
    return results
