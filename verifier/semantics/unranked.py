"""Tensors and memrefs whose rank is known only at run time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verifier.errors import Unsupported
from verifier.ir import UnrankedType
from verifier.results import Role, Unknown
from verifier.semantics.values import Scalar
from verifier.terms import INT, Accumulator, Symbol, Term, fold, index_below, integer, product_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

LARGEST_WRITTEN_OUT = 64  # rank


@dataclass(frozen=True, eq=False)
class Unranked:
    """An unranked argument, or a reshape to an unranked type. Only ops marked `unranked` are given one."""

    rank: Term
    size: Callable[[Term], Term]  # of a dimension
    element: Callable[[Term], Scalar] | None  # at a row-major position; None for a memref

    @staticmethod
    def argument(run: Execution, name: str, type: UnrankedType) -> Unranked:
        env, most = run.env, run.env.size_limit - 1
        if len(run.op.regions[0].blocks) > 1:  # branches would have to merge them
            raise Unsupported(f"the unranked type {type} in a function of several blocks", subject="unranked value")
        run.zero(type.element)  # an element that has no semantics must fail now, and not lazily
        run.note(f"the rank and the sizes of an unranked argument are below 2^{most.bit_length()}")
        rank = env.unknown(Unknown(f"the rank of {name}", Role.SIZE, 0), low=0, high=most)
        size = env.unknown(Unknown(f"the sizes of {name}", Role.SIZE, 0), low=0, high=most)
        return Unranked(
            rank(), size, (lambda at: env.scalar(name, type.element, (at,))) if type.kind == "tensor" else None
        )

    @property
    def count(self) -> Term:
        """Of its elements."""
        if (rank := self.rank.known) is not None and rank <= LARGEST_WRITTEN_OUT:
            return product_of(self.size(integer(at)) for at in range(rank))
        at, variable = index_below(self.rank), Symbol("count", INT, local=True)
        product = Accumulator(variable, integer(1), variable() * self.size(at()))
        return fold(at, self.rank, [product], product)
