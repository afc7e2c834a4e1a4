"""Ops, attributes and constraints as TableGen defines them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verifier.errors import Unsupported
from verifier.rules.patterns import cpp, tools

Record = dict[str, Any]
SAME_ELEMENTS = "SameOperandsAndResultElementType"


@dataclass(frozen=True, eq=False)
class Enum:
    name: str
    cases: dict[str, int]  # by their spelling in MLIR
    symbols: dict[str, int]  # by their spelling in C++
    are_flags: bool
    spelling: str  # of the attribute, with `{}` for the case
    is_numeric: bool  # the attribute holds the number of its case

    @property
    def flags(self) -> list[str]:
        return [name for name, value in self.cases.items() if value.bit_count() == 1]


@dataclass(frozen=True, eq=False)
class Slot:
    """An operand, an attribute or a result of an op."""

    name: str
    kind: str  # "operand", "result", "enum", "unit" or, for any other, "attribute"
    predicate: str
    enum: Enum | None = None
    is_optional: bool = False
    has_default: bool = False


@dataclass(frozen=True, eq=False)
class OpDefinition:
    name: str
    arguments: list[Slot]
    results: list[Slot]
    same_types: list[list[str]]  # groups of operands and results
    traits: frozenset[str]

    @property
    def operands(self) -> list[Slot]:
        return [each for each in self.arguments if each.kind == "operand"]

    @property
    def is_constant(self) -> bool:
        return self.name in ("arith.constant", "index.constant")


class Records:
    """The output of `llvm-tblgen --dump-json`."""

    def __init__(self, records: Record) -> None:
        self._records = records

    @staticmethod
    def read(file: str, folders: Sequence[str], text: str | None = None) -> Records:
        return Records(json.loads(tools.run("llvm-tblgen", "--dump-json", file, folders, text)))

    def __getitem__(self, reference: Any) -> Record:
        """The record that a field or an argument of a dag refers to."""
        if not isinstance(reference, dict) or reference.get("kind") != "def":
            shown = reference.get("printable") if isinstance(reference, dict) else reference
            raise Unsupported(f"`{shown}` is not understood here", subject="TableGen value")
        record: Record = self._records[reference["def"]]
        return record

    def instances(self, kind: str) -> list[Record]:
        return [self._records[name] for name in self._records["!instanceof"].get(kind, ())]

    def predicate(self, constraint: Record) -> str:
        """Its C++, put together as `mlir-tblgen` does."""
        return cpp.normal(self._code(self[constraint["predicate"]])) if constraint.get("predicate") else "true"

    def _code(self, predicate: Record) -> str:
        if is_a(predicate, "CPred"):
            return str(predicate["predExpr"])
        kind, parts = self[predicate["kind"]]["!name"], [self._code(self[each]) for each in predicate["children"]]
        if kind in ("PredCombinerAnd", "PredCombinerOr"):
            sign, neutral = ("&&", "true") if kind == "PredCombinerAnd" else ("||", "false")
            return f"({sign.join(f'({part})' for part in parts) or neutral})"
        if kind == "PredCombinerNot":
            return f"(!({parts[0]}))"
        if kind == "PredCombinerSubstLeaves":
            return parts[0].replace(predicate["pattern"], predicate["replacement"])
        return f"{predicate['prefix']}{parts[0]}{predicate['suffix']}"

    @cached_property
    def ops(self) -> dict[str, Record]:
        return {self._op_name(record): record for record in self.instances("Op")}

    def _op_name(self, record: Record) -> str:
        return f"{self[record['opDialect']]['name']}.{record['opName']}"

    def op(self, record: Record) -> OpDefinition:
        name = self._op_name(record)
        if record["regions"].get("args") or record["successors"].get("args"):
            raise Unsupported(f"{name} has regions or successors, which a pattern cannot describe", subject=name)
        arguments = [self._slot(name, each[0], each[1], "operand") for each in record["arguments"].get("args", ())]
        results = [
            self._slot(name, each[0], each[1], "result", at)
            for at, each in enumerate(record["results"].get("args", ()))
        ]
        traits = [self[each] for each in record["traits"]]
        for trait in traits:
            traits += [self[each] for each in trait["traits"]] if is_a(trait, "TraitList") else []
        names = frozenset(each["!name"] for each in traits)
        operands = [each.name for each in arguments if each.kind == "operand"]
        same = [each["values"] for each in traits if is_a(each, "AllTypesMatch")]
        same += [operands] * ("SameTypeOperands" in names)
        is_uniform = "SameOperandsAndResultType" in names or {"SameOperandsAndResultShape", SAME_ELEMENTS} <= names
        same += [operands + [each.name for each in results]] * is_uniform
        return OpDefinition(name, arguments, results, same, names)

    def _slot(self, op: str, reference: Any, name: str | None, kind: str, position: int = 0) -> Slot:
        record, name = self[reference], name or f"#{position}"
        if is_a(record, "OpVariable"):
            record = self[record["constraint"]]
        if is_a(record, "Variadic", "Optional") or not is_a(record, "TypeConstraint", "Attr"):
            raise Unsupported(f"`{name}` of {op} is variadic, optional or a property", subject=op)
        if is_a(record, "TypeConstraint"):
            return Slot(name, kind, self.predicate(record))
        base = record
        while base.get("baseAttr"):
            base = self[base["baseAttr"]]
        enum = self.enum(base)
        kind = "enum" if enum else "unit" if base["!name"] == "UnitAttr" else "attribute"
        return Slot(
            name, kind, self.predicate(base), enum, bool(record["isOptional"]), bool(record.get("defaultValue"))
        )

    def enum(self, attribute: Record) -> Enum | None:
        if is_a(attribute, "EnumAttr"):
            info, dialect = self[attribute["enum"]], self[attribute["dialect"]]["name"]
            spelling = {
                "`<`$value`>`": f"#{dialect}.{attribute['mnemonic']}<{{}}>",
                "$value": f"#{dialect}<{attribute['mnemonic']} {{}}>",
            }.get("".join(str(attribute["assemblyFormat"]).split()))
        elif is_a(attribute, "IntEnumAttr"):
            info, spelling = attribute, f"{{}} : i{attribute['bitwidth']}"
        else:
            return None
        if spelling is None:
            return None
        cases = [self[each] for each in info["enumerants"]]
        by_text, by_symbol = ({each[field]: each["value"] for each in cases} for field in ("str", "symbol"))
        return Enum(info["className"], by_text, by_symbol, is_a(info, "BitEnumBase"), spelling, info is attribute)


def is_a(record: Record, *classes: str) -> bool:
    return any(each in record["!superclasses"] for each in classes)
