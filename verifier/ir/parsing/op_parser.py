"""Custom syntax that is written as a function. Its `OpParser` stands just after the op's name.

    def for_syntax(p: OpParser) -> None:   # operands="lower, upper, step, inits*", implicit_terminator="scf.yield"
        induction = p.argument()
        p.expect("=")
        bounds = [p.operand("lower")]
        p.expect("to")
        bounds.append(p.operand("upper"))
        p.expect("step")
        bounds.append(p.operand("step"))
        carried, inits = p.assignments("inits") if p.accept("iter_args") else ([], [])
        types = p.arrow_types()
        induction.type = p.type() if p.accept(":") else INDEX
        p.typed(bounds, induction.type)
        p.typed(inits, types)
        p.results(types)
        p.region([induction, *p.declare(carried, types)])
        p.attr_dict()

Besides the methods here, it has those of `Cursor` (peek, at, accept, expect, keyword, integer, string, symbol,
separated, delimited, error) and `LiteralReader` (type, type_of, types, result_types, arrow_types, function_type,
attribute, elements, symbol_ref, dictionary, angled). Brackets are ordinary tokens. Inherent attributes go straight into
`p.op.attributes`. Operands are put in the spec's order afterwards, and operandSegmentSizes, defaults, inferred result
types, implicit terminators and regions left out at the end (which are empty) are filled in.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from verifier.ir.affine import AffineDim, AffineExpr, AffineMap, AffineSymbol
from verifier.ir.attributes import DYNAMIC, I32, Attribute, DenseArray, DialectAttr, IntegerAttr, UnitAttr
from verifier.ir.operations import SEGMENT_SIZES, Block, Operation, Region, SSAValue
from verifier.ir.parsing.affine import ExpressionReader
from verifier.ir.parsing.literals import LiteralReader
from verifier.ir.parsing.scopes import UNKNOWN_TYPE, Scopes
from verifier.ir.releases import CLAUSES, NEUTRAL
from verifier.ir.specs import OpSpec, Specs
from verifier.ir.types import INDEX, Type


@dataclass(slots=True)
class Draft:
    """An op that is being parsed, with the operands and result types read so far."""

    op: Operation
    spec: OpSpec | None
    operands: dict[str, list[SSAValue]] = field(default_factory=dict)
    result_types: dict[str | None, list[Type]] = field(default_factory=dict)


class OpParser(LiteralReader, ABC):
    """The parser that an op's custom syntax is written against, like MLIR's `OpAsmParser`."""

    draft: Draft
    _scopes: Scopes
    _specs: Specs

    @property
    def op(self) -> Operation:
        return self.draft.op

    def at_operand(self, ahead: int = 0) -> bool:
        return self.peek(ahead)[0] == "%" and self.peek(ahead + 1) != "="

    def operand(self, group: str | None = None) -> SSAValue:
        """`%x`, added to `group` if one is named. Trust only spelled types: `%x` may be defined further down."""
        if self.peek()[0] != "%":
            raise self.expected("a value such as %x")
        value = self._scopes.use(self.take(), self.position - 1)
        self.add(group, [value])
        return value

    def operands(self, group: str | None = None, brackets: str | None = None) -> list[SSAValue]:
        """`%a, %b`, perhaps none; inside `brackets` if that is "(" or "["."""
        if brackets:
            return self.delimited(brackets[0], lambda: self.operand(group))
        values = [self.operand(group)] if self.at_operand() else []
        while values and self.at(",") and self.at_operand(1):
            self.take()
            values.append(self.operand(group))
        return values

    def typed_operands(self, group: str | None = None) -> list[SSAValue]:
        """`%a, %b : i32, f32`, or nothing."""
        values = self.operands(group)
        if values:
            self.expect(":")
            self.typed(values, self.types())
        return values

    def add(self, group: str | None, values: Iterable[SSAValue]) -> None:
        """Appends operands to one of the spec's groups."""
        if group is not None:
            self.draft.operands.setdefault(group, []).extend(values)

    def typed(self, values: SSAValue | Sequence[SSAValue], types: Type | Sequence[Type]) -> None:
        """Notes the types that the text gives to operands (or one for all). A wrong one fails verification."""
        for value, type in self._paired([values] if isinstance(values, SSAValue) else values, types):
            if self._scopes.is_awaited(value):
                value.type = type
            elif value.type is type or value.type == type:
                continue
            self.op.mistyped += ((value, type),)

    def spelled_type(self, value: SSAValue) -> Type:
        """The type that this op's text gave to the operand, or else its own."""
        return dict(self.op.mistyped).get(value, value.type)

    def results(self, types: Type | Iterable[Type], group: str | None = None) -> None:
        """Appends results of these types."""
        self.draft.result_types.setdefault(group, []).extend([types] if isinstance(types, Type) else types)

    def mixed(self, group: str | None, attribute: str | None, brackets: str = "[") -> tuple[int, ...]:
        """`[%a, 4]`: the values join `group`, and `attribute` becomes `array<i64: DYNAMIC, 4>`."""

        def read_entry() -> int:
            if self.peek()[0] == "%":
                self.operand(group)
                return DYNAMIC
            start, value = self.position, self.integer()
            if not DYNAMIC <= value < -DYNAMIC:
                raise self.error("this constant is out of range for i64", start)
            return value

        entries = tuple(self.delimited(brackets[0], read_entry))
        if attribute:
            self.op.attributes[attribute] = DenseArray(entries)
        return entries

    def affine_indices(self, group: str | None = None, brackets: str | None = "[") -> tuple[AffineMap, list[SSAValue]]:
        """`[%i + symbol(%n), 0]` as a map and its operands, dimensions first. Without brackets, one expression."""
        dims: list[SSAValue] = []
        symbols: list[SSAValue] = []
        variables: dict[SSAValue, AffineExpr] = {}

        def read_variable() -> AffineExpr:
            is_symbol = self.accept("symbol")
            if is_symbol:
                self.expect("(")
            value = self.operand()
            if is_symbol:
                self.expect(")")
            if value not in variables:
                variables[value] = AffineSymbol(len(symbols)) if is_symbol else AffineDim(len(dims))
                (symbols if is_symbol else dims).append(value)
            return variables[value]

        read = ExpressionReader(self, read_variable).expression
        results = self.delimited(brackets[0], read) if brackets else [read()]
        self.typed(dims + symbols, INDEX)
        self.add(group, dims + symbols)
        return AffineMap(len(dims), len(symbols), tuple(results)), dims + symbols

    def dims_and_symbols(self, group: str | None = None) -> tuple[list[SSAValue], list[SSAValue]]:
        """`(%i, %j)[%n]`, where the second list may be left out."""
        return self.operands(group, "("), self.operands(group, "[") if self.at("[") else []

    def attr_dict(self, keyword: bool = False) -> None:
        """An optional `{...}`, or with `keyword` an optional `attributes {...}`."""
        self._properties()
        if self.accept("attributes") if keyword else self.at("{"):
            start = self.position
            self.add_attributes(self.dictionary(), start)

    def _properties(self) -> None:
        """What MLIR 24 spells before the dictionary: `<a = 1, b>`, and the clauses `a = 1` and `a(1)`."""
        spec = self.draft.spec
        if spec is None or not (self.at("<") or self.peek() in CLAUSES):
            return
        known = spec.attribute_names.union(NEUTRAL.get(spec.name, ()))
        is_listed = self.peek(1) in known and self.accept("<")
        names = known if is_listed else known & CLAUSES
        while self.peek() in names and (is_listed or self.peek(1) in ("=", "(")):
            start, name = self.position, self.take()
            if name in self.op.attributes:
                raise self.error(f"the attribute '{name}' is given twice", start)
            in_parentheses = self.accept("(")
            value: Attribute = UnitAttr()
            if in_parentheses or self.accept("="):
                is_bare = self.peek()[0].isdigit() and not is_listed  # a colon behind it starts the op's types
                value = IntegerAttr(self.integer()) if is_bare else self.attribute()
            self.op.attributes[name] = value
            if in_parentheses:
                self.expect(")")
            if self.at(",") and self.peek(1) in names:
                self.take()
        if is_listed:
            self.expect(">")

    def add_attributes(self, entries: Mapping[str, Attribute], start: int) -> None:
        """Sorts the entries of a dictionary, read at `start`, into inherent and discardable ones."""
        op = self.op
        spec = self.draft.spec
        for name, value in entries.items():
            if op.attributes.get(name, value) != value:
                raise self.error(f"the attribute '{name}' is given twice", start)
            if spec and name in spec.dictionary_names:
                op.attributes[name] = value
            elif "." in name or name.startswith("_") or (spec and name in spec.attribute_names):
                op.discardable[name] = value
            else:
                op.attributes[name] = value
                op.undeclared += (name,)

    def successor(self, group: str | None = None) -> Block:
        """`^bb1`, added to the op. With a `group`, also its optional `(%a, %b : i32, f32)`."""
        if self.peek()[0] != "^":
            raise self.expected("a block such as ^bb1")
        block = self._scopes.use_block(self.take(), self.position - 1)
        self.op.successors.append(block)
        if group and self.accept("("):
            self.typed_operands(group)
            self.expect(")")
        return block

    def argument(self, type: Type = UNKNOWN_TYPE) -> SSAValue:
        """`%i`, a new value to pass to `region`. Its type may be set later."""
        if self.peek()[0] != "%" or "#" in self.peek():
            raise self.expected("a name such as %x")
        value = SSAValue(self.take(), type)
        self.trailing_location()
        return value

    def typed_argument(self) -> SSAValue:
        """`%i: index`."""
        value = self.argument()
        self.expect(":")
        value.type = self.type()
        self.trailing_location()
        return value

    def assignments(self, group: str | None = None) -> tuple[list[SSAValue], list[SSAValue]]:
        """`(%a = %x, %b = %y)`: the new arguments, still without types, and the operands."""

        def read_pair() -> tuple[SSAValue, SSAValue]:
            argument = self.argument()
            self.expect("=")
            return argument, self.operand(group)

        pairs = self.delimited("(", read_pair)
        return [argument for argument, _ in pairs], [value for _, value in pairs]

    def declare(self, arguments: Sequence[SSAValue], types: Type | Sequence[Type]) -> Sequence[SSAValue]:
        """Gives new arguments their types (or one for all), and returns them."""
        for argument, type in self._paired(arguments, types):
            argument.type = type
        return arguments

    @abstractmethod
    def region(self, arguments: Sequence[SSAValue] = ()) -> Region:
        """`{ ... }`, added to the op, with at least one block. Without `arguments`, a label may declare them."""

    def build(
        self,
        name: str,
        operands: Sequence[SSAValue] = (),
        types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """An op that the text implies, with its default attributes. Put it in a `Block` of your own."""
        results = [SSAValue("%implicit", type) for type in types]
        op = Operation(name, self.op.location, list(operands), results, dict(attributes or {}), regions=list(regions))
        if spec := self._specs(name):
            apply_spec(op, spec)
        return op

    def _paired(self, values: Sequence[SSAValue], types: Type | Sequence[Type]) -> Iterable[tuple[SSAValue, Type]]:
        if isinstance(types, Type):
            return [(value, types) for value in values]
        if len(values) != len(types):
            raise self.error(f"'{self.op.name}' gives {len(types)} types for {len(values)} values", self.position - 1)
        return zip(values, types, strict=True)


def apply_spec(op: Operation, spec: OpSpec) -> None:
    """Fills in an op's default attributes and normalises it, so that custom and generic form give the same op."""
    op.layout, op.respelling = spec.operand_groups, spec.interface
    for name, default in spec.default_attributes.items():
        value = op.attributes.setdefault(name, default)
        is_flag_set = isinstance(default, DialectAttr) and default.body == "none"
        if is_flag_set and value is not default and isinstance(value, DialectAttr):
            op.attributes[name] = DialectAttr(value.name, ", ".join(sorted(op.flags(name))) or "none")
    if spec.normalise:
        spec.normalise(op)


def assemble_operands(draft: Draft, spec: OpSpec) -> None:
    """Puts the operands in the order of the spec's groups, and sets `operandSegmentSizes`."""
    groups = [draft.operands.get(name, []) for name, _ in spec.operand_groups]
    if unknown := draft.operands.keys() - {name for name, _ in spec.operand_groups}:
        raise ValueError(f"the spec has no operand group '{unknown.pop()}'")
    draft.op.operands += [value for group in groups for value in group]
    if spec.has_segments and (draft.operands or SEGMENT_SIZES not in draft.op.attributes):
        draft.op.attributes[SEGMENT_SIZES] = DenseArray(tuple(map(len, groups)), I32)
