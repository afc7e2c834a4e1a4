"""Symbolic constants and extents, from an expression's term into MLIR and into a run.

No MLIR spells a term. So the text holds a marker, the parser is shown a plain number there, and the `arith.constant`
that it reads is then given the term.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from verifier.errors import InputError, Location
from verifier.ir import Extent, FloatAttr, FloatType, Module, SymbolicAttr, Type, element_of
from verifier.rules.syntax import RuleFile, line_starts
from verifier.rules.values import Misuse, Text
from verifier.semantics.environment import Environment
from verifier.terms import BOOL, FORMATS, INT, Term, float_convert, format_of, ite, postorder, show, signed, substitute

Spliced = Mapping[str, Term]  # by marker

MARKER = re.compile(r"\0\d{4,}\0")
_CONSTANT = re.compile(rf"arith\.constant\s+(?:dense<\s*)?({MARKER.pattern})(?![\w.])")
MISPLACED = "a symbolic value can stand in MLIR only as the number of an `arith.constant`, which may give an operand"


def marker(term: Term) -> str:
    return f"\0{term.id:04}\0"


def in_run(term: Term, env: Environment) -> Term:
    """Over the unknowns of a run, which in a replay are constants."""
    inputs = [each.data for each in postorder([term]) if each.op == "apply" and each.data.unknown]
    return substitute(term, {old: env.unknown(old.unknown, old.sort, old.low, old.high)() for old in inputs})


def as_extent(size: Term) -> int | Extent:
    """The dimension whose size is this term over other extents."""
    if size.is_constant:
        return int(size.data)
    if size.op == "apply" and size.data.name.startswith("$"):
        return Extent(size.data.name, bounds=(int(size.low), int(size.high)))
    if size.op == "apply" and not size.data.name.startswith("%"):
        return Extent(size.data.name)
    if size.op not in ("sum", "product", "div", "mod", "min", "max"):
        raise Misuse("an extent is computed from other extents, constants and numbers, with + - * / % min and max")
    operands = list(map(as_extent, size.args))
    if size.op == "sum":
        offset, *factors = size.data
        operands = [offset, *(Extent("", "product", each) for each in zip(factors, operands, strict=True))]
    return Extent(f"({show(size)})", size.op, tuple(operands))


def with_placeholders(text: str, spliced: Spliced) -> str:
    """Each marker is a literal of its own length, so that no location moves."""

    def literal(found: re.Match[str]) -> str:
        sort = spliced[found[0]].sort
        return ("true" if sort is BOOL else "0" if sort is INT else "0.0").ljust(len(found[0]))

    return MARKER.sub(literal, text)


def require_places(file: RuleFile, text: Text) -> None:
    placed = {found.start(1) for found in _CONSTANT.finditer(text)}
    for found in MARKER.finditer(text):
        if found.start() not in placed and not _in_comment(text, found.start()):
            raise file.error(MISPLACED, text.origin(found.start()))


def _in_comment(text: str, offset: int) -> bool:
    return "//" in re.sub(r'"([^"\\]|\\.)*("|$)', "", text[text.rfind("\n", 0, offset) + 1 : offset])


def attach(module: Module, text: str, spliced: Spliced, in_rule: Callable[[Location], Location]) -> dict[int, Type]:
    """Gives the terms to the constants that were read in their place. Returns their types, by the markers' offsets."""
    starts, types = line_starts(text), {}
    ops = {(op.location.line, op.location.column): op for op in module.op.walk() if op.name == "arith.constant"}
    for found in _CONSTANT.finditer(text):
        if _in_comment(text, found.start()):
            continue
        line = text.count("\n", 0, found.start()) + 1
        place = Location(module.op.location.file, line, found.start() - starts[line - 1] + 1)
        if (op := ops.get((place.line, place.column))) is None:
            raise InputError(MISPLACED, in_rule(place))
        term, element = spliced[found[1]], element_of(op.type)
        if isinstance(element, FloatType) != (term.sort not in (INT, BOOL)) or _lacks_arithmetic(element):
            raise InputError(f"this symbolic value cannot be a constant of type {element}", in_rule(place))
        op.attributes["value"] = SymbolicAttr(found[1].strip("\0"), op.type, partial(_value, term, element))
        types[found.start(1)] = element
    return types


def _lacks_arithmetic(type: Type) -> bool:
    return isinstance(type, FloatType) and type.name not in FORMATS


def _value(term: Term, type: Type, env: Environment) -> Term:
    return fitted(in_run(term, env), type, env.width(type))


def fitted(term: Term, type: Type, width: int) -> Term:
    """Wrapped or rounded to the type, as when a pattern makes an attribute."""
    if isinstance(type, FloatType):
        return float_convert(term, FORMATS[type.name])
    return signed(ite(term, 1, 0) if term.sort is BOOL else term, width)


def literal_of(number: Term, type: Type) -> str:
    if isinstance(type, FloatType):
        return str(FloatAttr(format_of(number).to_bits(number.data), type)).partition(" :")[0]
    return str(number.data)
