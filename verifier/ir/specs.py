"""What the parser and the IR verifier know of an op. `parsing/formats.py` describes `syntax`, `type_check.py` `types`.

OpSpec("arith.addi", operands="lhs, rhs", results="result", types=same_integers,
       defaults={"overflowFlags": "#arith.overflow<none>"},
       syntax="$lhs, $rhs (overflow angled($overflowFlags, #arith.overflow))? attr-dict : type($result)")

OpSpec("cf.cond_br", operands="condition, trueOperands*, falseOperands*", results="", terminator=True,
       successors="trueDest(trueOperands), falseDest(falseOperands)",
       syntax="$condition, $trueDest, $falseDest attr-dict")
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from verifier.ir.attributes import Attribute, DialectAttr, IntegerAttr, UnitAttr
from verifier.ir.operations import SEGMENT_SIZES, Group, Operation
from verifier.ir.parsing.literals import parse_attribute
from verifier.ir.types import Type

if TYPE_CHECKING:
    from verifier.ir.parsing.op_parser import OpParser
    from verifier.ir.type_check import TypeCheck

T = TypeVar("T")
SyntaxFunction = Callable[["OpParser"], object]
Syntax = str | SyntaxFunction | tuple[str | SyntaxFunction, ...]
TypeRule = Callable[["TypeCheck", Operation], object]
Inference = Type | str | Callable[[Operation], Type | Sequence[Type]]
Specs = Callable[[str], "OpSpec | None"]


@dataclass(frozen=True, eq=False)
class OpSpec:
    """The definition of an op's structure and syntax, as ODS gives it to MLIR.

    Operands, results, regions and successors are lists of names, with `?` for optional and `*` for variadic.
    """

    name: str
    operands: str = ""
    results: str | int = "result"
    # Inherent attributes. Those that a format string or `defaults` names need not be repeated here.
    attributes: str = ""
    # Inherent unit attributes, which mean something by being there. `unit($name)` in a format says the same.
    units: str = ""
    # Inherent attributes that only the op's syntax or `<{...}>` gives. In an attribute dictionary, MLIR 22 takes them
    # as discardable, because they are native properties or newer than it.
    properties: str = ""
    regions: str | int = ""
    # `dest(group)` passes that operand group to the block's arguments, which the verifier checks.
    successors: str | int = ""
    syntax: Syntax | None = None  # None: generic form only
    types: TypeRule | None = None
    # Filled in where either form leaves them out. One whose default is `#name<none>` is a set of flags, kept sorted.
    defaults: Mapping[str, str | Attribute] = field(default_factory=dict)
    # The types of results that custom form does not spell: a type, the name of an operand group or of a typed
    # attribute, or a function of the op (whose operands, attributes and regions are in place).
    infer: Inference | None = None
    # Rewrites an op of either form where two spellings mean the same. It runs before verification, and must not raise.
    normalise: Callable[[Operation], None] | None = None
    # Of a function or a global: all its attributes in the terms of `func.func` or `memref.global`. It must not raise.
    interface: Callable[[Operation], dict[str, Attribute]] | None = None
    terminator: bool = False
    implicit_terminator: str | None = None  # the op that custom form may leave out at the end of a region
    no_terminator: bool = False  # its blocks end without one
    isolated: bool = False  # its regions use no value from outside
    segmented: bool = False  # has operandSegmentSizes although at most one operand group varies

    @cached_property
    def operand_groups(self) -> tuple[Group, ...]:
        return _groups(self.operands, "operand")

    @cached_property
    def result_groups(self) -> tuple[Group, ...]:
        return _groups(self.results, "result")

    @cached_property
    def region_groups(self) -> tuple[Group, ...]:
        return _groups(self.regions, "region")

    @cached_property
    def successor_groups(self) -> tuple[Group, ...]:
        return _groups(self.successors, "successor")

    @cached_property
    def successor_operands(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)\((\w+)\)", str(self.successors)))

    @cached_property
    def has_segments(self) -> bool:
        return self.segmented or sum(bool(group.arity) for group in self.operand_groups) > 1

    @cached_property
    def syntax_parts(self) -> tuple[str | SyntaxFunction, ...]:
        if self.syntax is None:
            return ()
        return self.syntax if isinstance(self.syntax, tuple) else (self.syntax,)

    @cached_property
    def attribute_names(self) -> frozenset[str]:
        """Every inherent attribute that the spec knows."""
        names = {name for part in self.syntax_parts if isinstance(part, str) for name in re.findall(r"\$(\w+)", part)}
        groups = self.operand_groups + self.result_groups + self.region_groups + self.successor_groups
        names -= {group.name for group in groups}
        names.update(re.findall(r"[\w.]+", f"{self.attributes} {self.units}"), self.defaults)
        names.update([SEGMENT_SIZES] * self.has_segments)
        return frozenset(names)

    @cached_property
    def dictionary_names(self) -> frozenset[str]:
        """The inherent attributes that an attribute dictionary may give."""
        return self.attribute_names - set(re.findall(r"\w+", self.properties))

    @cached_property
    def default_attributes(self) -> dict[str, Attribute]:
        return {
            name: parse_attribute(value) if isinstance(value, str) else value for name, value in self.defaults.items()
        }

    @cached_property
    def attribute_kinds(self) -> dict[str, str]:
        """The `kind_of` each attribute whose default or format directive tells it."""
        kinds = dict.fromkeys(re.findall(r"\w+", self.units), "unit")
        formats = " ".join(part for part in self.syntax_parts if isinstance(part, str))
        for directive, name, dialect_name in re.findall(r"(unit|angled|keyword)\(\$(\w+)(?:, *(#[\w.]+))?", formats):
            kinds[name] = dialect_name or directive
        for name, default in self.default_attributes.items():
            if kinds.setdefault(name, kind_of(default)) != kind_of(default):
                del kinds[name]  # a boolean property, which is `false` or unit
        return kinds

    @cached_property
    def _fixed_operands(self) -> int | None:
        """How many groups of one operand there are, if at most a `*` group follows them."""
        arities = "".join(group.arity or "1" for group in self.operand_groups)
        return arities.count("1") if re.fullmatch(r"1*\*?", arities) and not self.segmented else None

    def grouped(self, op: Operation, items: list[T]) -> Sequence[T | list[T] | None]:
        """Splits one item for each operand by group: the item, a list for `*`, and the item or None for `?`."""
        fixed, groups = self._fixed_operands, self.operand_groups
        if fixed == len(groups) == len(items):
            return items
        if fixed == len(groups) - 1 and fixed <= len(items):
            return [*items[:fixed], items[fixed:]]
        remaining = iter(items)
        parts = [[next(remaining) for _ in operands] for operands in op.split_operands(groups).values()]
        return [
            part if group.arity == "*" else next(iter(part), None) for group, part in zip(groups, parts, strict=True)
        ]


def kind_of(attribute: Attribute) -> str:
    """What an op's definition fixes of an attribute: `unit`, `#arith.overflow`, an integer's type, or its class."""
    if isinstance(attribute, DialectAttr):
        return f"#{attribute.name}"
    if isinstance(attribute, IntegerAttr):
        return str(attribute.type)
    return "unit" if isinstance(attribute, UnitAttr) else type(attribute).__name__


def _groups(names: str | int, stem: str) -> tuple[Group, ...]:
    if isinstance(names, int):
        return tuple(Group(stem if names == 1 else f"{stem}{at}", "") for at in range(names))
    return tuple(Group(name, arity) for name, arity in re.findall(r"(\w+)(?:\(\w+\))?([?*]?)", names))
