"""Results that may depend on an order that MLIR leaves open."""

from __future__ import annotations

from verifier.ir import Block, Operation
from verifier.semantics import Execution

# For floats this holds but for rounding, which is the flag "reassoc".
ASSOCIATIVE_AND_COMMUTATIVE = frozenset(
    f"arith.{name}"
    for names in ("addi muli andi ori xori", "minsi maxsi minui maxui", "addf mulf minimumf maximumf minnumf maxnumf")
    for name in names.split()
) | {"complex.add"}
EQUALITY_PREDICATES = (0, 1)


def is_order_free(combiner: Block) -> bool:
    """Whether a block that combines its two arguments is evidently associative and commutative."""
    arguments = set(combiner.arguments)
    *steps, end = combiner.operations
    if not steps or end.operands != steps[-1].results or set(steps[0].operands) != arguments:
        return False
    match steps:
        case [only]:
            # Whether a partial sum overflows depends on the order.
            return only.name in ASSOCIATIVE_AND_COMMUTATIVE and not only.flags("overflowFlags")
        case [Operation(name="arith.cmpi") as compare, Operation(name="arith.select") as select]:
            picks_one = select.operands[:1] == compare.results and set(select.operands[1:]) == arguments
            return picks_one and compare.int("predicate") not in EQUALITY_PREDICATES
    return False


def regroups_itself(combiner: Operation) -> bool:
    """Whether a combining op is written with `reassoc`. Its freedom then goes beyond its reduction."""
    return not combiner.flags("fastmath").isdisjoint({"reassoc", "fast"})


def depends_on_order(run: Execution, op: Operation, what: str) -> None:
    """Record that `what` depends on an open order. A source may take the ascending one; a target is not proved."""
    run.fastmath.excuse("order")
    run.fastmath.unordered[op] = what
