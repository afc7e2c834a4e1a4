"""What a replay expects a real run to print."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.ir import FloatType, Type, VectorType
from verifier.reproducer.inputs import MOST_LISTED, buffer_of, is_live, listed, numbers
from verifier.reproducer.printing import DIGITS, part_label
from verifier.results import Witness
from verifier.semantics.json_values import elements_in
from verifier.semantics.records import State
from verifier.semantics.values import Scalar, Tensor
from verifier.semantics.views import MemRef, Value
from verifier.terms import FALSE, FloatFormat, variable

SEPARATOR = " = "


@dataclass(frozen=True)
class Line:
    """One expected line of output, `label = text`. With neither `text` nor `value`, the line may say anything."""

    label: str
    text: str | None = None
    value: Scalar | None = None
    type: Type | None = None
    is_freed: bool = False

    @property
    def is_defined(self) -> bool:
        return self.text is not None or (self.value is not None and self.value.poison is FALSE)

    def read(self, text: str) -> int | float:
        """A printed number, as `value` would hold it."""
        assert self.value is not None
        sort = self.value.bits.sort
        if isinstance(self.type, FloatType) and isinstance(sort, FloatFormat):
            return sort.round(float(text)) if self.type.name in DIGITS else sort.from_bits(int(text, 0))
        half = 1 << getattr(self.type, "width", 64) >> 1
        return (int(text, 0) + half) % (2 * half) - half


@dataclass(frozen=True)
class Observation:
    """A value that the harness prints under a label, as the interpreter computed it."""

    label: str
    value: Value | str
    type: Type
    state: State
    parts: Sequence[Type] = ()  # of an element

    def lines(self, witness: Witness, focus: tuple[int, ...] | None) -> Iterator[Line]:
        """The expected lines. A large value has those of some elements, such as the one at `focus`, and a line
        with its bare label if any element may be undefined."""
        value = self.value
        if isinstance(value, str):
            yield Line(self.label, value)
            return
        if isinstance(value, Scalar):
            yield from self._element(self.label, value)
            return
        shape = numbers(value.shape)
        if not isinstance(self.type, VectorType):
            is_poison = isinstance(value, MemRef) and value.poison is not FALSE
            yield Line(f"{self.label} has shape", None if is_poison else str(list(shape)))
        elements: Tensor | None
        if isinstance(value, MemRef):
            elements = elements_in(self.state, value) if is_live(self.state, buffer_of(value)) else None
        else:
            elements = value
        inside = focus and len(focus) == len(shape) and all(map(operator.lt, focus, shape))
        for index in dict.fromkeys([*listed(shape, witness), *([focus] if focus and inside else [])]):
            yield from self._element(f"{self.label}{list(index)}", elements.at(index) if elements else None)
        if math.prod(shape) > MOST_LISTED:
            anywhere = [variable(f"i{at}", 0, size - 1) for at, size in enumerate(shape)]
            if not elements or any(part.poison is not FALSE for part in elements.at(anywhere).parts):
                yield Line(self.label)

    def _element(self, label: str, element: Scalar | None) -> Iterator[Line]:
        for at, type in enumerate(self.parts):
            part = element.parts[at] if element else None
            yield Line(label + part_label(at, len(self.parts)), None, part, type, is_freed=not element)
