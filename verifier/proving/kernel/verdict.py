"""The rules that conclude `proved`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from verifier.errors import Unsupported
from verifier.ir import ElidedElements, Module
from verifier.proving.pair import Pair
from verifier.results import Result, Verdict
from verifier.semantics.records import Ending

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
    values = (value for op in pair.before.operations() for value in op.attributes.values())
    is_elided = any(isinstance(value, ElidedElements) for value in values)
    listed = ["each constant without data holds the same elements on both sides"] if is_elided else []
    return Result(pair.source_name, Verdict.PROVED, changed=False, assumptions=listed)


def by_refinement(pair: Pair, proof: Proof) -> Result | None:
    """Premises:
    1. Every obligation of the proof is discharged.
    2. Its runs let buffers overlap, or the user has ruled that out, or neither run could tell.
    3. Each difference that the runs did not read is harmless, and is listed. Any other raises Unsupported.

    Conclusion: the target refines the source, on the inputs that meet the listed assumptions.

    Why: by 1, it does in the proof's model of memory. By 2, that stands for all inputs: distinct buffers can hold
    whatever overlapping ones do, as long as none is written, freed or compared. By 3, the runs saw all that matters.
    """
    from verifier.proving.kernel.assumptions import SourceAssumptions
    from verifier.proving.kernel.refinement import is_observable
    from verifier.proving.kernel.unread import with_unread_differences

    source, target = proof.source.run, proof.target.run
    env = source.env
    if proof.open or (proof.overlap_matters and not (env.aliased or env.options.distinct_memrefs)):
        return None
    if not env.options.distinct_memrefs and any(run.memory.may_overlap_in_bytes for run in (source, target)):
        problem = "pointers that are accessed with different types, or misaligned, may overlap"
        raise Unsupported(
            f"{problem}; it is proved if they do not (--distinct-memrefs)", subject="overlapping pointers"
        )
    listed = [*pair.required, *(source.notes | target.notes), *proof.refinement.listed()]
    listed += [f"{op} has no encoding, and stands as an opaque call" for op in source.unmodelled | target.unmodelled]
    observable = is_observable(proof.source)
    result = Result(pair.source_name, Verdict.PROVED, observable=observable, assumptions=listed)
    result.strategies, result.threads = proof.strategies, source.convention.threads
    result.value_bound = proof.refinement.bound if proof.refinement.uses_bound else None
    assumed = [hazard.reason for hazard in target.hazards if hazard.ending is Ending.ASSUMED_AWAY]
    result.established = list(dict.fromkeys([*assumed, *SourceAssumptions(target).listed()]))
    return with_unread_differences(result, pair, env.options)


class Link(NamedTuple):
    """One step of a pipeline: the texts of its two modules, and the verdict on a function in them."""

    source: str
    target: str
    result: Result | None  # there need be none if the texts are the same


def by_transitivity(name: str, source: str, target: str, links: Sequence[Link]) -> Result | None:
    """Premises:
    1. The links lead from the text `source` to the text `target`: each starts from the text that the one before gave.
    2. In each link, the texts are the same, or the function `name` is proved.
    3. All these proofs are about the same number of threads. One about a single thread would see no race.

    Conclusion: the target refines the source, under the links' calling conventions applied in turn, on the inputs for
    which each program meets the assumptions that are listed with it.

    Why: no op's meaning depends on its side, so a program behaves alike as one link's target and as the next one's
    source, and refinement is transitive. A convention gives a link's target some of its inputs, and the next link holds
    for all of them. What a link has shown of its target, the next need not assume.
    """
    if [source, *(link.target for link in links)] != [*(link.source for link in links), target]:
        return None
    changes: dict[int, Result] = {}
    for number, (before, after, result) in enumerate(links, 1):
        if before == after:
            continue
        if result is None or result.name != name or result.verdict is not Verdict.PROVED:
            return None
        if result.changed:
            changes[number] = result
    if len({result.threads for result in changes.values()}) > 1:
        return None
    assumed: dict[str, list[int]] = {}
    established: list[str] = []
    for number, result in changes.items():
        for text in result.assumptions:
            if text not in established:
                assumed.setdefault(text, []).append(number)
        established = result.established
    first = list(changes)[:1]
    listed = [text if numbers == first else f"{text} ({_passes(numbers)})" for text, numbers in assumed.items()]
    observable = all(changes[number].observable for number in first)
    return Result(name, Verdict.PROVED, changed=bool(changes), observable=observable, assumptions=listed)


def unfused_in_steps(source: Module) -> tuple[str, ...]:
    """The fused ops that every link of a pipeline may read as fused or not, as `llvm.intr.fmuladd` is, to which MLIR
    lowers them. They are those that the pipeline's source lacks.

    Why: the source then means the same under both readings, and the target can do no less under the wider one.
    """
    used = {op.name for function in source.functions.values() for op in function.op.walk()}
    return tuple(name for name in ("vector.fma", "vector.outerproduct") if name not in used)


def _passes(numbers: Sequence[int]) -> str:
    """As in "passes 2, 5-7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pass{'es' * (len(numbers) > 1)} {spans}"
