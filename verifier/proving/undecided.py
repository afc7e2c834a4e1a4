"""The verdicts `bounded` and `unknown`, with what stood in the way of a decision."""

from __future__ import annotations

from verifier.proving.counterexamples.replay import require_modelled
from verifier.proving.progress import Progress
from verifier.results import Result, Verdict
from verifier.smt import Answer


def undecided(progress: Progress) -> Result:
    result = _without_lines(progress)
    if flags := ",".join(progress.missing_flags):
        reason = f"the values agree if the source has --fastmath {flags}, and no replay showed more of a difference"
        return Result(result.name, Verdict.UNKNOWN, reason)
    simulations = [(proof.first_unmatched, proof.open[0]) for proof in progress.simulations if proof.open]
    if partings := [found for first, failed in simulations if first and (found := first(failed.broken))]:
        source, target = max(partings, key=lambda ops: ops[1].location.line)
        result.reason += (
            f"; the programs first part at line {source.location.line} of the source ({source.name})"
            f" and line {target.location.line} of the target ({target.name})"
        )
    return result


def _without_lines(progress: Progress) -> Result:
    name, search = progress.inquiry.pair.source_name, progress.search
    require_modelled(*(outcome for proof in progress.proofs for outcome in (proof.source, proof.target)))
    if search.zero_sign:
        reason = f"for some input, {search.zero_sign.words}; no other difference was found, and a reordered sum"
        return Result(name, Verdict.UNKNOWN, f"{reason} is not refuted for the sign of a zero")
    tried = next((proof for proof in progress.proofs or progress.simulations if proof.open), None)
    failed = f"it could not be shown that {tried.open[0].claim}" if tried else progress.obstacle
    if tried and tried.failures:
        failed += f" ({tried.failures[-1]})"
    if tried and (gained := tried.target.run.fastmath.flags_used - tried.source.run.fastmath.flags_used):
        failed += f" (only the target has {', '.join(sorted(gained))})"
    if search.approximation:
        return Result(name, Verdict.UNKNOWN, f"{failed}; a replay differs, but refutes nothing: {search.approximation}")
    if (trips := search.bound_reached) and (not tried or tried.has_loops):
        reason = f"no counterexample with up to {trips} trips of each loop, and no proof: {failed}"
        return Result(name, Verdict.BOUNDED, reason)
    if tried and tried.answer in (Answer.SAT, Answer.MAYBE):
        return Result(name, Verdict.UNKNOWN, f"{failed}, and no replay showed a difference")
    reason = failed if failed and not tried else f"the budget of work ran out while {progress.step} (--effort)"
    return Result(name, Verdict.UNKNOWN, reason)
