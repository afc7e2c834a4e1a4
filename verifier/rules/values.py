"""What expressions evaluate to: numbers, truths, terms, types, texts, lists (as tuples) and tables."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from verifier.ir import Extent, FloatType, ShapedType, Type
from verifier.results import Unknown
from verifier.terms import BOOL, FORMATS, INT, Term, symbol

Datum = Any
# From this offset of a text on, it came from that offset of the rule file; verbatim, or as the value of what is there.
Origin = tuple[int, int, bool]

UNNAMED = Extent("")  # of a member of `tensor(...)`, until a parameter takes it


class Misuse(Exception):
    """An operation does not apply. The evaluator adds where."""


class Members(tuple[Datum, ...]):
    """A list that among others in a set stands for its items, as in `any !I in index, integer`."""


@dataclass(frozen=True)
class AnyConstant:
    """The one member of `constant(...)`, which stands for all the values of a float type or of a range of integers."""

    format: FloatType | None = None
    low: float = -math.inf
    high: float = math.inf

    def term(self, parameter: str) -> Term:
        sort = FORMATS[self.format.name] if self.format else INT
        return symbol(Unknown(f"${parameter}"), sort, self.low, self.high)()

    def __str__(self) -> str:
        return "any"


class Text(str):
    """A piece of MLIR that knows where in the rule file each part of it came from."""

    origins: tuple[Origin, ...]

    @staticmethod
    def at(text: str, offset: int, verbatim: bool = False) -> Text:
        made = Text(text)
        made.origins = ((0, offset, verbatim),)
        return made

    @staticmethod
    def of(parts: Iterable[Text]) -> Text:
        texts, origins, length = [], [], 0
        for part in parts:
            if part:
                texts.append(part)
                origins += [(start + length, offset, verbatim) for start, offset, verbatim in part.origins]
                length += len(part)
        made = Text("".join(texts))
        made.origins = tuple(origins)
        return made

    def origin(self, offset: int) -> int:
        """The offset in the rule file."""
        start, origin, verbatim = self.origins[bisect_right(self.origins, offset, key=lambda each: each[0]) - 1]
        return origin + offset - start if verbatim else origin


def extents_of(value: Datum) -> list[Extent]:
    return [dim for dim in value.shape if isinstance(dim, Extent)] if isinstance(value, ShapedType) else []


def is_fixed(value: Datum) -> bool:
    """Whether nothing in it is symbolic."""
    if isinstance(value, tuple | dict):
        return all(map(is_fixed, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Term | AnyConstant) and not extents_of(value)


def item_count(value: Datum) -> int:
    """At all levels."""
    if isinstance(value, dict):
        return sum(1 + item_count(key) + item_count(item) for key, item in value.items())
    return sum(1 + item_count(item) for item in value) if isinstance(value, tuple) else 0


def show(value: Datum) -> str:
    """For a reader, on one line."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{show(key)}: {show(item)}' for key, item in value.items())}}}"
    return f"[{', '.join(map(show, value))}]" if isinstance(value, tuple) else " ".join(str(value).split())


def describe(value: Datum) -> str:
    """For an error message."""
    if isinstance(value, Term):
        return "a symbolic value" if value.sort is BOOL else f"a symbolic {'integer' if value.sort is INT else 'float'}"
    nouns = {tuple: "list", dict: "table", str: "text", Type: "type", bool: "truth value", float: "float"}
    noun = next((noun for kind, noun in nouns.items() if isinstance(value, kind)), "number")
    text = show(value)
    return f"the {noun} {text if len(text) <= 40 else text[:37] + '...'}"
