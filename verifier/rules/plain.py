"""An instance as plain MLIR, which mlir-opt reads."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from verifier.ir import Extent, FloatAttr, FloatType, FunctionType, IntegerAttr, IntegerType, Type, extent_term, floats
from verifier.options import Options
from verifier.results import Result, Unknown, Witness
from verifier.rules.expansion import with_extents
from verifier.rules.instances import Choice, Instance
from verifier.rules.symbolic import MARKER, fitted, literal_of
from verifier.rules.syntax import Node
from verifier.rules.values import AnyConstant, Text, extents_of
from verifier.terms import BOOL, INT, Symbol, Term, constant, postorder, substitute

Table = Mapping[tuple[int | str, ...], int | float | bool]


def chosen_at(chosen: Choice, witness: Witness) -> Choice:
    """With the extents and constants of a counterexample. One that the counterexample never asked for is near 1."""
    sized = with_extents(chosen, lambda extent: int(_number(extent_term(extent), witness).data))
    return {
        name: _number(value.term(name), witness).data if isinstance(value, AnyConstant) else value
        for name, value in sized.items()
    }


def at_witness(instance: Instance, witness: Witness, options: Options) -> Instance:
    """With nothing symbolic left but its function parameters."""

    def filled(text: Text, body: Node) -> Text:
        if not MARKER.search(text):
            return text
        side = instance.symbolic(body, options)

        def literal(found: re.Match[str]) -> str:
            term, type = side.spliced[found[0]], side.types.get(found.start())
            number = _number(term, witness)
            if type is None or term.sort is BOOL:  # the first is in a comment
                return str(number.data).lower()
            return literal_of(fitted(number, type, getattr(type, "width", options.index_width)), type)

        return Text.at(MARKER.sub(literal, side.text), body.start)

    return replace(
        instance,
        chosen=chosen_at(instance.chosen, witness),
        source=filled(instance.source, instance.rule.source),
        target=filled(instance.target, instance.variant.target),
        undecided=(),
        computed=tuple(chosen_at(dict(instance.computed), witness).items()),
    )


def _number(term: Term, witness: Witness) -> Term:
    def value(of: Symbol) -> Term:
        assert of.unknown
        found = witness.tables.get(of.unknown, {}).get((), witness.elsewhere.get(of.unknown, 1))
        return constant(int(min(max(found, of.low), of.high)) if of.sort is INT else float(found), of.sort)

    return substitute(term, {each.data: value(each.data) for each in postorder([term]) if each.op == "apply"})


def with_concrete_types(refutation: Result, instance: Instance, sized_instance: Instance) -> Result:
    """The engine spells a type with the names of its extents."""

    def concrete(text: str) -> str:
        for (_, symbolic), (_, sized) in zip(instance.aliases, sized_instance.aliases, strict=True):
            text = text.replace(str(symbolic), str(sized))
        return text

    if example := refutation.counterexample:
        example = replace(example, inputs=[replace(each, type=concrete(each.type)) for each in example.inputs])
    return replace(refutation, reason=concrete(refutation.reason), counterexample=example)


def with_stand_ins(chosen: Choice, highest_rank: int) -> Choice:
    """Extents that differ by position, and give every static shape the same count of elements: 24, 6x4, 2x3x4.

    A symbolic constant is 2, or the nearest that it can be.
    """
    factors = range(2, highest_rank + 2)
    sizes: dict[Extent, int] = {}
    for type in chosen.values():
        if extents_of(type):
            merged = highest_rank - type.rank + 1
            for dim, size in zip(type.shape, [math.prod(factors[:merged]), *factors[merged:]], strict=True):
                sizes.setdefault(dim, size)
    return {
        name: (2.0 if value.format else min(max(2, value.low), value.high)) if isinstance(value, AnyConstant) else value
        for name, value in with_extents(chosen, sizes.__getitem__).items()
    }


def alias_lines(instance: Instance) -> str:
    return "".join(f"{name} = {type}\n" for name, type in instance.aliases)


def plain_texts(instance: Instance, witness: Witness) -> tuple[str, str]:
    """The source and the target of an instance at its counterexample. Each function parameter is a lookup table."""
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

    def literal(value: int | float | str, type: Type) -> str:
        if not isinstance(type, FloatType):
            return emit(f"arith.constant {IntegerAttr(int(value), type)}")
        bits = value % (1 << type.width) if isinstance(value, int) else floats.encode(float(value), type.name)
        return emit(f"arith.constant {FloatAttr(bits, type)}")

    def equals(argument: str, value: int | str, type: Type) -> str:
        if not isinstance(type, FloatType):
            return emit(f"arith.cmpi eq, {argument}, {literal(value, type)} : {type}")
        if value == "nan":
            return emit(f"arith.cmpf uno, {argument}, {argument} : {type}")
        bits = IntegerType(type.width)  # the two zeros are different points
        left, right = (emit(f"arith.bitcast {each} : {type} to {bits}") for each in (argument, literal(value, type)))
        return emit(f"arith.cmpi eq, {left}, {right} : {bits}")

    returned = []
    for position, result in enumerate(type.results):
        table: Table = witness.tables.get(Unknown(name if len(type.results) == 1 else f"{name}#{position}"), {})
        chosen = literal(0, result)
        for point, value in table.items():
            tests = [equals(f"%arg{at}", *each) for at, each in enumerate(zip(point, type.inputs, strict=True))]
            entry = literal(value, result)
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
