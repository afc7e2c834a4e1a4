"""The limit on a convention of ownership that was inferred from the target: it may excuse frees, and nothing else."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Result, Verdict
from verifier.semantics import Dialects


def confirmed(result: Result, pair: Pair, options: Options, prove: Callable[[Pair], Result]) -> Result:
    """A proof stands if, with its frees left out, the target is also right where opaque code keeps its buffers."""
    if result.verdict is not Verdict.PROVED or pair.passes is not None or pair.ignores_frees:
        return result
    convention, encoding = pair.convention(options), Dialects.load(options.encodings).encoding
    if not convention.ownership or convention.returns_owned:
        return result
    is_closed = all(each.body for each in pair.before.functions())
    if is_closed and all(encoding(op.name) for op in pair.before.operations()):
        return result
    if prove(replace(pair, ignores_frees=True)).verdict is Verdict.PROVED:
        return result
    reason = "it is proved if callees keep no buffer and return fresh ones (--convention ownership)"
    return Result(result.name, Verdict.UNKNOWN, f"the target does more than free buffers; {reason}")
