"""What a file defines outside its ops: aliases, locations and resources. They may follow their uses."""

import re
from collections.abc import Mapping
from itertools import pairwise

from verifier.errors import Location
from verifier.ir.attributes import Attribute, VerbatimAttr, quoted
from verifier.ir.parsing.tokens import END, STRING, Cursor, is_shape, unquote
from verifier.ir.source import MAX_FILE_BYTES, MAX_NESTING
from verifier.ir.types import Type

_RESOURCE = re.compile(rf'({STRING}|[\w$.]+)\s*:\s*"(0x\w*)"')
_BUILTIN_RESOURCES = re.compile(r"\bbuiltin\s*:\s*\{([^}]*)\}")
_SPACED = frozenset(("=", ":", "->", "+", "|"))


class AliasCursor(Cursor):
    def __init__(self, text: str, file: str, first_line: int = 1, aliases: Mapping[str, Type] | None = None) -> None:
        super().__init__(text, file, first_line)
        self._aliases: dict[str, Type | Attribute] = dict(aliases or {})
        self._expansions: dict[str, tuple[int, int]] = {}  # the length and depth of each alias, once expanded
        self._resources: dict[str, str] = {}
        self._location_groups: dict[str, int] = {}
        self._resolved: dict[int, Location | None] = {}
        while not self.at(END):
            if self.peek(1) == "=" and self.peek(2) == "loc" and self.peek(3) == "(":
                self._location_groups[self.peek()] = self.position + 3
            elif self.peek().startswith("{-#"):
                for section in _BUILTIN_RESOURCES.findall(self.peek()):
                    for name, data in _RESOURCE.findall(section):
                        self._resources[unquote(name) if name[0] == '"' else name] = data
            self.skip()
        self.position = 0

    def _define_alias(self, start: int, value: Type | Attribute) -> None:
        """Records the definition that runs from `start` to here."""
        name = self.texts[start]
        if name in self._aliases:
            raise self.error(f"the alias {name} is defined twice", start)
        length = deepest = depth = 0
        for text in self.texts[start + 2 : self.position]:
            own_length, own_depth = self._expansions.get(text, (len(text), 0))
            depth += (text in ("(", "[", "{", "<") or is_shape(text)) - (text in (")", "]", "}", ">"))
            length, deepest = length + own_length, max(deepest, depth + own_depth)
        if length > MAX_FILE_BYTES or deepest > MAX_NESTING:
            limit = f"{MAX_NESTING} levels" if deepest > MAX_NESTING else f"{MAX_FILE_BYTES >> 20} MiB"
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
        start, depth = self.position, 1
        self.expect("<")
        while depth:
            text = self.peek()
            if text in (END, ")", "]", "}"):
                raise self.error("this '<' is never closed", start)
            depth += (text == "<" or is_shape(text)) - (text == ">")
            self.skip()
        texts = ["(", *map(self._expanded, self.texts[start + 1 : self.position - 1])]
        return "".join(" " * _needs_space(left, right) + right for left, right in pairwise(texts))

    def _raw_text(self, start: int) -> str:
        """The tokens from `start` to here, as a text that MLIR reads and that depends on nothing else in the file."""
        pieces, at = [], start
        while at < self.position:
            text = self.texts[at]
            if text == "loc" and self.texts[at + 1] == "(" and self.texts[at - 1] != "=":
                at = self.closer[at + 1]
            elif text == "dense_resource" and (data := self._resource_at(at + 2)):
                pieces.append(f' dense<"0x{data[10:]}"')
                at += 2
            else:
                pieces.append(text if text == "<" else f" {self._expanded(text)}")
            at += 1
        return "".join(pieces).lstrip()

    def _resource_at(self, position: int) -> str | None:
        """The hexadecimal data of the resource named there. Its first four bytes are an alignment."""
        name = self.peek(position - self.position)
        return self._resources.get(unquote(name) if name[0] == '"' else name)


def _is_small_number(text: str) -> bool:
    return text.isdigit() and len(text) < 20


def _needs_space(left: str, right: str) -> bool:
    if left == "," or left in _SPACED or right in _SPACED:
        return True
    if left[-1] == "x" and (left[0].isdigit() or is_shape(left)):
        return False
    return (left[-1].isalnum() or left[-1] in '_$."') and (right[0].isalnum() or right[0] in '_"#!@%^-')
