"""Opaque calls that are given an unranked memref in lowered form: its rank, and the address of its descriptor."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Any

from verifier.ir import Function, StructType
from verifier.semantics import POINTER, Execution, Pointer, Scalar, Struct, Value
from verifier.terms import TRUE, integer

HIGHEST_RANK = 8
_PADDED = StructType((POINTER,) * (3 + 2 * HIGHEST_RANK))  # memory that holds pointers holds its integers as such


def call_with_descriptors(run: Execution, declaration: Function, arguments: list[Value]) -> list[Value] | None:
    """The call, seen with each descriptor in place of its address. None if it is given none."""
    pairs = enumerate(pairwise(arguments), 1)
    found = {at: descriptor for at, pair in pairs if (descriptor := _descriptor(run, *pair))}
    if not found:
        return None
    run.note("opaque code only reads the descriptor of an unranked memref, and does not keep its address")
    count, type = len(run.events), declaration.type
    name = f"@{declaration.name} (with descriptors at {', '.join(map(str, found))})"
    results = run.outside.call(name, [found.get(at, each) for at, each in enumerate(arguments)], type.results)
    seen = replace(type, inputs=tuple(_PADDED if at in found else each for at, each in enumerate(type.inputs)))
    run.events[count:] = [replace(event, signature=seen) for event in run.events[count:]]
    return results


def _descriptor(run: Execution, rank: Value, address: Value) -> Struct | None:
    """What the address points to, if that is plainly a whole block with the fields of a descriptor of this rank."""
    if type(rank) is not Scalar or not isinstance(address, Pointer) or address.offset.known != 0:
        return None
    places = [place for view in run.memory.pointers.views_in(address) for place in view.places]
    if rank.bits.known not in range(HIGHEST_RANK + 1) or len(places) != 1:
        return None
    buffer, length = places[0].buffer, 3 + 2 * rank.bits.data
    if buffer.element != POINTER or buffer.shape[0].known != length:
        return None
    stored: Any = run.memory.pointers.load(address, StructType((POINTER,) * length))
    if any(field.poison is TRUE for field in stored.fields):  # it may be room for a result
        return None
    return Struct([*stored.fields, *[Pointer.into(integer(0), integer(0))] * (len(_PADDED.fields) - length)])
