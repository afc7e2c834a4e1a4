"""Unranked memrefs and tensors.

One that was cast keeps the rank it had, so it may only go where no other can join it. Any other is an `Unranked`.
"""

from __future__ import annotations

from collections.abc import Callable

from verifier.errors import Unsupported
from verifier.ir import Function, SSAValue, SymbolRef
from verifier.semantics import Execution, Index, Scalar, Tensor, Unranked
from verifier.terms import Term, within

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


def dimension(run: Execution, value: Unranked, index: Scalar) -> Scalar:
    at = run.defined(index, "the dimension")
    run.undefined_if(~within(at, value.rank), "there is no such dimension")
    return Scalar(value.size(at))


def reshaped(run: Execution, sizes: Tensor, count: Term, element: Callable[[Term], Scalar] | None) -> Unranked:
    """So many elements, in the shape that `sizes` lists."""

    def check(at: Index) -> None:
        run.undefined_if(run.defined(sizes.at(at), "a size") < 0, "a size is negative", documented=False)

    run.for_all(sizes.shape, check)
    result = Unranked(sizes.shape[0], lambda at: sizes.at([at]).bits, element)
    run.undefined_if(result.count != count, "the counts of elements differ", documented=False)
    return result
