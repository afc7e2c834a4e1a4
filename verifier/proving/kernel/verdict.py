"""The two rules that conclude `proved`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verifier.proving.pair import Pair
from verifier.results import Result, Verdict

if TYPE_CHECKING:
    from verifier.proving.kernel.proof import Proof


def by_identity(pair: Pair) -> Result | None:
    """Premise: the functions, and all that they reach, are the same but for names and locations.

    Conclusion: the target refines the source, as every program refines itself, whatever its ops mean.
    """
    if not pair.is_unchanged:
        return None
    for function in pair.before.functions():
        if function.problem:
            raise function.problem
    return Result(pair.source_name, Verdict.PROVED, changed=False)


def by_refinement(pair: Pair, proof: Proof) -> Result | None:
    """Premises:
    1. Every obligation of the proof is discharged.
    2. Its runs let buffers overlap, or the user has ruled that out, or neither run could tell.
    3. Each difference that the runs did not read is harmless, and is listed. Any other raises Unsupported.

    Conclusion: the target refines the source, on the inputs that meet the listed assumptions.

    Why: by 1, it does in the proof's model of memory. By 2, that stands for all inputs: distinct buffers can hold
    whatever overlapping ones do, as long as none is written, freed or compared. By 3, the runs saw all that matters.
    """
    from verifier.proving.kernel.refinement import is_observable
    from verifier.proving.kernel.unread import with_unread_differences

    source, target = proof.source.run, proof.target.run
    env = source.env
    if proof.open or (proof.overlap_matters and not (env.aliased or env.options.distinct_memrefs)):
        return None
    listed = [*pair.required, *(source.notes | target.notes), *proof.refinement.listed()]
    listed += [f"{op} has no encoding, and stands as an opaque call" for op in source.unmodelled | target.unmodelled]
    observable = is_observable(proof.source)
    result = Result(pair.source_name, Verdict.PROVED, observable=observable, assumptions=listed)
    result.strategies = proof.strategies
    return with_unread_differences(result, pair, env.options)
