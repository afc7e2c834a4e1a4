"""Uses of a pointer that is cast to an integer. The only one modelled is to round it up and cast it back."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from verifier.errors import Unsupported
from verifier.ir import Block, IndexType, IntegerType, Operation, SSAValue
from verifier.semantics.environment import Environment
from verifier.semantics.views import POINTER


@lru_cache(maxsize=8)
def _graph(
    function: Operation,
) -> tuple[dict[SSAValue, Operation], dict[SSAValue, list[Operation]], dict[Operation, Block]]:
    """The op that makes each value, the ops that use it, and each op's block."""
    blocks = {op: b for outer in function.walk() for r in outer.regions for b in r.blocks for op in b.operations}
    users: dict[SSAValue, list[Operation]] = {}
    for op in blocks:
        for operand in op.operands:
            users.setdefault(operand, []).append(op)
    return {result: op for op in blocks for result in op.results}, users, blocks


def _kinds(env: Environment, op: Operation) -> tuple[set[str], str]:
    """Those of the operands and of the result, for an op that only computes one value from others."""

    def kind(value: SSAValue) -> str:
        model = env.model(value.type)
        return "pointer" if model == POINTER else "integer" if isinstance(model, IntegerType | IndexType) else "other"

    is_call = op.has("callee") or "call" in op.name.rpartition(".")[2]
    if op.regions or len(op.results) != 1 or is_call or env.dialects.encoding(op.name) is None:
        return {"other"}, "other"
    return set(map(kind, op.operands)), kind(op.results[0])


def is_only_realigned(env: Environment, function: Operation, to_integer: Operation) -> bool:
    """Whether the op's result goes through nothing but integer arithmetic, and ends in casts to pointers."""
    users, reached = _graph(function)[1], [to_integer]
    for op in reached:
        for user in users.get(op.results[0], ()):
            operands, result = _kinds(env, user)
            if operands != {"integer"} or result == "other":
                return False
            if result == "integer" and user not in reached:
                reached.append(user)
    return True


def address_origin(
    env: Environment, function: Operation, from_integer: Operation, casts: Collection[Operation]
) -> SSAValue | None:
    """The pointer from whose address the op's operand was computed, or None if that was from constants alone.

    `casts` are the ops that have turned a pointer into an integer.
    """
    makers, _, blocks = _graph(function)
    values, origins = list(from_integer.operands), []
    is_constant = True
    for value in values:
        op = makers.get(value)
        operands, _ = _kinds(env, op) if op else ({"other"}, "")
        if op and op in casts and blocks[op] is blocks[from_integer]:
            origins.append(op.operands[0])
        elif op and operands <= {"integer"}:
            values += [each for each in op.operands if each not in values]
        else:
            is_constant = False
    if len(set(origins)) > 1 or not (origins or is_constant):
        message = "a pointer made from an integer that is not plainly one address"
        raise Unsupported(message, from_integer.location, from_integer.name)
    return origins[0] if origins else None
