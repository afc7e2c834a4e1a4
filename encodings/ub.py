"""The ub dialect."""

from verifier.errors import Unsupported
from verifier.ir import DialectAttr, Operation
from verifier.semantics import Execution, Jumps, Value, op
from verifier.terms import TRUE

WHOLLY_POISON = DialectAttr("ub.poison")


@op("ub.poison", syntax="attr-dict (< $value >)? : type($result)", defaults={"value": WHOLLY_POISON})
def poison(run: Execution, op: Operation) -> Value:
    if op.attributes["value"] != WHOLLY_POISON:
        raise Unsupported(f"poison of the kind {op.attributes['value']}", op.location, "partial poison")
    return run.poison(op.type)


@op("ub.unreachable", results="", syntax="attr-dict", terminator=True)
def unreachable(run: Execution, op: Operation) -> Jumps:
    run.undefined_if(TRUE, "ub.unreachable is reached")
    return Jumps([])
