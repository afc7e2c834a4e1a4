"""The sorts of terms."""

from dataclasses import dataclass


@dataclass(eq=False, frozen=True, slots=True)
class Sort:
    """The type of a term, as SMT-LIB calls it: boolean, integer or a float format."""

    name: str


BOOL = Sort("bool")
INT = Sort("int")
