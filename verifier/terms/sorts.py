"""The sorts of terms."""

from dataclasses import dataclass


@dataclass(eq=False, frozen=True, slots=True)
class Sort:
    name: str


BOOL = Sort("bool")
INT = Sort("int")
