"""Addresses that are only compared with one another, as deallocation asks whether two memrefs have one buffer."""

from __future__ import annotations

from verifier.ir import I64, INDEX, Operation, SSAValue
from verifier.semantics import Execution

from ._uses import Uses, uses_in

EQUALITIES = (0, 1)  # eq and ne, among the predicates of both comparisons


def compared_with(run: Execution, address: Operation) -> list[Operation] | None:
    """The ops of its kind whose results its own is tested for equality with. None if it has any other use."""
    uses, values, found = uses_in(run.calls[-1].op), [address.results[0]], []
    for value in values:
        for user in uses.users.get(value, ()):
            if _keeps_bits(user):
                values.append(user.results[0])
            elif user.name in ("arith.cmpi", "llvm.icmp") and user.int("predicate") in EQUALITIES:
                makers = [x for each in user.operands if (x := _origin(uses, each)) and x.name == address.name]
                if len(makers) != 2:
                    return None
                found += makers
            else:
                return None
    return found


def _keeps_bits(op: Operation) -> bool:
    types = [each.type for each in (*op.operands, *op.results)]
    return op.name == "builtin.unrealized_conversion_cast" and types in ([INDEX, I64], [I64, INDEX])


def _origin(uses: Uses, value: SSAValue) -> Operation | None:
    while (maker := uses.maker.get(value)) and _keeps_bits(maker):
        value = maker.operands[0]
    return maker
