"""An instance as plain MLIR, which mlir-opt reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from verifier.ir import Extent, FloatAttr, FloatType, FunctionType, IntegerAttr, IntegerType, Type, floats
from verifier.results import Result, Unknown, Witness
from verifier.rules.expansion import with_extents
from verifier.rules.instances import Choice, Instance
from verifier.rules.values import extents_of

Table = Mapping[tuple[int | str, ...], int | float | bool]


def at_witness(instance: Instance, witness: Witness) -> Instance:
    """With the extents of a counterexample. One that the counterexample never asked for is 1."""

    def size(extent: Extent) -> int:
        return int(witness.tables.get(Unknown(extent.name), {}).get((), 1))

    return replace(instance, chosen=with_extents(instance.chosen, size), undecided=())


def with_concrete_types(refutation: Result, instance: Instance, witness: Witness) -> Result:
    """The engine spells a type with the names of its extents."""

    def concrete(text: str) -> str:
        for (_, symbolic), (_, sized) in zip(instance.aliases, at_witness(instance, witness).aliases, strict=True):
            text = text.replace(str(symbolic), str(sized))
        return text

    if example := refutation.counterexample:
        example = replace(example, inputs=[replace(each, type=concrete(each.type)) for each in example.inputs])
    return replace(refutation, reason=concrete(refutation.reason), counterexample=example)


def with_stand_ins(chosen: Choice, highest_rank: int) -> Choice:
    """Extents that differ by position, and give every static shape the same count of elements: 24, 6x4, 2x3x4."""
    factors = range(2, highest_rank + 2)
    sizes: dict[Extent, int] = {}
    for type in chosen.values():
        if extents_of(type):
            merged = highest_rank - type.rank + 1
            for dim, size in zip(type.shape, [math.prod(factors[:merged]), *factors[merged:]], strict=True):
                sizes.setdefault(dim, size)
    return with_extents(chosen, sizes.__getitem__)


def alias_lines(instance: Instance) -> str:
    return "".join(f"{name} = {type}\n" for name, type in instance.aliases)


def plain_texts(instance: Instance, witness: Witness) -> tuple[str, str]:
    """The source and the target of a counterexample. Each function parameter is a lookup table."""
    instance = at_witness(instance, witness)
    texts = [str(instance.source), str(instance.target)]
    for name in instance.functions:
        type = instance.chosen[name]
        declaration, definition = f"func.func private {name}{type}\n", _lookup_function(name, type, witness)
        texts = [text.replace(declaration, definition, 1) for text in texts]
    before, after = (_indented(alias_lines(instance) + text) for text in texts)
    return before, after


def _lookup_function(name: str, type: FunctionType, witness: Witness) -> str:
    """Gives the witness's value at each point that the counterexample uses, and 0 elsewhere."""
    arguments = ", ".join(f"%arg{at}: {each}" for at, each in enumerate(type.inputs))
    results = ", ".join(map(str, type.results))
    lines = [f"func.func private {name}({arguments}) -> ({results}) {{"]

    def emit(op: str) -> str:
        lines.append(f"%{len(lines) - 1} = {op}")
        return f"%{len(lines) - 2}"

    def constant(value: int | float | str, type: Type) -> str:
        if not isinstance(type, FloatType):
            return emit(f"arith.constant {IntegerAttr(int(value), type)}")
        bits = value % (1 << type.width) if isinstance(value, int) else floats.encode(float(value), type.name)
        return emit(f"arith.constant {FloatAttr(bits, type)}")

    def equals(argument: str, value: int | str, type: Type) -> str:
        if not isinstance(type, FloatType):
            return emit(f"arith.cmpi eq, {argument}, {constant(value, type)} : {type}")
        if value == "nan":
            return emit(f"arith.cmpf uno, {argument}, {argument} : {type}")
        bits = IntegerType(type.width)  # the two zeros are different points
        left, right = (emit(f"arith.bitcast {each} : {type} to {bits}") for each in (argument, constant(value, type)))
        return emit(f"arith.cmpi eq, {left}, {right} : {bits}")

    returned = []
    for position, result in enumerate(type.results):
        table: Table = witness.tables.get(Unknown(name if len(type.results) == 1 else f"{name}#{position}"), {})
        chosen = constant(0, result)
        for point, value in table.items():
            tests = [equals(f"%arg{at}", *each) for at, each in enumerate(zip(point, type.inputs, strict=True))]
            entry = constant(value, result)
            for test in tests:
                entry = emit(f"arith.select {test}, {entry}, {chosen} : {result}")
            chosen = entry
        returned.append(chosen)
    return "\n".join([*lines, f"return {', '.join(returned)} : {results}" if returned else "return", "}\n"])


def _indented(text: str) -> str:
    """Splices bring their own indentation, so it is made anew."""
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.split("\n"))):
        lines.append("  " * (depth - (line[0] in "}^")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
