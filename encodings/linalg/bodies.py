"""The regions that the custom form of a named op leaves out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    INDEX,
    Attribute,
    Block,
    FloatAttr,
    FloatType,
    IntegerType,
    OpaqueType,
    OpParser,
    Region,
    SSAValue,
    Type,
)

from .structure import payload_type

UNARY = ("exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf")
# The op for floats, integers, booleans and complex numbers.
BINARY = {
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", None, "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", None, "complex.div"),
    "div_unsigned": (None, "arith.divui", None, None),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", None),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", None),
    "max_unsigned": ("arith.maximumf", "arith.maxui", "arith.maxui", None),
    "min_unsigned": ("arith.minimumf", "arith.minui", "arith.minui", None),
    "powf": ("math.powf", None, None, None),
}
ARITY = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"select": 3}


class Body:
    """A block under construction, with an argument for each operand of the op."""

    def __init__(self, p: OpParser) -> None:
        self._p = p
        self.op = p.op
        operands = [*p.draft.operands.get("inputs", []), *p.draft.operands.get("outputs", [])]
        self._block = Block(arguments=[SSAValue("%element", payload_type(p.spelled_type(each))) for each in operands])

    def finish(self, formula: Callable[..., SSAValue], inputs: int) -> None:
        """Gives the op a region that yields `formula(self, *inputs, output)`."""
        arguments = self._block.arguments
        if len(arguments) != inputs + 1:
            raise self.op.malformed(f"needs {inputs} inputs and one output")
        yielded = formula(self, *arguments)
        self._block.operations.append(self._p.build("linalg.yield", [yielded]))
        self.op.regions.append(Region([self._block]))

    def emit(
        self,
        name: str,
        operands: Sequence[SSAValue],
        type: Type | None = None,
        attributes: Mapping[str, Attribute] | None = None,
    ) -> SSAValue:
        self._block.operations.append(self._p.build(name, operands, [type or operands[-1].type], attributes))
        return self._block.operations[-1].results[0]

    def cast(self, value: SSAValue, *, unsigned: bool = False) -> SSAValue:
        """`value` cast to the output's element type."""
        old, new = value.type, self._block.arguments[-1].type
        sign = "ui" if unsigned or (self.op.has("cast") and self.op.keyword("cast") == "cast_unsigned") else "si"
        match old, new:
            case _ if old == new:
                return value
            case FloatType(), IntegerType():
                name = f"fpto{sign}"
            case IntegerType(), FloatType():
                name = f"{sign}tofp"
            case IntegerType(width=before), IntegerType(width=after) if before != after:
                name = f"ext{sign}" if before < after else "trunci"
            case FloatType(width=before), FloatType(width=after) if before != after:
                name = "extf" if before < after else "truncf"
            case _, IntegerType() if old == INDEX:
                name = "index_cast"
            case _:
                raise Unsupported(f"{self.op.name} casts {old} to {new}", self.op.location, self.op.name)
        return self.emit(f"arith.{name}", [value], new)

    def apply(self, function: str, *operands: SSAValue) -> SSAValue:
        """The result of one of the functions in `ARITY`."""
        type = operands[-1].type
        if function in BINARY:
            is_complex = isinstance(type, OpaqueType) and type.name == "complex"
            classes = (
                isinstance(type, FloatType),
                isinstance(type, IntegerType) and type != I1,
                type == I1,
                is_complex,
            )
            if name := next((name for name, fits in zip(BINARY[function], classes, strict=True) if fits), None):
                return self.emit(name, operands)
        elif function == "select":
            return self.emit("arith.select", operands)
        elif isinstance(type, FloatType):
            if function == "square":
                return self.emit("arith.mulf", operands * 2)
            if function == "reciprocal":
                one = self.emit("arith.constant", [], type, {"value": FloatAttr("1.0", type)})
                return self.emit("arith.divf", [one, *operands])
            return self.emit({"abs": "math.absf", "negf": "arith.negf"}.get(function, f"math.{function}"), operands)
        raise self.op.malformed(f"cannot apply {function} to {type}")
