"""Reads rule files, and the conditions of --assume."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from verifier.errors import InputError
from verifier.results import Kind, Verdict
from verifier.rules.limits import MAX_DEPTH, MAX_DIGITS, MAX_FILE_CHARACTERS
from verifier.rules.syntax import Native, Node, Parameter, Reproduction, Rule, RuleFile, Variant

_KEYWORDS = ("rewrite", "native", "variant", "any", "let", "when", "requires", "reproduce", "source", "target")
_CLOSERS = {"RPAR": "')'", "RSQB": "']'", "RBRACE": "'}'"}
_TERMINALS = {"LABEL": "a name", "NAME": "a name", "STRING": "a string", "TYPE": "a !type", "SYMBOL": "a @function"}


class _Fault(Exception):
    """A message and an offset."""


class _Clause(NamedTuple):
    keyword: str
    parts: list[Any]

    @property
    def start(self) -> int:
        return _span(self.parts[0])[0]


class _Group(NamedTuple):
    """Bracketed or quoted MLIR, of which only the splices matter."""

    start: int
    end: int
    splices: list[Node]


def _span(item: Any) -> tuple[int, int]:
    return (item.start_pos or 0, item.end_pos or 0) if isinstance(item, Token) else (item.start, item.end)


def _node(kind: str, parts: Sequence[Any], data: object = None, children: Sequence[Node] | None = None) -> Node:
    inner = tuple([part for part in parts if isinstance(part, Node)] if children is None else children)
    start, end = _span(parts[0])[0], _span(parts[-1])[1]
    depth = 1 + max((child.depth for child in inner), default=0)
    if depth > MAX_DEPTH:
        raise _Fault(f"this expression nests deeper than the limit of {MAX_DEPTH}", start)
    return Node(kind, start, end, inner, data, depth)


def _splices(parts: Sequence[Any]) -> list[Node]:
    splices = []
    for part in parts:
        if isinstance(part, _Group):
            splices += part.splices
        elif isinstance(part, Node):
            splices.append(part)
        elif part.type == "HOLE":
            splices.append(_node("splice", [part], children=[_node("name", [part], part[1:])]))
        elif part.type == "DOLLAR":
            splices.append(_node("splice", [part], children=[_node("piece", [part], "$")]))
    return splices


class _Builder(Transformer[Token, Any]):
    """Runs inside the parser, so that deep nesting meets no recursion."""

    def __default__(self, rule: str, parts: list[Any], meta: object) -> Any:
        if rule.startswith("_"):
            return super().__default__(rule, parts, meta)  # type: ignore[no-untyped-call]
        if rule in ("file", "parameters", "types", "formals"):
            return parts
        if rule in _KEYWORDS:
            return _Clause(str(rule), parts)
        if rule in ("name", "type", "piece", "call"):
            return _node(str(rule), parts, str(parts[0]))
        return _node(str(rule), parts)

    def closer(self, parts: list[Token]) -> _Clause:
        return _Clause("end", [_span(parts[0])[1]])

    def expression(self, parts: list[Node]) -> Node:
        return parts[0]

    def group(self, parts: list[Any]) -> _Group:
        return _Group(_span(parts[0])[0], _span(parts[-1])[1], _splices(parts))

    def signature(self, parts: list[Any]) -> Node:
        return _node("text", parts, children=_splices(parts))

    body = signature

    def line(self, parts: list[Any]) -> _Clause:
        return _Clause("line", [replace(self.signature(parts), data=str(parts[0]))])

    def text(self, parts: list[Any]) -> Node:
        return replace(self.signature(parts), kind="quoted")

    def number(self, parts: list[Token]) -> Node:
        [digits] = parts
        if len(digits) > MAX_DIGITS:
            raise _Fault(f"this number has more than {MAX_DIGITS} digits", digits.start_pos)
        return _node("number", parts, float(digits) if "." in digits else int(digits, 16 if "x" in digits else 10))

    def arithmetic(self, parts: list[Any]) -> Node:
        if parts[1] == "//":
            raise _Fault("`//` starts a comment here; `/` divides integers, rounding down", parts[1].start_pos)
        return _node("arithmetic", parts, str(parts[1]))

    def comparator(self, parts: list[Token]) -> str:
        return " ".join(parts)

    def comparison(self, parts: list[Any]) -> Node:
        return _node("comparison", parts, tuple(parts[1::2]))

    def slice(self, parts: list[Any]) -> Node:
        return _node("slice", parts, (isinstance(parts[2], Node), isinstance(parts[-2], Node)))

    def comprehension(self, parts: list[Any]) -> Node:
        return _node("comprehension", parts, str(parts[3]))

    def repetition(self, parts: list[Any]) -> Node:
        _, _, name, _, source, colon, *pieces, closer = parts
        body = replace(self.signature([colon, *pieces, closer]), kind="quoted")
        return _node("repetition", parts, str(name), [body, source])

    def function(self, parts: list[Any]) -> Node:
        keyword, inputs, *rest = [part for part in parts if part is parts[0] or not isinstance(part, Token)]
        results = rest[0] if isinstance(rest[0], list) else rest
        return _node("function", [keyword, parts[-1]], len(inputs), [*inputs, *results])


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["file", "expression"], transformer=_Builder())


def _parse(file: RuleFile, start: str) -> Any:
    if len(file.text) > MAX_FILE_CHARACTERS:
        raise file.error(f"the file is over the limit of {MAX_FILE_CHARACTERS} characters", 0)
    if "\0" in file.text:
        raise file.error("this is a null character", file.text.index("\0"))
    try:
        return _lark().parse(file.text, start=start)
    except _Fault as fault:
        raise file.error(*fault.args) from None
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _syntax_error(file, error) from None


def _syntax_error(file: RuleFile, error: UnexpectedInput) -> InputError:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    offset = len(file.text.rstrip()) if at_end else error.pos_in_stream or 0
    rest = file.text[offset:]
    found = "the text" if at_end else "the line" if rest[0] in "\r\n" else None
    found = f"the end of {found}" if found else repr((rest.split(maxsplit=1) or [rest])[0][:20])
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    return file.error(f"expected {_describe(accepted)}, found {found}", offset)


def _describe(terminals: set[str]) -> str:
    accepted = {name.lstrip("_"): name for name in terminals}
    if "NUMBER" in accepted:
        return "an expression"
    if accepted.keys() & {"TEXT", "CHARACTERS"}:
        return f"a splice or the closing {'`' if 'TEXT' in accepted else 'quote'}"
    closers = [text for name, text in _CLOSERS.items() if name in accepted]
    if "MLIR" in accepted:
        return " or ".join(["MLIR", *closers])
    if "LET" in accepted:
        keywords = ("ANY", "LET", "WHEN", "REQUIRES", "SOURCE", "TARGET", "VARIANT", "REPRODUCE")
        return f"{', '.join(word.lower() for word in keywords if word in accepted)} or '}}'"
    if "STAR" in accepted:
        return " or ".join(["an operator", *closers])
    accepted.pop("$END", None)
    spelt = {_TERMINALS.get(name) or repr(_lark().get_terminal(full).pattern.value) for name, full in accepted.items()}
    return " or ".join(sorted(spelt))


def parse_expression(file: RuleFile) -> Node:
    expression: Node = _parse(file, "expression")
    return expression


def parse_rules(text: str, file_name: str) -> list[Rule]:
    return parse_file(RuleFile(file_name, text))[0]


def parse_file(file: RuleFile) -> tuple[list[Rule], list[Native]]:
    clauses = _parse(file, "file")
    rules = [_rule(file, *parts) for parts in _all(clauses, "rewrite")]
    _require_distinct(file, "rule", [(rule.name, rule.start) for rule in rules])
    return rules, [_native(file, *parts) for parts in _all(clauses, "native")]


def _native(file: RuleFile, name: Token, formals: list[Token], *parts: Node) -> Native:
    _require_distinct(file, "argument", [(each, _span(each)[0]) for each in formals])
    key = name[1:-1].replace('\\"', '"') if name.type == "STRING" else str(name)
    return Native(file, key, _span(name)[0], tuple(map(str, formals)), parts[-1], parts[0] if parts[1:] else None)


def _rule(file: RuleFile, name: Token, *clauses: _Clause) -> Rule:
    start = _span(name)[0]
    source = _at_most_one(file, clauses, "source")
    if source is None:
        raise file.error(f"the rule {name} has no source", start)
    declared = [(each, members) for names, members in _all(clauses, "any") for each in names]
    for each, members in declared:
        if (each.type == "SYMBOL") != (members.kind == "function"):
            raise file.error("a parameter is named like @f just if its set is function(...)", each.start_pos)
    names = [each for each, _ in declared]
    _require_distinct(file, "parameter", [(each, _span(each)[0]) for each in names])
    variants = []
    for label, outcome, *own in _all(clauses, "variant") or [[None, None]]:
        target = _at_most_one(file, own, "target") or _at_most_one(file, clauses, "target")
        if target is None:
            what = f"variant {label}" if label else f"rule {name}"
            raise file.error(f"the {what} has no target", _span(label or name)[0])
        [[end]] = _all(own or clauses, "end")
        variant = Variant(
            str(label or ""), _span(label or name)[0], end, outcome and _outcome(file, outcome), target[0]
        )
        for level in (clauses, own):
            variant.lets |= _lets(file, level, names)
            variant.when += [condition for parts in _all(level, "when") for condition in parts]
            variant.requires += [condition for parts in _all(level, "requires") for condition in parts]
        variants.append(variant)
    _require_distinct(file, "variant", [(variant.name, variant.start) for variant in variants])
    reproduce = _at_most_one(file, clauses, "reproduce")
    return Rule(
        file,
        str(name),
        start,
        parameters=[Parameter(str(each), members) for each, members in declared],
        lines=[line for [line] in _all(clauses, "line")],
        lets=_lets(file, clauses, names),
        signature=source[0],
        source=source[1],
        variants=variants,
        reproduction=_reproduction(file, *reproduce) if reproduce else None,
    )


def _all(clauses: Sequence[_Clause], keyword: str) -> list[list[Any]]:
    return [clause.parts for clause in clauses if clause.keyword == keyword]


def _at_most_one(file: RuleFile, clauses: Sequence[_Clause], keyword: str) -> list[Any] | None:
    found = [clause for clause in clauses if clause.keyword == keyword]
    if len(found) > 1:
        raise file.error(f"this is a second `{keyword}`", found[1].start)
    return found[0].parts if found else None


def _lets(file: RuleFile, clauses: Sequence[_Clause], parameters: list[Token]) -> dict[str, Node]:
    lets = _all(clauses, "let")
    _require_distinct(file, "name", [(each, _span(each)[0]) for each in [*parameters, *(name for name, _ in lets)]])
    return {str(name): value for name, value in lets}


def _require_distinct(file: RuleFile, what: str, names: Sequence[tuple[str, int]]) -> None:
    seen = set()
    for name, start in names:
        if name in seen:
            raise file.error(f"the {what} {name} is defined twice", start)
        seen.add(name)


def _outcome(file: RuleFile, word: Token) -> Kind | None:
    outcomes = [Verdict.PROVED, *(kind for kind in Kind if kind is not Kind.CRASH)]
    if str(word) not in outcomes:
        raise file.error(f"`{word}` is no outcome; choose from {', '.join(outcomes)}", _span(word)[0])
    return None if str(word) == Verdict.PROVED else Kind(str(word))


def _reproduction(file: RuleFile, flags: Token, appendix: Node | None = None) -> Reproduction:
    try:
        return Reproduction(_span(flags)[0], tuple(shlex.split(shlex.split(flags)[0])), appendix)
    except ValueError as error:
        raise file.error(f"cannot read these flags: {str(error).lower()}", _span(flags)[0]) from None
