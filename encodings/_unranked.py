"""Unranked memrefs and tensors. One keeps the rank it was cast from, so it may only go where no other can join it."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import Function, SSAValue, SymbolRef
from verifier.semantics import Execution

from ._uses import uses_in

_USERS = (
    "tensor.cast",
    "tensor.dim",
    "tensor.rank",
    "memref.cast",
    "memref.dim",
    "memref.rank",
    "memref.dealloc",
    "builtin.unrealized_conversion_cast",
)


def require_one_rank(run: Execution, unranked: SSAValue) -> None:
    reached: list[tuple[Function, SSAValue]] = [(run.calls[-1], unranked)]
    for function, value in reached:
        for user in uses_in(function.op).users.get(value, ()):
            if user.name in _USERS:
                continue
            called = run.module.lookup(user.attr("callee", SymbolRef), function) if user.name == "func.call" else None
            if (callee := run.module.function_of(called)) is None:
                raise Unsupported(f"{user.name} is given the unranked {value.type}", user.location, "unranked value")
            arguments = callee.body.blocks[0].arguments if callee.body else ()
            passed = [(callee, x) for x, given in zip(arguments, user.operands, strict=False) if given is value]
            reached += [each for each in passed if each not in reached]
