"""What a file defines outside its ops: aliases, locations and resources. They may follow their uses."""

import re
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from itertools import pairwise

from verifier.errors import Location
from verifier.ir.attributes import Attribute, VerbatimAttr, quoted
from verifier.ir.parsing.tokens import END, STRING, Cursor, is_shape, unquote
from verifier.ir.source import MAX_ALIAS_BYTES, MAX_NESTING
from verifier.ir.types import Type
from verifier.ir.upstream import DIALECTS

_BRACKETED = re.compile(
    rf'{STRING}|->|<[^][<>(){{}}"]*(?<!-)>|\([^][<>(){{}}"]*\)|\[[^][<>(){{}}"]*\]|\{{[^][<>(){{}}"]*\}}'
)
_MNEMONIC = re.compile(r"([A-Za-z][\w.]*)(?:<(.*)>)?", re.DOTALL)
_SPACED = frozenset(("=", ":", "->", "+", "|"))


class AliasCursor(Cursor):
    """A cursor that knows the file's attribute and type aliases, location aliases and resources."""

    def __init__(self, text: str, file: str, first_line: int = 1, aliases: Mapping[str, Type] | None = None) -> None:
        super().__init__(text, file, first_line)
        self._aliases: dict[str, Type | Attribute] = dict(aliases or {})
        self._expansions: dict[str, tuple[int, int]] = {}  # the length and depth of each alias, once expanded
        self._resources: dict[tuple[str, str], str] = {}  # by dialect and key
        self._location_groups: dict[str, int] = {}
        self._resolved: dict[int, Location | None] = {}
        while not self.at(END):
            if self.peek(1) == "=" and self.peek(2) == "loc" and self.peek(3) == "(":
                self._location_groups[self.peek()] = self.position + 3
            if self.at("{-#"):
                self._resources |= self._file_metadata()
            else:
                self.skip()
        self.position = 0

    def _file_metadata(self) -> dict[tuple[str, str], str]:
        """Takes `{-# ... #-}`, and gives the resources of dialects in it."""
        resources = {}

        def read_entries(read_value: Callable[[str], object]) -> None:
            def read_entry() -> None:
                key = self.keyword()
                self.expect(":")
                read_value(key)

            self.delimited("{", read_entry)

        def read_resource(section: str, dialect: str, key: str) -> None:
            value = self.keyword()
            if section == "dialect_resources":
                resources[dialect, key] = value

        def read_section() -> None:
            section = self.keyword("dialect_resources", "external_resources")
            self.expect(":")
            read_entries(lambda dialect: read_entries(lambda key: read_resource(section, dialect, key)))

        self.expect("{-#")
        if not self.at("#-}"):
            self.separated(read_section)
        self.expect("#-}")
        return resources

    def _define_alias(self, start: int, value: Type | Attribute) -> None:
        """Records the definition that runs from `start` to here."""
        name = self.texts[start]
        if "." in name:
            raise self.error(f"the alias {name} has a dot in its name, as only those of dialects may", start)
        if name in self._aliases:
            raise self.error(f"the alias {name} is defined twice", start)
        length = deepest = depth = 0
        for text in self.texts[start + 2 : self.position]:
            own_length, own_depth = self._expansions.get(text, (len(text), 0))
            depth += (text in ("(", "[", "{", "<") or is_shape(text)) - (text in (")", "]", "}", ">"))
            length, deepest = length + own_length, max(deepest, depth + own_depth)
        most = max(MAX_ALIAS_BYTES, len(self._text))
        if length > most or deepest > MAX_NESTING:
            limit = f"{MAX_NESTING} levels" if deepest > MAX_NESTING else f"{most >> 20} MiB"
            raise self.error(f"the alias {name} expands past the limit of {limit}", start)
        self._aliases[name], self._expansions[name] = value, (length, deepest)

    def _alias(self, name: str) -> Type | Attribute | None:
        if name in self._location_groups:
            return self._location_attribute(self._location_groups[name])
        return self._aliases.get(name)

    def _location_attribute(self, group: int) -> VerbatimAttr:
        place = self._first_place(group)
        return VerbatimAttr(f"loc({quoted(place.file)}:{place.line}:{place.column})" if place else "loc(unknown)")

    def trailing_location(self) -> Location | None:
        """Takes a `loc(...)` if one is next, and gives the first file position in it."""
        if not (self.at("loc") and self.peek(1) == "("):
            return None
        group = self.position + 1
        self.position = self.closer[group] + 1
        return self._first_place(group)

    def _first_place(self, group: int) -> Location | None:
        texts, seen = self.texts, {group}
        pending = [(group, iter(range(group, self.closer[group])))]
        found = None
        while pending and found is None:
            for at in pending[-1][1]:
                inner = self._location_groups.get(texts[at])
                if texts[at][0] == '"' and texts[at + 1] == ":" and _is_small_number(texts[at + 2]):
                    column = texts[at + 4] if texts[at + 3] == ":" and _is_small_number(texts[at + 4]) else 1
                    found = Location(unquote(texts[at]), int(texts[at + 2]), int(column))
                elif inner in self._resolved:
                    found = self._resolved[inner]
                elif inner is not None and inner not in seen:
                    seen.add(inner)
                    pending.append((inner, iter(range(inner, self.closer[inner]))))
                    break
                if found:
                    break
            else:
                self._resolved[pending.pop()[0]] = None
        self._resolved.update((opened, found) for opened, _ in pending)
        return found

    def _expanded(self, text: str) -> str:
        if is_shape(text):
            return "".join(text.split())
        value = self._alias(text) if text[0] in "#!" else None
        return text if value is None else str(value)

    def angled(self) -> str:
        """The text inside `<...>`, with aliases expanded and spaces in one fixed style."""
        return _joined(self._expanded(self.texts[at]) for at in self._take_angled())

    def _take_angled(self) -> range:
        """Takes `<...>`, and gives the positions of the tokens inside."""
        start, depth = self.position, 1
        self.expect("<")
        while depth:
            text = self.peek()
            if text in (END, ")", "]", "}"):
                raise self.error("this '<' is never closed", start)
            depth += (text == "<" or is_shape(text)) - (text == ">")
            self.skip()
        return range(start + 1, self.position - 1)

    def _dialect_symbol(self, name: str) -> tuple[str, str | None]:
        """The name and body of a dialect attribute or type. `#arith<overflow<nsw>>` is `#arith.overflow<nsw>`."""
        body = self._dialect_body(name)
        inner = _MNEMONIC.fullmatch(body) if body and "." not in name else None
        return (f"{name}.{inner[1]}", inner[2]) if inner and _is_balanced(inner[2] or "") else (name, body)

    def _dialect_body(self, name: str) -> str | None:
        """The body, if there is one, of the dialect attribute or type whose `#name` or `!name` was just taken.

        MLIR hands the body to the dialect as it stands, so `//` starts a comment only if the dialect says so, as all
        upstream ones do. For any other the text stays. So does the data of a resource that the body names.
        """
        if not self.at("<"):
            return None
        inside, dialect, pieces = self._take_angled(), name[1:].partition(".")[0], []
        nested = [self.texts[at] for at in inside if self.texts[at][0] in "#!" and self.texts[at + 1] == "<"]
        is_upstream = DIALECTS.issuperset(each[1:].partition(".")[0] for each in (name, *nested))
        for at in range(inside.start, inside.stop + 1):
            comments = self.comments_before(at)
            if not _is_balanced(comments):
                raise self.error(f"MLIR counts the brackets and quotes in a comment inside {name}<...>", at)
            if comments and not is_upstream:
                pieces.append(f"{comments}\n")
            if at in inside:
                pieces.append(self._expanded(self.texts[at]))
                owner = "builtin" if self.texts[at - 2] == "dense_resource" else dialect
                if self._resources and (data := self._resource_at(at, owner)):
                    pieces.append(f"// {sha256(quoted(data).encode()).hexdigest()}\n")
        return _joined(pieces)

    def _raw_text(self, start: int) -> str:
        """The tokens from `start` to here, as a text that MLIR reads and that depends on nothing else in the file."""
        pieces = []
        end, self.position = self.position, start
        while self.position < end:
            text = self.take()
            if text == "loc" and self.at("(") and self.peek(-2) != "=":
                self.skip()
            elif text == "dense_resource" and (data := self._resource_at(self.position + 1)):
                pieces.append(f' dense<"0x{data[10:]}"')
                self.position += 2
            elif text[0] in "#!" and self.at("<"):
                pieces.append(f" {text}<{self._dialect_body(text)}>")
            else:
                pieces.append(text if text == "<" else f" {self._expanded(text)}")
        self.position = end
        return "".join(pieces).lstrip()

    def _resource_at(self, position: int, dialect: str = "builtin") -> str | None:
        """The hexadecimal data of the resource named there. Its first four bytes are an alignment."""
        name = self.peek(position - self.position)
        return self._resources.get((dialect, unquote(name) if name[0] == '"' else name))


def _is_balanced(text: str) -> bool:
    """Whether all brackets and quotes pair up, with no more nesting than the parser allows elsewhere."""
    for _ in range(MAX_NESTING):
        if set(text).isdisjoint('<>()[]{}"'):
            return True
        text = _BRACKETED.sub(" ", text)
    return False


def _joined(texts: Iterable[str]) -> str:
    return "".join(" " * _needs_space(left, right) + right for left, right in pairwise(["(", *texts]))


def _is_small_number(text: str) -> bool:
    return text.isdigit() and len(text) < 20


def _needs_space(left: str, right: str) -> bool:
    if left == "," or left in _SPACED or right in _SPACED:
        return True
    if left[-1] == "x" and (left[0].isdigit() or is_shape(left)):
        return False
    return (left[-1].isalnum() or left[-1] in '_$."') and (right[0].isalnum() or right[0] in '_"#!@%^-')
