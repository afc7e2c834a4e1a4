"""Patterns in TableGen's declarative rewrite rules: `Pat` and `Pattern`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from verifier.errors import InputError, Location
from verifier.rules.patterns import cpp, tools, universe
from verifier.rules.patterns.building import CONSTANT, Builder, Found
from verifier.rules.patterns.ods import OpDefinition, Record, Records, Slot, is_a
from verifier.rules.patterns.things import Thing, case, named_case, not_understood, refuse

Dag = dict[str, Any]
_CONSTANT_MATCHER = re.compile(r"success\(matchPattern\(\$_self->getResult\(0\),m_Constant\(&\$0\)\)\)")


def patterns(file: str, text: str, includes: Sequence[str]) -> list[Found]:
    records = Records.read(file, tools.folders("llvm-tblgen", file, includes))
    found = [
        Found(_name(record), _location(record, file, text), partial(build, records, record))
        for record in records.instances("Pattern")
    ]
    return sorted(found, key=lambda each: (each.location.file, each.location.line))


def _name(record: Record) -> str | None:
    return None if record["!anonymous"] else record["!name"]


def _location(record: Record, file: str, text: str) -> Location:
    """TableGen tells only the line, so the column is that at which the line starts."""
    name, _, line = record["!locs"][-1].rpartition(":")
    if name != Path(file).name:
        return Location(name, int(line))
    written = "".join(text.split("\n")[int(line) - 1 : int(line)])
    return Location(file, int(line), len(written) - len(written.lstrip()) + 1)


def build(records: Records, pattern: Record, builder: Builder) -> None:
    _Reader(records, builder).read(pattern)


def _is_dag(argument: Any) -> bool:
    return isinstance(argument, dict) and argument.get("kind") == "dag"


class _Reader:
    def __init__(self, records: Records, builder: Builder) -> None:
        self._records, self._builder = records, builder
        self._symbols: dict[str, list[Thing]] = {}

    def read(self, pattern: Record) -> None:
        if not is_a(self._operator(pattern["sourcePattern"]), "Op"):
            raise InputError("the source pattern must start with an op")
        results = self._match(pattern["sourcePattern"], None)
        for dag in pattern["constraints"]:
            self._constraint(dag)
        for dag in pattern["supplementalPatterns"]:
            refuse(f"the supplemental pattern {dag['printable']} is not understood", "supplemental pattern")
        # The last values that the result patterns give replace the results of the root.
        position = len(results) - sum(map(self._count, pattern["resultPatterns"]))
        values: list[Thing] = []
        for dag in pattern["resultPatterns"]:
            at = position + len(values)
            values += self._create(dag, None, [each.type for each in results[at:]] if at >= 0 else [])
        self._builder.replacements = values[max(len(values) - len(results), 0) :]

    def _operator(self, dag: Dag) -> Record:
        return self._records[dag["operator"]]

    def _is(self, argument: Any, directive: str) -> bool:
        return _is_dag(argument) and self._operator(argument)["!name"] == directive

    def _bind(self, name: str | None, things: list[Thing]) -> list[Thing]:
        """A second binding demands the same. `$name__1` binds all the results, and stands for one."""
        if not name or name == "_":
            return things
        known = self._symbols.setdefault(re.sub(r"__\d+$", "", name), things)
        if len(known) != len(things):
            raise InputError(f"${name} is bound to different numbers of values")
        for one, other in zip(known, things, strict=True):
            self._builder.unify(one, other)
        return self._lookup(name)

    def _lookup(self, name: str | None) -> list[Thing]:
        found = re.fullmatch(r"(.*?)(?:__(\d{1,9}))?", name or "")
        assert found
        things = self._symbols.get(found[1], [])
        if not (things := things[int(found[2]) :][:1] if found[2] else things):
            raise InputError(f"${name or '_'} is not bound")
        return things

    def _arguments(self, op: OpDefinition, given: list[Any]) -> list[tuple[Slot, Any, str | None]]:
        if len(given) > len(op.arguments) or not all(
            each.has_default or each.is_optional for each in op.arguments[len(given) :]
        ):
            names = ", ".join(each.name for each in op.arguments)
            raise InputError(f"{op.name} takes {len(op.arguments)} argument(s), {names}, and is given {len(given)}")
        return [(slot, argument, symbol) for slot, (argument, symbol) in zip(op.arguments, given, strict=False)]

    def _match(self, dag: Dag, name: str | None) -> list[Thing]:
        """All the results of the op."""
        record, name = self._operator(dag), dag.get("name") or name
        if is_a(record, "Op"):
            op = self._records.op(record)
        elif _CONSTANT_MATCHER.fullmatch(code := cpp.normal(record.get("expression", ""))):
            op = CONSTANT
        else:
            refuse(f"the matcher {_name(record) or code} is not understood", _name(record) or code)
        given: list[Any] = []
        swapped = []
        for argument, symbol in dag.get("args", ()):
            if self._is(argument, "either") and len(argument.get("args", ())) == 2:
                swapped.append(sum(slot.kind == "operand" for slot in op.arguments[: len(given)]))
                given += argument["args"]
            else:
                given.append((argument, symbol))
        operands, attributes = [], {}
        for slot, argument, symbol in self._arguments(op, given):
            if slot.kind == "operand":
                operands.append(self._match_operand(argument, symbol))
            else:
                attributes[slot] = self._match_attribute(op, slot, argument, symbol)
        attributes |= {slot: self._builder.attribute(op, slot) for slot in op.arguments[len(given) :]}
        for at in swapped:
            if len(pair := operands[at : at + 2]) < 2:
                raise InputError("`either` takes two operands")
            operands[at : at + 2] = self._either(op, at, *pair)
        if re.search(r"__\d+$", name or ""):
            refuse(f"${name} picks one result of a matched op, which `mlir-tblgen` cannot", "several results")
        results = self._builder.match(op, operands, attributes, name).results
        self._bind(name, results)
        return results

    def _either(self, op: OpDefinition, at: int, a: Thing, b: Thing) -> list[Thing]:
        if not any({each.name for each in op.operands[at : at + 2]} <= set(group) for group in op.same_types):
            refuse(f"`either` is on operands of {op.name} whose types may differ", "either")
        swap = self._builder.one_of("Swapped", ["False", "True"])
        return [x._replace(text=f"({y.text} if {swap} else {x.text})") for x, y in ((a, b), (b, a))]

    def _match_operand(self, argument: Any, symbol: str | None) -> Thing:
        if _is_dag(argument):
            first, *others = self._match(argument, symbol) or refuse("an op without results is an operand", "operand")
            if not others:
                return first
            # The matcher asks only which op defines the operand, so it may be any of the results.
            which = self._builder.one_of("Result", [str(at) for at in range(len(others) + 1)])
            if len({self._builder.resolved(each.type) for each in (first, *others)}) > 1:
                refuse(
                    "an operand may be any result of an op whose results differ in type",
                    "nested op with several results",
                )
            return first._replace(text=f"[{', '.join(each.text for each in (first, *others))}][{which}]")
        value = self._builder.value(symbol if symbol != "_" else None)
        if argument is not None:
            self._constrain(self._records[argument], value, [value])
        return self._bind(symbol, [value])[0]

    def _match_attribute(self, op: OpDefinition, slot: Slot, argument: Any, symbol: str | None) -> Thing:
        record = None if argument is None else self._records[argument]
        if record and is_a(record, "ConstantAttr", "EnumCase"):
            attribute = self._constant(record, slot)
        else:
            attribute = self._builder.attribute(op, slot, symbol if symbol != "_" else None)
            is_own = (
                record
                and not op.is_constant
                and not slot.is_optional
                and self._records.predicate(record) == slot.predicate
            )
            if record and not is_own:
                self._constrain(record, attribute, [attribute])
        return self._bind(symbol, [attribute])[0]

    def _constant(self, record: Record, slot: Slot | None) -> Thing:
        if is_a(record, "EnumCase") and slot and slot.enum:
            return case(slot.enum, record["value"])
        code = cpp.normal(str(record["value"]))
        if is_a(record, "ConstantAttr"):
            attribute = self._records[record["attr"]]
            if enum := self._records.enum(attribute):
                if named := named_case(enum, code):
                    return named
            elif attribute["!name"] == "UnitAttr" and code in ("true", "false"):
                return Thing("choice", code.title())
            elif attribute.get("valueType") and (number := cpp.number(code)):
                types = universe.allowed([self._records.predicate(self._records[attribute["valueType"]])])
                if len(types) == 1 and ("." not in number or "f" in types[0]):
                    return Thing("number", number, types[0])
        return self._builder.call(_name(record), code, [])

    def _constraint(self, dag: Dag) -> None:
        things = [self._one(symbol) for _, symbol in dag.get("args", ())]
        own = self._one(dag["name"]) if dag.get("name") else None
        self._constrain(self._operator(dag), own or next(iter(things), None), things or ([own] if own else []))

    def _one(self, symbol: str | None) -> Thing:
        first, *others = self._lookup(symbol)
        if others:
            refuse(
                f"${symbol} stands for several results where one is needed; ${symbol}__0 is the first",
                "several results",
            )
        return first

    def _constrain(self, record: Record, own: Thing | None, things: list[Thing]) -> None:
        if not is_a(record, "Constraint"):
            raise InputError(f"{record['!name']} is not a constraint")
        code = self._records.predicate(record)
        if own and "$_self" in code:
            things = things if own in things else [*things, own]
            subject = f"${things.index(own)}"
            code = code.replace("$_self", f"{subject}.getType()" if is_a(record, "TypeConstraint") else subject)
        self._builder.constrain(_name(record), code, things)

    def _count(self, dag: Dag) -> int:
        record = self._operator(dag)
        if is_a(record, "Op") and not re.search(r"__\d+$", dag.get("name") or ""):
            return len(record["results"].get("args", ()))
        return 1

    def _create(self, dag: Dag, name: str | None, replaced: Sequence[str] = ()) -> list[Thing]:
        record, name = self._operator(dag), dag.get("name") or name
        given = [each for each in dag.get("args", ()) if not self._is(each[0], "location")]
        if name and re.sub(r"__\d+$", "", name) in self._symbols:
            raise InputError(f"${name} is bound twice")
        if record["!name"] == "replaceWithValue" and len(given) == 1:
            return [self._argument(*given[0])]
        if is_a(record, "NativeCodeCall"):
            code = cpp.normal(record["expression"])
            if record["numReturns"] != 1 or "$_self" in code:
                not_understood(_name(record), code)
            made = self._builder.call(_name(record), code, [self._argument(*each) for each in given])
            return self._bind(name, [made])
        if not is_a(record, "Op"):
            refuse(f"{dag['printable']} is not understood in a result pattern", record["!name"])
        op = self._records.op(record)
        types = (
            [self._type(*each) for each in given.pop()[0].get("args", ())]
            if given and self._is(given[-1][0], "returnType")
            else []
        )
        arguments = {
            slot: self._argument(argument, symbol, slot) for slot, argument, symbol in self._arguments(op, given)
        }
        operands = [arguments.pop(slot) for slot in op.operands]
        is_partial = re.search(r"__\d+$", name or "")
        return self._bind(
            name, self._builder.create(op, operands, arguments, types, [] if is_partial else replaced).results
        )

    def _argument(self, argument: Any, symbol: str | None, slot: Slot | None = None) -> Thing:
        if argument is None:
            return self._one(symbol)
        if _is_dag(argument):
            code = cpp.normal(self._operator(argument).get("expression", ""))
            if slot and slot.enum and (named := named_case(slot.enum, code)):
                return self._bind(argument.get("name") or symbol, [named])[0]
            made = self._create(argument, symbol)
            return made[0] if len(made) == 1 else refuse("an op with several results is an argument", "several results")
        record = self._records[argument]
        if is_a(record, "ConstantAttr", "EnumCase"):
            return self._constant(record, slot)
        if is_a(record, "NativeCodeCall"):  # `Call:$x` applies it to `$_self`
            code = cpp.normal(record["expression"]).replace("$_self", "$0")
            return self._builder.call(_name(record), code, [self._one(symbol)] if symbol else [])
        return self._one(symbol)

    def _type(self, argument: Any, symbol: str | None) -> str:
        thing = (
            self._builder.call(None, cpp.normal(argument), [])
            if isinstance(argument, str)
            else self._argument(argument, symbol)
        )
        return thing.type or thing.text
