"""The op that made a run undefined or a value poison, and the condition that it broke."""

from __future__ import annotations

from verifier.explaining.model import Fault
from verifier.explaining.slicing import Slice
from verifier.ir import DialectAttr, FloatType, IntegerType, Operation, ShapedType, element_of
from verifier.semantics.records import Ending, Hazard
from verifier.semantics.values import Scalar

_ENDINGS = {
    Ending.UNDEFINED: "undefined behaviour",
    Ending.RACE: "undefined behaviour",
    Ending.ABORTED: "abort",
    Ending.SPINS: "endless loop",
}

_PROMISES = {
    "nsw": "`nsw` promises no signed overflow",
    "nuw": "`nuw` promises no unsigned overflow",
    "exact": "`exact` promises that no bits are lost",
    "isExact": "`exact` promises that no bits are lost",
    "nneg": "`nneg` promises that the operand is not negative",
    "nnan": "`nnan` promises that there is no NaN",
    "ninf": "`ninf` promises that there is no infinity",
    "fast": "`fast` promises that there is no NaN and no infinity",
}


def hazard_fault(hazard: Hazard | None) -> Fault | None:
    if hazard is None or hazard.op is None or hazard.ending not in _ENDINGS:
        return None
    return Fault(_ENDINGS[hazard.ending], hazard.op.name, hazard.op.location.line, hazard.reason)


def poison_origin(slice: Slice) -> tuple[int, Fault] | None:
    """The last step of the slice that gives poison without being given any."""
    trace = slice.trace
    for at in sorted(slice.reached, reverse=True):
        op = trace.steps[at].op
        results, operands = (
            [trace.seen(at, *pair) for pair in pairs] for pairs in (trace.results(at), trace.operands(at))
        )
        if not any(each.holds_poison(slice.cell) for each in results):
            continue
        # An op with a region, or a call, may only hand on poison that was made inside it.
        inner = [trace.seen(at - 1, *pair) for pair in trace.operands(at - 1)] if at else []
        handed = at and trace.steps[at - 1].op in trace.structure.terminators
        if not any(each.holds_poison(slice.cell) for each in (*operands, *(inner if handed else ()))):
            return at, Fault("poison", op.name, op.location.line, _broken(op, trace.steps[at].operands))
    return None


def _broken(op: Operation, operands: tuple[object, ...]) -> str:
    """What can be told from the op's flags and types; an encoding does not say why it gives poison."""
    flagged = [name for name, value in op.attributes.items() if isinstance(value, DialectAttr)]
    words = {*op.attributes, *(word for name in flagged for word in op.flags(name))}
    result = element_of(op.type)
    amount = operands[-1].bits.known if operands and type(operands[-1]) is Scalar else None
    promises = [promise for flag, promise in _PROMISES.items() if flag in words]
    if op.name.rpartition(".")[2].startswith(("shl", "shr")):
        width = result.width if isinstance(result, IntegerType) else 64
        if not promises or (amount is not None and not 0 <= amount < width):
            return f"the shift amount must be less than the width of {result}"
    if promises:
        return ", and ".join(promises)
    if op.operands and isinstance(element_of(op.operands[0].type), FloatType) and not isinstance(result, FloatType):
        return f"the operand must fit in {result}"
    if op.regions and isinstance(op.type, ShapedType):
        return "an element is left unwritten, or two threads write it"
    if isinstance(op.type, ShapedType) and not any(isinstance(each.type, ShapedType) for each in op.operands):
        return "its elements are uninitialised"
    return "it gives poison for these operands" if op.operands else "it always gives poison"
