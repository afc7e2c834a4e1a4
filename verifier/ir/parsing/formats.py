"""Format strings: an op's custom syntax, much as ODS's `assemblyFormat` spells it.

    "$lhs, $rhs (overflow angled($overflowFlags, #arith.overflow))? attr-dict : type($result)"
    "enum($predicate, eq ne slt sle sgt sge ult ule ugt uge), $lhs, $rhs attr-dict : type($lhs, $rhs)"   + infer=...
    "attr-dict $value"                                                                     + infer="value"
    "$source mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) attr-dict : type($source) to type($result)"
    "`(` $sizes `)` ([$symbols])? attr-dict : type($result)"
    "attr-dict ($values : type($values))?"
    "$condition arrow-types($results) $then (else $otherwise)? attr-dict"      + implicit_terminator="scf.yield"

to  ,  :  [  ->  `(`          A keyword or punctuation. Backticks are needed only around ( ) | ? and directives' names
$name                         An operand group, region or successor of the spec; any other name is an attribute, read in
                              full (`1 : i32`, `@f`, `[[0, 1]]`, `#map`, a type) and so declared
type($a)                      The type of an operand or result; one for each value of a `*` or `?` group
type($a, $b, $result)         One type for all of these
functional-type($a, $b)       `(types of a) -> types of b`
arrow-types($results)         `-> a`, `-> (a, b)` or nothing
operands, results             Inside the three above: all of them
attr-dict                     An optional `{...}`; attr-dict-with-keyword is an optional `attributes {...}`
( ... )?                      Read if its first element is next. `( ... ):( ... )?` has an else part; `^` is ignored
oilist(a ... | b ...)         Optional clauses in any order
enum($a, eq ne lt=4)          A bare or quoted word, stored as its number (i64; or `enum($a, ..., i32)`)
keyword($a, #vector.kind)     `add`, stored as `#vector.kind<add>`; with `#gpu<dim>`, `x` is stored as `#gpu<dim x>`
angled($a, #arith.overflow)   `<nsw, nuw>`, or the whole attribute, stored as `#arith.overflow<nsw, nuw>`
unit($a)                      Reads nothing and sets a unit attribute: `(exact unit($isExact))?`
int($a), int($a, index)       An integer without its type (i64 unless given)
ints($a), ints($a, i32)       `[1, 2]`, stored as `array<i64: 1, 2>`
string($a), symbol($a)        `"text"` or `@name`, stored as a string
mixed($values, $static)       `[%a, 4]`: operands, and an `array<i64>` with DYNAMIC. `mixed($v, $s, paren)` is `(%a, 4)`
affine($map, $indices)        `[%i + symbol(%n)]`: a map and its operands
map-operands($operands)       `(%i)[%n]`

Operands come before their types. Operand types that the text does not spell need no mention, as the type rule checks
them in both forms; unspelled result types come from the spec's `infer`. Where a format is not enough, `syntax` is a
function of an `OpParser`, or a tuple of formats and such functions that are read in turn.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from verifier.ir.attributes import Attribute, DenseArray, DialectAttr, IntegerAttr, StringAttr, UnitAttr
from verifier.ir.operations import SSAValue
from verifier.ir.parsing.elements import read_number
from verifier.ir.parsing.literals import parse_type
from verifier.ir.parsing.op_parser import OpParser
from verifier.ir.parsing.tokens import is_word
from verifier.ir.specs import OpSpec, SyntaxFunction
from verifier.ir.types import Type

_PIECE = re.compile(r"`[^`]*`|oilist\(|[a-z][\w-]*\([^()]*\)|\)\s*:\s*\(|\)\?|->|\$?\w+(?:[-.]\w+)*|[^\s^]")
_ATTRIBUTE_WORDS = ("true", "false", "unit", "array", "dense", "sparse", "dense_resource", "affine_map", "affine_set")


class _Element(NamedTuple):
    """One element of a format: how to read it, and how to tell that it comes next."""

    read: SyntaxFunction
    is_next: Callable[[OpParser], bool] = lambda p: True


@cache
def compile_syntax(spec: OpSpec) -> tuple[SyntaxFunction, ...]:
    """The steps that read an op's custom form. A fault in a format is a ValueError."""
    steps: list[SyntaxFunction] = []
    for part in spec.syntax_parts:
        steps += [element.read for element in _Compiler(spec, part).sequence("")] if isinstance(part, str) else [part]
    return tuple(steps)


class _Compiler:
    """Turns a format string into its elements."""

    def __init__(self, spec: OpSpec, format: str) -> None:
        self._spec = spec
        self._pieces = ["", *reversed(_PIECE.findall(format))]
        self._operands = dict(spec.operand_groups)
        self._results = dict(spec.result_groups)
        self._ended_by = ""

    def sequence(self, *ends: str) -> list[_Element]:
        elements: list[_Element] = []
        while True:
            piece = self._pieces.pop()
            bare = "".join(piece.split())
            if bare in ends:
                self._ended_by = bare
                return elements
            if bare in ("", ")", ")?", "):(", "|"):
                raise ValueError(f"its format has an unbalanced group at '{piece}'; a literal needs backticks")
            if bare not in ("``", "`\\n`"):
                elements.append(self._element(piece))

    def _element(self, piece: str) -> _Element:
        if piece == "(":
            present = self.sequence(")?", "):(")
            return _optional(present, self.sequence(")?") if self._ended_by == "):(" else [])
        if piece == "oilist(":
            clauses = [self.sequence("|", ")")]
            while self._ended_by == "|":
                clauses.append(self.sequence("|", ")"))
            return _any_order(clauses)
        if piece == "attr-dict":
            return _Element(OpParser.attr_dict, lambda p: p.at("{"))
        if piece == "attr-dict-with-keyword":
            return _Element(lambda p: p.attr_dict(keyword=True), lambda p: p.at("attributes"))
        if piece[0] == "$":
            return self._variable(piece[1:])
        if piece[0] != "`" and piece.endswith(")"):
            directive, _, inside = piece[:-1].partition("(")
            return self._directive(directive, *(argument.strip(" $^\n") for argument in inside.split(",")))
        text = piece.strip("`")
        return _Element(lambda p: p.expect(text), lambda p: p.at(text))

    def _variable(self, name: str) -> _Element:
        regions, successors = dict(self._spec.region_groups), dict(self._spec.successor_groups)
        if name in self._operands:
            readers: dict[str, SyntaxFunction] = {
                "": lambda p: p.operand(name),
                "?": lambda p: p.at_operand() and p.operand(name),
                "*": lambda p: p.operands(name),
            }
            return _Element(readers[self._operands[name]], OpParser.at_operand)
        if name in regions:
            return _repeated(lambda p: p.region(), lambda p: p.at("{"), regions[name])
        if name in successors:
            group = self._spec.successor_operands.get(name)
            return _repeated(lambda p: p.successor(group), lambda p: p.peek()[0] == "^", successors[name])
        return _attribute(name, OpParser.attribute, _at_attribute)

    def _directive(self, directive: str, name: str, *rest: str) -> _Element:
        match directive, rest:
            case "type", ():
                return _Element(lambda p: self._assign(p, name, self._read_types(p, name)), OpParser.at_type)
            case "type", _:
                return _Element(lambda p: self._assign_all(p, (name, *rest), p.type()), OpParser.at_type)
            case "functional-type", (results,):
                return _Element(lambda p: self._read_function_type(p, name, results), OpParser.at_type)
            case "arrow-types", ():
                return _Element(lambda p: self._assign(p, name, p.arrow_types()), lambda p: p.at("->"))
            case "mixed", (static,) | (static, "paren"):
                opener = "(" if len(rest) == 2 else "["
                return _Element(lambda p: p.mixed(name, static, opener), lambda p: p.at(opener))
            case "map-operands", ():
                return _Element(lambda p: p.dims_and_symbols(name), lambda p: p.at("("))
            case "affine", (group,):
                return _attribute(name, lambda p: p.affine_indices(group)[0], lambda p: p.at("["))
            case "enum", (words,) | (words, _):
                return _enum(name, words.split(), parse_type(rest[1] if len(rest) == 2 else "i64"))
            case "keyword", (spelling,):
                dialect, _, prefix = spelling.strip("#>").partition("<")
                return _attribute(
                    name,
                    lambda p: DialectAttr(dialect, f"{prefix} {p.keyword()}".lstrip()),
                    lambda p: is_word(p.peek()),
                )
            case "angled", (spelling,):
                return _angled(name, spelling)
            case "unit", ():
                return _attribute(name, lambda p: UnitAttr(), lambda p: True)
            case "int", () | (_,):
                type = parse_type(rest[0] if rest else "i64")
                return _attribute(name, lambda p: read_number(p, type), OpParser.at_integer)
            case "ints", () | (_,):
                type = parse_type(rest[0] if rest else "i64")
                return _attribute(name, lambda p: _read_integers(p, type), lambda p: p.at("["))
            case "string", ():
                return _attribute(name, lambda p: StringAttr(p.string()), lambda p: p.peek()[0] == '"')
            case "symbol", ():
                return _attribute(name, lambda p: StringAttr(p.symbol()), lambda p: p.peek()[0] == "@")
        raise ValueError(f"its format has an unknown directive, {directive}({', '.join((name, *rest))})")

    def _values(self, p: OpParser, name: str) -> list[SSAValue] | None:
        """The operands read so far under this name, or None if it names results."""
        if name in self._operands:
            return p.draft.operands.get(name, [])
        if name == "operands":
            return [value for group in self._operands for value in p.draft.operands.get(group, [])]
        if name in self._results or name == "results":
            return None
        raise ValueError(f"its format gives a type to ${name}, which is no operand or result")

    def _read_types(self, p: OpParser, name: str) -> list[Type]:
        values = self._values(p, name)
        if values is None:
            arity = self._results.get(name, "*")
            if arity and not p.at_type():
                return []
            return p.types() if arity == "*" else [p.type()]
        types: list[Type] = []
        for _ in values:
            if types:
                p.expect(",")
            types.append(p.type())
        return types

    def _assign(self, p: OpParser, name: str, types: Type | Sequence[Type]) -> None:
        values = self._values(p, name)
        if values is None:
            p.results(types, name if name in self._results else None)
        else:
            p.typed(values, types)

    def _assign_all(self, p: OpParser, names: Sequence[str], type: Type) -> None:
        for name in names:
            self._assign(p, name, type)

    def _read_function_type(self, p: OpParser, inputs: str, results: str) -> None:
        type = p.function_type()
        self._assign(p, inputs, type.inputs)
        self._assign(p, results, type.results)


def _optional(present: list[_Element], absent: list[_Element]) -> _Element:
    def read(p: OpParser) -> None:
        for element in present if present[0].is_next(p) else absent:
            element.read(p)

    return _Element(read, present[0].is_next)


def _any_order(clauses: list[list[_Element]]) -> _Element:
    def read(p: OpParser) -> None:
        left = list(clauses)
        while clause := next((clause for clause in left if clause[0].is_next(p)), None):
            left.remove(clause)
            for element in clause:
                element.read(p)

    return _Element(read)


def _repeated(read: SyntaxFunction, is_next: Callable[[OpParser], bool], arity: str) -> _Element:
    if arity == "*":
        return _Element(lambda p: is_next(p) and p.separated(lambda: read(p)), is_next)
    return _Element((lambda p: is_next(p) and read(p)) if arity else read, is_next)


def _attribute(name: str, read: Callable[[OpParser], Attribute], is_next: Callable[[OpParser], bool]) -> _Element:
    def store(p: OpParser) -> None:
        start, value = p.position, read(p)
        if p.op.attributes.setdefault(name, value) != value:
            raise p.error(f"the attribute '{name}' is given twice", start)

    return _Element(store, is_next)


def _at_attribute(p: OpParser) -> bool:
    return p.peek()[0] in '"@#[' or p.at_integer() or p.at(*_ATTRIBUTE_WORDS) or p.at_type()


def _enum(name: str, words: list[str], type: Type) -> _Element:
    cases, number = {}, 0
    for word in words:
        word, _, given = word.partition("=")
        number = int(given) if given else number
        cases[word] = IntegerAttr(number, type)
        number += 1
    return _attribute(name, lambda p: cases[p.keyword(*cases)], lambda p: p.peek().strip('"') in cases)


def _angled(name: str, spelling: str) -> _Element:
    def read(p: OpParser) -> Attribute:
        if p.accept(spelling) or p.at("<"):
            return DialectAttr(spelling[1:], p.angled())
        return p.attribute()

    return _attribute(name, read, lambda p: p.peek()[0] in "<#")


def _read_integers(p: OpParser, type: Type) -> DenseArray:
    return DenseArray(tuple(int(number.value) for number in p.delimited("[", lambda: read_number(p, type))), type)
