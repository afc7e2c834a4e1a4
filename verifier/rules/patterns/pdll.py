"""Patterns in PDLL, from the `pdl` dialect that `mlir-pdll` makes of them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from verifier.errors import InputError, LocatedError, Location
from verifier.ir import parse_type, read_source
from verifier.ir.parsing.tokens import unquote
from verifier.rules.patterns import cpp, tools
from verifier.rules.patterns.building import Builder, Found, Op
from verifier.rules.patterns.ods import OpDefinition, Records, Slot
from verifier.rules.patterns.things import Thing, case, refuse

_PATTERN = re.compile(
    r'^  pdl\.pattern (?:@"?([^\s"]+)"? )?:[^\n]*\{\n(.*?)^  \} loc\((#\w+)\)', re.MULTILINE | re.DOTALL
)
_PLACE = re.compile(r'^(#\w+) = loc\((".*"):(\d+):(\d+)\)', re.MULTILINE)
_FUNCTION = re.compile(r"^static \S+ (\w+)PDLFn\([^,\n]*((?:, [^\n]*)?)\) \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_STATEMENT = re.compile(r"\s*(?:(%\w+)(?::\d+)? = )?(?:pdl\.)?(\w+)(.*?)(?: loc\(#\w+\))?")
_OPERATION = re.compile(r'"([\w.$]+)"(?:\((.*?) : [^()]*\))? *(?:\{(.*)\})? *(?:-> \((.*) : [^()]*\))?')
_ANY_ATTRIBUTE = re.compile(r"= attribute loc\((#\w+)\)")
_NAME = re.compile(r"%[\w#]+")


def patterns(file: str, text: str, includes: Sequence[str]) -> list[Found]:
    folders = tools.folders("mlir-pdll", file, includes)
    pdl, code = (tools.run("mlir-pdll", flag, file, folders) for flag in ("-x=mlir", "-x=cpp"))
    definitions = "".join(f'include "{each}"\n' for each in _definitions(text, pdl, folders))
    return patterns_in(pdl, code, Records.read(file, folders, definitions), file, text)


def patterns_in(pdl: str, code: str, records: Records, file: str, text: str) -> list[Found]:
    places = {
        alias: Location(file if path == os.path.abspath(file) else path, int(line), int(column))
        for alias, quoted, line, column in _PLACE.findall(pdl)
        for path in [unquote(quoted)]
    }
    functions = {name: _expression(formals, body) for name, formals, body in _FUNCTION.findall(code)}
    dropped = {
        alias: literal
        for alias in _ANY_ATTRIBUTE.findall(pdl)
        if (literal := _literal_at(places.get(alias), file, text))
    }
    return [
        Found(name or None, places.get(place, Location(file)), partial(_build, records, functions, body, dropped))
        for name, body, place in _PATTERN.findall(pdl)
    ]


def _literal_at(place: Location | None, file: str, text: str) -> str | None:
    """`mlir-pdll` cannot read the attributes of dialects, and puts "any attribute" in the place of such a literal."""
    if place is None:
        return None
    lines = (text if place.file == file else read_source(place.file)).split("\n")[place.line - 1 :]
    rest = "\n".join(lines).encode(errors="replace")[place.column - 1 :].decode(errors="replace")
    found = re.match(r'attr\s*<\s*"(.*?)"\s*>', rest)
    return found[1] if found else None


def _definitions(text: str, pdl: str, folders: Sequence[str]) -> list[str]:
    """The .td files that are included, at any depth, and the upstream ones of the dialects that are named."""
    texts, seen = [text], {}
    for each in texts:
        for name in re.findall(r'^\s*#include\s+"([^"\\]+)"', each, re.MULTILINE):
            paths = [path for folder in folders if (path := Path(folder, name)).is_file()]
            if name not in seen and paths:
                seen[name] = paths[0]
                texts += [read_source(paths[0])] if name.endswith(".pdll") else []
    dialects = set(re.findall(r'operation "(\w+)\.', pdl))
    upstream = [
        str(path.relative_to(folder))
        for folder in folders
        for path in sorted(Path(folder).glob("mlir/Dialect/*/IR/*Ops.td"))
        if path.name == f"{path.parts[-3]}Ops.td" and path.parts[-3].lower() in dialects
    ]
    return list(dict.fromkeys([*(name for name in seen if name.endswith(".td")), *upstream]))


def _expression(formals: str, body: str) -> str:
    """What a native function returns, over `$0`, `$1` and so on; nothing unless that is all that it does."""
    for at, name in enumerate(re.findall(r"(\w+)(?:,|$)", formals)):
        body = re.sub(rf"(?<![\w.:$]){name}\b", f"${at}", body)
    code = re.sub(r"\brewriter\.", "$_builder.", body)
    found = re.fullmatch(r"returnsuccess\((.*)\);|return([^;]*);", cpp.normal(code))
    return (found[1] or found[2] or "") if found else ""


def _build(
    records: Records, functions: Mapping[str, str], body: str, dropped: Mapping[str, str], builder: Builder
) -> None:
    for alias in _ANY_ATTRIBUTE.findall(body):
        if literal := dropped.get(alias):
            refuse(f"mlir-pdll cannot read {literal}, and makes a pattern that takes any attribute there", literal)
    _Reader(records, functions, builder).read(body)


class _Reader:
    """Attributes and ranges take their meaning from the first op that uses them."""

    def __init__(self, records: Records, functions: Mapping[str, str], builder: Builder) -> None:
        self._records, self._functions, self._builder = records, functions, builder
        self._things: dict[str, list[Thing]] = {}
        self._ops: dict[str, Op] = {}
        self._literals: dict[str, str] = {}
        self._open: dict[str, list[str]] = {}  # an attribute or a range, with the name of its type if it has one
        self._constraints: list[Callable[[], None]] = []
        self._root: Op | None = None
        self._lines: list[str] = []

    def read(self, body: str) -> None:
        self._lines = [line for line in body.splitlines() if not line.lstrip().startswith("}")]
        for line in self._lines:
            found = _STATEMENT.fullmatch(line)
            if not found or found[2] not in self._STATEMENTS:
                word = found[2] if found else line.strip()
                refuse(f"`{word}` is not understood; a pattern must replace its root", f"pdl.{word}")
            self._STATEMENTS[found[2]](self, found[1], found[3].strip())
        if not self._builder.replacements:
            refuse("the pattern does not replace its root", "pdl.rewrite")

    def _get(self, name: str) -> list[Thing]:
        if name in self._literals:
            return [self._number(self._literals[name])]
        if name not in self._things:
            refuse("an op, or an attribute or a range that no op uses, stands where it is not understood", "pdl value")
        return self._things[name]

    def _all(self, text: str) -> list[Thing]:
        return [each for name in _NAME.findall(text) for each in self._get(name)]

    def _literal_type(self, text: str) -> Thing:
        with suppress(LocatedError):
            if re.fullmatch(r"[\w<>?]+", spelling := str(parse_type(text, {}))):
                return Thing("type", spelling)
        return refuse(f"the type {text} is not understood in a pattern", text)

    def _type(self, name: str, rest: str) -> None:
        self._things[name] = [self._literal_type(rest[1:]) if rest else self._builder.type()]

    def _operand(self, name: str, rest: str) -> None:
        self._things[name] = [self._builder.value("x", *(each.text for each in self._all(rest)[:1]))]

    def _unsized(self, name: str, rest: str) -> None:
        if rest and not _NAME.search(rest):
            refuse(f"the range of types {rest[1:]} is not understood", "pdl.types")
        self._open[name] = _NAME.findall(rest)

    def _attribute(self, name: str, rest: str) -> None:
        if rest.startswith("="):
            self._literals[name] = rest[1:].strip()
        else:
            self._open[name] = _NAME.findall(rest)

    def _range(self, name: str, rest: str) -> None:
        self._things[name] = self._all(rest)

    def _results(self, name: str, rest: str) -> None:
        found = re.match(r"(?:(\d{1,9}) )?of (%\w+)", rest)
        if not found or found[2] not in self._ops:
            refuse("the results of an op that C++ makes are not understood", "pdl.results")
        results = self._ops[found[2]].results
        self._things[name] = results[int(found[1]) :][:1] if found[1] else results
        if found[1] and not self._things[name]:
            raise InputError(f"{self._ops[found[2]].definition.name} has no result {found[1]}")

    def _sized(self, names: list[str], count: int, make: Callable[[], Thing]) -> list[Thing]:
        """A list of `count` operands or types, of which one may be a range that takes the rest."""
        if len(ranges := [name for name in names if name in self._open]) == 1 and self._root is None:
            others = sum(len(self._get(name)) for name in names if name != ranges[0])
            made = self._things[ranges[0]] = [make() for _ in range(count - others)]
            for types in self._open.pop(ranges[0]):
                self._unify_types(made, self._sized([types], len(made), self._builder.type))
        return [each for name in names for each in self._get(name)]

    def _unify_types(self, things: Sequence[Thing], types: Sequence[Thing]) -> None:
        if len(things) != len(types):
            raise InputError(f"{len(types)} type(s) are given for {len(things)} value(s)")
        for thing, type in zip(things, types, strict=True):
            self._builder.unify(Thing("type", thing.type), type)

    def _operation(self, name: str, rest: str) -> None:
        found = _OPERATION.fullmatch(rest)
        if not found or found[1] not in self._records.ops:
            what = found[1] if found else "an op of any name"
            refuse(f"{what} has no definition here; #include the .td file that has it", what)
        op, builder = self._records.op(self._records.ops[found[1]]), self._builder
        operands = self._sized(_NAME.findall(found[2] or ""), len(op.operands), partial(builder.value, "x"))
        slots = {slot.name: slot for slot in op.arguments if slot.kind != "operand"}
        attributes = {}
        for key, value in re.findall(r'"([^"]*)" = (%[\w#]+)', found[3] or ""):
            if key not in slots:
                refuse(f"`{key}` is not an attribute that {op.name} defines", op.name)
            attributes[slots[key]] = self._attribute_of(op, slots[key], value)
        types = _NAME.findall(found[4] or "")
        if self._root is None:
            attributes |= {slot: builder.attribute(op, slot) for slot in slots.values() if slot not in attributes}
            self._ops[name] = builder.match(op, operands, attributes, None)
            self._unify_types(self._ops[name].results, self._sized(types, len(op.results), builder.type))
        else:
            replaces = any(re.match(rf"\s*replace %\w+ with {name} ", f"{line} ") for line in self._lines)
            fallback = [each.type for each in self._root.results] if replaces else []
            self._ops[name] = builder.create(
                op, operands, attributes, [each.text for each in self._all(found[4] or "")], fallback
            )

    def _attribute_of(self, op: OpDefinition, slot: Slot, name: str) -> Thing:
        if name in self._literals and not op.is_constant:
            return self._case(op, slot, self._literals[name])
        if name in self._open and self._root is None:
            types = self._all(" ".join(self._open.pop(name)))
            self._things[name] = [self._builder.attribute(op, slot)]
            if types and not op.is_constant:
                refuse(f"the type of `{slot.name}` of {op.name} is not understood", op.name)
            self._unify_types(self._things[name][: len(types)], types)
        [thing] = self._get(name)
        if self._root is None and slot.is_optional and not (slot.enum and slot.enum.are_flags):  # it is there
            self._builder.conditions.append(f"{thing.text} != `absent`" if slot.enum else thing.text)
        return thing

    def _case(self, op: OpDefinition, slot: Slot, literal: str) -> Thing:
        if slot.kind == "unit" and literal == "unit":
            return Thing("choice", "True")
        number = literal.partition(" ")[0]
        if slot.enum and re.fullmatch(r"\d{1,9}", number) and literal == slot.enum.spelling.format(number):
            return case(slot.enum, int(number))
        return refuse(f"`{literal}` is not understood as `{slot.name}` of {op.name}", literal)

    def _number(self, literal: str) -> Thing:
        text, _, type = literal.partition(" : ")
        if number := cpp.number(re.sub(r"^dense<(.*)>$", r"\1", text)):
            return Thing("number", number, self._literal_type(type or "i1").text)
        return refuse(f"the attribute {literal} is not understood as a number", literal)

    def _native(self, rest: str) -> tuple[str, str, list[Thing]]:
        found = re.match(r'"(\w+)"(?:\((.*?) : [^()]*\))?', rest)
        if not found:
            refuse(f"the call {rest} is not understood", rest)
        arguments = [
            self._ops[each].results if each in self._ops else self._get(each) for each in _NAME.findall(found[2] or "")
        ]
        if any(len(each) != 1 for each in arguments):
            refuse(f"{found[1]} takes a range, or an op without just one result, which is not understood", found[1])
        return found[1], self._functions.get(found[1], ""), [each[0] for each in arguments]

    def _constraint(self, name: str | None, rest: str) -> None:
        if name:
            self._call(name, rest)
            return
        self._constraints.append(
            lambda: self._builder.constrain(*self._native(rest), negated="isNegated = true" in rest)
        )

    def _call(self, name: str | None, rest: str) -> None:
        made = self._builder.call(*self._native(rest))
        if not name:
            refuse(
                f"the rewrite {rest.partition('(')[0]} gives nothing, so its effect is not understood",
                rest.partition("(")[0],
            )
        self._things[name] = [made]

    def _rewrite(self, name: None, rest: str) -> None:
        found = re.fullmatch(r"(%\w+) \{", rest)
        if not found or self._ops.get(found[1]) is not self._builder.matched[-1]:
            refuse("the op that is rewritten must be the last that is matched, and be rewritten in PDLL", "pdl.rewrite")
        for constrain in self._constraints:
            constrain()
        self._root = self._ops[found[1]]

    def _replace(self, name: None, rest: str) -> None:
        old, *new = _NAME.findall(rest)
        if self._ops.get(old) is not self._root or self._builder.replacements:
            refuse("a pattern must replace its root, once, and no other op", "pdl.replace")
        self._builder.replacements = [
            each for one in new for each in (self._ops[one].results if one in self._ops else self._get(one))
        ]

    _STATEMENTS: Mapping[str, Callable[..., None]] = {
        "type": _type,
        "types": _unsized,
        "operand": _operand,
        "operands": _unsized,
        "attribute": _attribute,
        "range": _range,
        "operation": _operation,
        "result": _results,
        "results": _results,
        "apply_native_constraint": _constraint,
        "apply_native_rewrite": _call,
        "rewrite": _rewrite,
        "replace": _replace,
    }
