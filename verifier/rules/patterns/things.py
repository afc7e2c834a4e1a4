"""What the symbols of a pattern stand for, and how a pattern is refused."""

from __future__ import annotations

import operator
import re
from functools import reduce
from typing import NamedTuple, NoReturn

from verifier.errors import Unsupported
from verifier.rules.patterns.ods import Enum


class Thing(NamedTuple):
    """What a symbol of a pattern stands for."""

    kind: str  # "value", "type", "number", or "choice" for any other attribute
    text: str  # an expression of the rule language
    type: str = ""  # likewise, of a value or a number

    @property
    def exact(self) -> str:
        """A number as its attribute holds it. One that is written or computed may not fit its type."""
        return self.text if re.fullmatch(r"\$\?\d+", self.text) else f"wrap({self.text}, {self.type})"


def refuse(message: str, subject: str) -> NoReturn:
    raise Unsupported(message, subject=subject)


def not_understood(name: str | None, code: str) -> NoReturn:
    what = f"{name}, `{code}`," if name and code else f"`{name or code}`"
    refuse(f"the C++ of {what} is not understood; a `native` definition can give it a meaning", name or code)


def case(enum: Enum, *values: int) -> Thing:
    """One case, or some flags together."""
    value = reduce(operator.or_, values)
    if enum.are_flags:
        return Thing("choice", f"[{', '.join(f'`{each}`' for each in enum.flags if enum.cases[each] & value)}]")
    for name, number in enum.cases.items():
        if number == value:
            return Thing("choice", f"`{name}`")
    refuse(f"{value} is no case of {enum.name}", enum.name)


def named_case(enum: Enum, code: str) -> Thing | None:
    """What C++ such as `arith::CmpIPredicate::slt` names. Flags may be joined with `|`."""
    paths = [each.split("::") for each in code.split("|")]
    is_known = all(
        path[-2:-1] == [enum.name] and path[-1] in enum.symbols and "".join(path).isidentifier() for path in paths
    )
    return case(enum, *(enum.symbols[path[-1]] for path in paths)) if is_known else None
