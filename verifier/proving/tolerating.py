"""What remains of a refuted pair without the disputed cases that --tolerate names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.pair import HUGE, Pair
from verifier.results import Need, Result, Verdict
from verifier.semantics import Dialects, Scalar, Tensor, Value, known_count, positions
from verifier.semantics.entry import Precondition
from verifier.semantics.environment import Environment
from verifier.terms import INT, Term, all_of
from verifier.terms.clock import OutOfTime

_MOST_ELEMENTS = 64  # of a vector or tensor, for each to be bounded


def on_other_inputs(
    pair: Pair, options: Options, refutation: Result, check: Callable[[Pair, Options], Result]
) -> Verdict | None:
    """The verdict once each tolerated need that a counterexample has is ruled out. None if it has no such need.

    A need that is not wholly ruled out, such as a huge value in memory, comes up again and leaves it `unknown`.
    """
    result, excluded = refutation, set[Need]()
    while result.verdict is Verdict.REFUTED and (tolerated := set(result.needs).intersection(options.tolerate)):
        if tolerated <= excluded:
            return Verdict.UNKNOWN
        excluded |= tolerated
        with suppress(Unsupported, OutOfTime):
            result = check(*_without(pair, options, excluded))
            continue
        return Verdict.UNKNOWN
    return result.verdict if excluded else None


def _without(pair: Pair, options: Options, needs: set[Need]) -> tuple[Pair, Options]:
    encoding = Dialects.load(options.encodings).encoding
    opaque = sorted(
        {op.name for side in (pair.before, pair.after) for op in side.operations() if not encoding(op.name)}
    )
    if Need.HUGE_VALUE in needs:
        pair = replace(pair, requires=(*pair.requires, Precondition("", _is_moderate)))
    return pair, replace(
        options,
        poison_inputs=options.poison_inputs and Need.POISON_ARGUMENT not in needs,
        distinct_memrefs=options.distinct_memrefs or Need.ALIASING in needs,
        fastmath=(*options.fastmath, *["nsz"] * (Need.SIGNED_ZERO in needs)),
        pure=(*options.pure, *opaque * (Need.OPAQUE_OP in needs)),
        disregarded=tuple(sorted(needs)),
        show_formula=False,
        emit_smt=None,
    )


def _is_moderate(env: Environment, arguments: Mapping[str, Value]) -> Term:
    values = list(arguments.values())
    small = [x for x in values if isinstance(x, Tensor) and 0 < (known_count(x.shape) or 0) <= _MOST_ELEMENTS]
    values += [tensor.at(index) for tensor in small for index in positions(tensor.shape)]
    scalars = (value.bits for value in values if type(value) is Scalar)
    return all_of((bits >= -HUGE) & (bits <= HUGE) for bits in scalars if bits.sort is INT)
