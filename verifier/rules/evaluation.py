"""Evaluates expressions, and fills the splices of MLIR text, for one choice of parameters."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from verifier.errors import LocatedError
from verifier.ir import FloatType, FunctionType, IntegerType, ShapedType, Type, element_of, floats, parse_type
from verifier.rules import arithmetic, limits
from verifier.rules.arithmetic import Truth
from verifier.rules.operators import (
    ARITIES,
    Arguments,
    Operators,
    both,
    either,
    items,
    key,
    negated,
    whole,
)
from verifier.rules.symbolic import marker
from verifier.rules.syntax import Native, Node, RuleFile
from verifier.rules.values import UNNAMED, AnyConstant, Datum, Members, Misuse, Text, describe, extents_of, item_count
from verifier.terms import BOOL, Term, ite, lift

Locals = Mapping[str, Datum]

_CONSTANTS = {"True": True, "False": False, "integer": Members(map(IntegerType, range(1, 65)))}
_TYPE_WORD = re.compile(r"index|[su]?i\d+|[bt]?f\d+\w*")
_PENDING = object()
COMPUTED = "!_computed"  # starts the aliases of types with computed extents


@dataclass
class Definitions:
    """What all instances of a variant share, with the count of the steps that they have taken."""

    file: RuleFile
    index_width: int
    lets: Mapping[str, Node] = field(default_factory=dict)
    lines: Sequence[Node] = ()
    variant: str = ""
    steps: int = 0
    depth: int = 0


class Scope:
    def __init__(
        self, definitions: Definitions, chosen: Mapping[str, Datum], arguments: Arguments | None = None
    ) -> None:
        self._definitions, self._file, self.chosen = definitions, definitions.file, chosen
        self._operators = Operators(definitions.index_width, self._as_type, arguments)
        self._plain = self if arguments is None else Scope(definitions, chosen)  # text never depends on an argument
        self._known: dict[str, Datum] = {}
        self.spliced: dict[str, Term] = {}  # the terms in its texts, by their markers
        self.computed: dict[str, Type] = {}  # the types in its texts that have symbolic extents and no parameter

    def value(self, node: Node, local: Locals | None = None) -> Datum:
        definitions = self._definitions
        definitions.depth += 1
        try:
            self._spend(1)
            if definitions.depth > limits.MAX_EVALUATION_DEPTH:
                raise Misuse(f"names and expressions nest deeper than the limit of {limits.MAX_EVALUATION_DEPTH}")
            value = getattr(self, f"_{node.kind}")(node, local or {})
            if isinstance(value, tuple | dict):
                self._spend(count := item_count(value))
                if count > limits.MAX_ITEMS:
                    raise Misuse(f"this value is over the limit of {limits.MAX_ITEMS} items")
            return value
        except (Misuse, OverflowError) as error:
            raise self._file.error(str(error), node.start) from None
        finally:
            definitions.depth -= 1

    def condition(self, node: Node, local: Locals | None = None) -> Truth:
        value = self.value(node, local)
        try:
            return self._operators.truth(value)
        except Misuse as error:
            raise self._file.error(str(error), node.start) from None

    def text(self, node: Node) -> Text:
        text: Text = self.value(node)
        return text

    def type(self, value: Datum, node: Node) -> Type:
        try:
            return self._as_type(value)
        except Misuse as error:
            raise self._file.error(str(error), node.start) from None

    def _spend(self, steps: int) -> None:
        self._definitions.steps += steps
        if self._definitions.steps > limits.MAX_STEPS:
            raise Misuse(f"expanding the rule takes more than the limit of {limits.MAX_STEPS} steps")

    def _values(self, node: Node, local: Locals) -> list[Datum]:
        return [self.value(child, local) for child in node.children]

    def _number(self, node: Node, local: Locals) -> Datum:
        return node.data

    def _piece(self, node: Node, local: Locals) -> Text:
        return Text.at(node.data, node.start, verbatim=True)

    def _parenthesised(self, node: Node, local: Locals) -> Datum:
        return self.value(node.children[0], local)

    def _name(self, node: Node, local: Locals) -> Datum:
        name, lets = node.data, self._definitions.lets
        for table in (local, self.chosen):
            if name in table:
                value = table[name]
                return value.term(name) if isinstance(value, AnyConstant) and table is self.chosen else value
        if name in lets:
            return self._once(name, lets[name])
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if _TYPE_WORD.fullmatch(name):
            return self._as_type(name)
        hint = suggestion(name, [*local, *self.chosen, *lets, *_CONSTANTS])
        if self._file.text[node.start] != "$":
            raise Misuse(f"{name} is not defined{hint}")
        owner = f"the variant {self._definitions.variant}" if self._definitions.variant else "the rule"
        raise Misuse(f"the hole ${name} is not filled: {owner} has no `let {name}`{hint}")

    def _once(self, name: str, definition: Node) -> Datum:
        if name not in self._known:
            self._known[name] = _PENDING
            self._known[name] = self.value(definition)
        if self._known[name] is _PENDING:
            raise Misuse(f"{name} is defined in terms of itself")
        return self._known[name]

    def _type(self, node: Node, local: Locals) -> Type:
        return self._alias(node.data) or self._as_type(node.data)

    def _alias(self, name: str) -> Type | None:
        type: Type | None = self.chosen.get(name) or self._plain.computed.get(name)
        if type:
            return type
        line = next((line for line in self._definitions.lines if line.data == name), None)
        if line is None:
            return None
        text = self._plain._once(name, line)
        self._plain._known[name] = _PENDING
        type = self._as_type(text.partition("=")[2])
        self._plain._known[name] = text
        return type

    def _as_type(self, value: Datum) -> Type:
        if isinstance(value, Type):
            return value
        if not isinstance(value, str):
            raise Misuse(f"expected a type, found {describe(value)}")
        self._spend(100)
        if "\0" in value:
            raise Misuse("a symbolic size cannot stand in the text of a type; use with_shape(!T, sizes)")
        aliases = {name: self._alias(name) for name in re.findall(r"![\w.]+", value)}
        try:
            return parse_type(value, {name: type for name, type in aliases.items() if type})
        except LocatedError as error:
            raise Misuse(f"cannot read `{value.strip()}` as a type: {error.message}") from None

    def _list(self, node: Node, local: Locals) -> tuple[Datum, ...]:
        return tuple(self._values(node, local))

    def _table(self, node: Node, local: Locals) -> dict[Datum, Datum]:
        values = self._values(node, local)
        table = dict(zip(map(key, values[::2]), values[1::2], strict=True))
        if 2 * len(table) < len(values):
            raise Misuse("this table has one key twice")
        return table

    def _members(self, node: Node, local: Locals) -> tuple[Datum, ...]:
        values = self._values(node, local)
        if len(values) == 1 and isinstance(values[0], tuple | dict):
            return items(values[0])
        return tuple(each for value in values for each in (value if isinstance(value, Members) else [value]))

    def _function(self, node: Node, local: Locals) -> tuple[FunctionType]:
        """The set's one member is the signature; the function itself stays symbolic."""
        types = tuple(map(self._as_type, self._values(node, local)))
        return (FunctionType(types[: node.data], types[node.data :]),)

    def _comprehension(self, node: Node, local: Locals) -> tuple[Datum, ...]:
        item, source, *filters = node.children
        made = []
        for each in items(self.value(source, local)):
            inner = {**local, node.data: each}
            kept = both([self.condition(test, inner) for test in filters])
            if isinstance(kept, Term):
                raise Misuse("the length of a list cannot depend on a symbolic value")
            if kept:
                made.append(self.value(item, inner))
        return tuple(made)

    def _index(self, node: Node, local: Locals) -> Datum:
        return self._operators.index(*self._values(node, local))

    def _slice(self, node: Node, local: Locals) -> tuple[Datum, ...]:
        holder, *bounds = self._values(node, local)
        start, stop = (whole(bounds.pop(0)) if given else None for given in node.data)
        return items(holder)[start:stop]

    def _call(self, node: Node, local: Locals) -> Datum:
        if node.data not in ARITIES:
            raise Misuse(f"there is no function {node.data}; there are {', '.join(ARITIES)}")
        values = self._values(node, local)
        if node.data == "literal" and len(values) == 2:
            return self._literal(values[0], values[1], node.start)
        return self._operators.call(node.data, values)

    def _literal(self, value: Datum, type: Datum, offset: int) -> Text:
        """A number as `arith.constant` takes it for a type."""
        number, element = self._operators.number(value), element_of(self._as_type(type))
        if not isinstance(number, Term):
            number = (
                float(number) if isinstance(element, FloatType) else self._operators.call("wrap", [number, element])
            )
        text = self._plain._spelt(number, offset)
        if isinstance(self._as_type(type), ShapedType):
            return self._joined([Text.at("dense<", offset), text, Text.at(">", offset)])
        return text

    def _arithmetic(self, node: Node, local: Locals) -> Datum:
        return self._operators.arithmetic(node.data, *self._values(node, local))

    def _minus(self, node: Node, local: Locals) -> Datum:
        return arithmetic.negative(self._operators.number(self.value(node.children[0], local)))

    def _complement(self, node: Node, local: Locals) -> Datum:
        return -1 - arithmetic.integral(self._operators.number(self.value(node.children[0], local)))

    def _comparison(self, node: Node, local: Locals) -> Truth:
        values = self._values(node, local)
        return both(list(map(self._operators.compare, node.data, values, values[1:])))

    def _negation(self, node: Node, local: Locals) -> Truth:
        return negated(self.condition(node.children[0], local))

    # A term never cuts these short, even a constant one: a replay must mention the same arguments as a proof.
    def _conjunction(self, node: Node, local: Locals) -> Truth:
        first = self.condition(node.children[0], local)
        return first is not False and both([first, self.condition(node.children[1], local)])

    def _disjunction(self, node: Node, local: Locals) -> Truth:
        first = self.condition(node.children[0], local)
        return first is True or either([first, self.condition(node.children[1], local)])

    def _conditional(self, node: Node, local: Locals) -> Datum:
        then, test, otherwise = node.children
        holds = self.condition(test, local)
        if not isinstance(holds, Term):
            return self.value(then if holds else otherwise, local)
        arms = [self.value(then, local), self.value(otherwise, local)]
        if all(isinstance(arm, bool) or (isinstance(arm, Term) and arm.sort is BOOL) for arm in arms):
            return ite(holds, *map(lift, arms))
        if any(isinstance(arm, Type | tuple | dict) or (isinstance(arm, str) and self._plain is self) for arm in arms):
            raise Misuse("this choice depends on a symbolic value; choose by a parameter, and tie that with `when`")
        return arithmetic.choose(holds, *map(self._operators.number, arms))

    def _repetition(self, node: Node, local: Locals) -> Text:
        body, source = node.children
        are_lines = self._file.text[body.start + 1 : body.end].lstrip(" \t\r").startswith("\n")
        copies = tuple(self.value(body, {**local, node.data: each}) for each in items(self.value(source, local)))
        return self._joined(copies) if are_lines else self._spelt(copies, node.start)

    def _text(self, node: Node, local: Locals) -> Text:
        return self._plain._filled(node.start, node.end, node.children, local)

    def _quoted(self, node: Node, local: Locals) -> Text:
        return self._plain._filled(node.start + 1, node.end - 1, node.children, local)

    def _filled(self, start: int, end: int, splices: Sequence[Node], local: Locals) -> Text:
        parts, written = [], self._file.text
        for splice in splices:
            parts += [Text.at(written[start : splice.start], start, verbatim=True), self.value(splice, local)]
            start = splice.end
        return self._joined([*parts, Text.at(written[start:end], start, verbatim=True)])

    def _joined(self, parts: Sequence[Text]) -> Text:
        length = sum(map(len, parts))
        if length > limits.MAX_CHARACTERS:
            raise Misuse(f"this text is over the limit of {limits.MAX_CHARACTERS} characters")
        self._spend(length // limits.CHARACTERS_PER_STEP + sum(len(part.origins) for part in parts) // 2)
        return Text.of(parts)

    def _splice(self, node: Node, local: Locals) -> Text:
        return self._spelt(self.value(node.children[0], local), node.start)

    def _spelt(self, value: Datum, offset: int) -> Text:
        if isinstance(value, Text):
            return value
        if isinstance(value, tuple):
            comma = Text.at(", ", offset)
            return self._joined([part for item in value for part in (comma, self._spelt(item, offset))][1:])
        if isinstance(value, dict | AnyConstant) or UNNAMED in extents_of(value):
            raise Misuse(f"{describe(value)} cannot stand in MLIR text")
        if isinstance(value, Term):
            self.spliced[marker(value)] = value
            value = marker(value)
        elif extents_of(value):  # only an alias can spell it
            aliases = (
                name for name, type in {**self.chosen, **self.computed}.items() if name[0] == "!" and type == value
            )
            if (alias := next(aliases, None)) is None:
                self.computed[alias := f"{COMPUTED}{len(self.computed)}"] = value
            value = alias
        elif isinstance(value, bool):
            value = str(value).lower()
        return Text.at(floats.decimal(value) if isinstance(value, float) else str(value), offset)


def require_defined_names(native: Native) -> None:
    """Its text becomes part of a rule, where an unknown name would be blamed on the pattern, or mean a parameter."""
    nodes = [each for root in (native.body, native.type) if root for each in root.walk()]
    known = [
        *native.formals,
        *_CONSTANTS,
        *(each.data for each in nodes if each.kind in ("comprehension", "repetition")),
    ]
    for node in nodes:
        if node.kind == "name" and node.data not in known and not _TYPE_WORD.fullmatch(node.data):
            raise native.file.error(f"{node.data} is not defined{suggestion(node.data, known)}", node.start)
        if node.kind == "call" and node.data not in (*ARITIES, "type"):
            raise native.file.error(f"there is no function {node.data}{suggestion(node.data, ARITIES)}", node.start)


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {close[0]}?" if close else ""
