"""Made-up inputs: small and distinct ones, edge values, and the program's own constants."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from enum import Enum

from verifier.ir import AffineConstant, AffineMap, DenseElements, FloatAttr, IntegerAttr, Operation
from verifier.results import Role
from verifier.terms import BOOL, FORMATS, Constant, FloatFormat, Symbol


class Style(Enum):
    PLAIN = "plain"  # equal sizes, and distinct small elements
    SMALL = "small"
    TINY = "tiny"  # as PLAIN, with floats whose long sums stay exact even in f16
    EDGE = "edge"
    CORNER = "corner"  # the ends of the range, and one
    OWN = "own"  # near the program's constants
    ZEROS = "zeros"  # as PLAIN, with all floats of an input -0.0 or all 1.0: what a sum's extra +0.0 shows on


def constants_of(ops: Iterable[Operation]) -> list[int | float]:
    found: dict[int | float, None] = {}
    for attribute in (attribute for op in ops for name, attribute in op.attributes.items() if name != "predicate"):
        for each in attribute.values[:4] if isinstance(attribute, DenseElements) else [attribute]:
            if isinstance(each, IntegerAttr):
                found[each.value] = None
            elif isinstance(each, FloatAttr) and each.type.name in FORMATS:
                found[FORMATS[each.type.name].from_bits(each.bits)] = None
            elif isinstance(each, AffineMap):
                found.update(
                    {e.value: None for result in each.results for e in result.walk() if isinstance(e, AffineConstant)}
                )
    return list(found)


class Sampler:
    """A `Filler`. The same seed and style give the same values."""

    def __init__(
        self, seed: int, style: Style, constants: list[int | float] | None = None, poison: bool = False, after: int = 0
    ) -> None:
        self._dice, self._poison, self._floats = random.Random(seed), poison, style
        self._style = Style.PLAIN if style in (Style.TINY, Style.ZEROS) else style
        self._inputs: dict[str, int] = {}  # of floats, numbered as they are read
        self._ones = seed % 4  # the one that is not zero
        self._constants = constants or [0]
        self._size = (2, 3, 1, 4)[seed % 4]
        self._rounds = seed % 8 in (3, 4, 5)  # sums of whole numbers are the same in any order
        self._counter = after  # distinct elements count up from here

    def __call__(self, unknown: Symbol, args: tuple[Constant, ...], usual: int | None) -> Constant:
        dice, style = self._dice, self._style
        if unknown.sort is BOOL:
            return dice.random() < (0.2 * self._poison if unknown.role is Role.POISON else 0.5)
        if usual is not None:
            return usual if style is Style.PLAIN or dice.random() < 0.6 else usual + dice.randint(1, 2)
        if isinstance(unknown.sort, FloatFormat) and self._floats is Style.ZEROS:
            return 1.0 if self._inputs.setdefault(unknown.name, len(self._inputs) + 1) == self._ones else -0.0
        if isinstance(unknown.sort, FloatFormat):
            return self._float(unknown.sort)
        low, high = int(unknown.low), int(unknown.high)
        if unknown.role is Role.BASE:
            return dice.choice((0, 0, 1, 2))
        if self._rounds and style is Style.PLAIN and not args:  # so that a bound fits the buffers
            return min(max(self._size, low), high)
        if low >= 0:  # a size
            return min(
                max(self._size if style is Style.PLAIN or dice.random() < 0.6 else dice.randint(0, 5), low), high
            )
        return (self._integer(low, high, bool(args)) - low) % (high - low + 1) + low

    def _distinct(self) -> int:
        self._counter += 1
        return self._counter if self._counter <= 24 else self._dice.randint(1, 9)

    def _integer(self, low: int, high: int, is_element: bool) -> int:
        dice = self._dice
        if high == 0:
            return dice.randint(low, 0)
        if self._style is Style.PLAIN:
            return self._distinct() if is_element and high < 1 << 62 else dice.randint(0, self._size)
        if self._style is Style.CORNER:
            return dice.choice((low, high, 1))
        if self._style is Style.SMALL or dice.random() < 0.3:
            return dice.randint(-4, 7)
        if self._style is Style.OWN:
            own = dice.choice(self._constants)
            return (int(own) if math.isfinite(own) else 0) + dice.choice((-1, 0, 1, 1, 2))
        power = 1 << dice.choice([n for n in (1, 7, 8, 15, 16, 31, 32) if n <= high.bit_length()])
        return dice.choice((low, high, high, high // 2, low // 2, power, -power, 0)) + dice.choice((0, 0, 0, 1, -1, -2))

    def _float(self, format: FloatFormat) -> float:
        dice = self._dice
        if self._floats is Style.TINY:
            return dice.choice((-1.0, 0.0, 1.0, 1.0))
        if self._style is Style.PLAIN:
            return format.round(dice.uniform(-10, 10) if self._rounds else float(self._distinct()))
        if self._style is Style.SMALL or dice.random() < 0.3:
            return format.round(dice.randint(-8, 8) / dice.choice((1, 1, 2)))
        if self._style is Style.OWN:
            return format.round(dice.choice((float(dice.choice(self._constants)), dice.uniform(-10, 10))))
        edges = (0.0, 0.0, math.nan, math.inf, format.largest, format.smallest, 1.0, 2.0**format.precision, 0.1)
        return format.round(dice.choice(edges)) * dice.choice((1, -1))
