"""Allocations of bytes that are only seen through `memref.view`, as promotion and memory planning make them.

One whose views all have one element type is held as a buffer of that type.
"""

from __future__ import annotations

from functools import lru_cache

from verifier.ir import FloatType, IntegerType, Operation, SSAValue, Type, element_of

BYTE = IntegerType(8)


def bytes_in(element: Type) -> int | None:
    """None where that is up to the machine."""
    width = element.width if isinstance(element, IntegerType | FloatType) else None
    return width // 8 if isinstance(width, int) and width in (8, 16, 32, 64) else None


@lru_cache(maxsize=4)
def arenas(function: Operation) -> dict[SSAValue, Type]:
    """The type of the elements that each holds."""
    uses: dict[SSAValue, set[Type | None]] = {}
    for op in function.walk():
        if op.name in ("memref.alloc", "memref.alloca") and element_of(op.type) == BYTE:
            uses[op.results[0]] = set()
    for op in function.walk():
        for operand in op.operands:
            if operand in uses and op.name != "memref.dealloc":
                uses[operand].add(element_of(op.type) if op.name == "memref.view" else None)
    return {
        value: element
        for value, elements in uses.items()
        for element in elements
        if len(elements) == 1 and element is not None and bytes_in(element)
    }
