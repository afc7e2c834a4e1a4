"""The types and flags over which a pattern is checked. They are thinned out, by levels, until the count is bearable."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import cache

from verifier.ir import Type, parse_type
from verifier.rules.patterns import cpp
from verifier.rules.patterns.ods import Slot

INTEGERS = [f"i{width}" for width in range(1, 65)]
_WIDE = "i128"
_FLOATS = ["f16", "bf16", "f32", "f64"]
_VECTORS = [f"vector<2x{element}>" for element in ("i1", "i8", "i32", "f32")]
# Where no scalar is allowed, a few of the first are taken. So those differ in shape and in element.
_MORE_VECTORS = [f"vector<{each}>" for each in ("2xi32", "2x2xi32", "4xi32", "2xf32", "1x2xi32", "2x3xi32", "3x2xi32")]
_TENSORS = [
    shape.format(element)
    for elements in (("i32", "f32"), ("i1", "i8"), ("index", "f64", "i64", "f16"))
    for shape in ("tensor<?x{}>", "tensor<2x{}>", "tensor<?x?x{}>", "tensor<2x3x{}>", "memref<?x{}>")
    for element in elements
]
_SHAPED = dict.fromkeys(
    each for pair in itertools.zip_longest(_MORE_VECTORS + _VECTORS, _TENSORS) for each in pair if each
)
_EVERYTHING = [*INTEGERS, _WIDE, "index", *_FLOATS, "tf32", "complex<f32>", "complex<f64>", *_SHAPED]
SHAPED_LEVELS = (len(_EVERYTHING), 24, 8, 6, 4)
TYPE_LEVELS = (
    [*INTEGERS, "index", *_FLOATS, *_VECTORS],
    ["i1", "i2", "i8", "i16", "i32", "i64", "index", *_FLOATS, *_VECTORS],
    ["i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64"],
    ["i1", "i8", "i32", "i64", "index", "f16", "f32", "f64"],
    ["i1", "i8", "i16", "i32", "index", "f16", "f32"],
)
FLAG_LEVELS = 3
FEW_TYPES, FEW_FLAGS = 4, 3
ABSENT = "`absent`"


@cache
def _type(text: str) -> Type:
    return parse_type(text, {})


@cache
def _verdicts(predicate: str) -> dict[str, bool | None]:
    return {each: cpp.admits(predicate, _type(each)) for each in _EVERYTHING}


def understands(predicate: str) -> bool:
    return None not in _verdicts(predicate).values()


def allowed(predicates: Sequence[str]) -> list[str]:
    """Where an op's own predicate is not understood, the type stays, and the op's verifier decides."""
    return [each for each in _EVERYTHING if all(_verdicts(predicate)[each] is not False for predicate in predicates)]


def types(predicates: Sequence[str], level: int, meets_index: bool) -> list[str]:
    """Beside another type that may be `index`, there is an integer that is wider than that."""
    every = allowed(predicates)
    scalars = [each for each in every if "<" not in each]
    if not scalars:
        return every[: SHAPED_LEVELS[level]]
    kept = [each for each in every if each in TYPE_LEVELS[level] or (each in scalars and len(scalars) <= FEW_TYPES)]
    kept = kept if set(kept) & set(scalars) else scalars
    shaped = [] if set(every) & set(_VECTORS) else [each for each in every if each not in scalars][:1]
    return list(dict.fromkeys([*kept, *[_WIDE] * (meets_index and _WIDE in every), *shaped]))


def choices(slot: Slot, fewest: bool) -> list[str]:
    """As expressions. Of many flags, there are none, all and, unless the fewest are asked for, each alone."""
    if slot.enum is None:
        return ["False", "True"]
    if not slot.enum.are_flags:
        return [ABSENT] * slot.is_optional + [f"`{each}`" for each in slot.enum.cases]
    flags = slot.enum.flags
    sizes = range(len(flags) + 1) if len(flags) <= FEW_FLAGS else (0, len(flags)) if fewest else (0, 1, len(flags))
    return [
        f"[{', '.join(f'`{each}`' for each in some)}]" for size in sizes for some in itertools.combinations(flags, size)
    ]


def excludes(predicate: str, type: str) -> bool:
    return cpp.admits(predicate, _type(type)) is False
