"""Text that means one thing to MLIR 22 and another to earlier releases: the kinds of atomics, in generic form."""

from __future__ import annotations

from dataclasses import replace

from verifier.ir import ArrayAttr, IntegerAttr, Module, Operation, Program
from verifier.results import Result, Verdict

_KINDS = {"memref.atomic_rmw": "kind", "affine.parallel": "reductions"}
_LAST_STABLE_KIND = 1
_RENUMBERED_IN = 22


def with_caveat(result: Result, sides: list[tuple[Module, str]], release: int | None) -> Result:
    """The result, qualified if it depends on those numbers. `sides` holds each module, and the function's name."""
    op = next(filter(None, (_renumbered(*side) for side in sides)), None)
    if op is None or (release or 0) >= _RENUMBERED_IN:
        return result
    if release is not None:
        reason = f"MLIR {release} numbers the kinds of {op.name} differently"
        return Result(result.name, Verdict.UNSUPPORTED, reason, location=op.location, unsupported=[op.name])
    caveat = f"the kinds of {op.name} are numbered as in MLIR {_RENUMBERED_IN}"
    reason = f"{result.reason}, if {caveat}" if result.verdict is Verdict.REFUTED else result.reason
    return replace(result, reason=reason, assumptions=[*result.assumptions, caveat])


def _renumbered(module: Module, name: str) -> Operation | None:
    for op in Program(module, module.functions[name]).operations() if name in module.functions else ():
        if op.name in _KINDS and f'"{op.name}"' in module.text:
            given = op.attributes.get(_KINDS[op.name])
            kinds = given.values if isinstance(given, ArrayAttr) else (given,)
            if any(isinstance(kind, IntegerAttr) and kind.value > _LAST_STABLE_KIND for kind in kinds):
                return op
    return None
