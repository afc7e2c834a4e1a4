"""Which results fail a run, and with what exit status."""

from dataclasses import dataclass
from enum import IntEnum

from verifier.findings import Finding, Run, Standing
from verifier.results import Need, Verdict


class Status(IntEnum):
    """The exit status of a command."""

    PROVED = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


@dataclass(frozen=True)
class Policy:
    """What --fail-on and --tolerate ask for."""

    fail_on: frozenset[Verdict] = frozenset(Verdict) - {Verdict.PROVED}
    tolerate: frozenset[Need] = frozenset()
    wants_proofs: bool = True  # a hunt looks for bugs, and claims nothing of the inputs that it did not report

    def mark(self, finding: Finding) -> None:
        """A tolerated need dismisses a counterexample. It excuses a function only if the other inputs are proved."""
        result = finding.result
        tolerated = result.verdict is Verdict.REFUTED and not self.tolerate.isdisjoint(result.needs)
        if tolerated and self.wants_proofs:
            steps = [each.result for each in finding.passes if each.result and not each.is_proved]
            is_open = any(each.other_inputs is not Verdict.PROVED for each in steps)
            if result.other_inputs is None or (is_open and result.other_inputs is Verdict.PROVED):
                result.other_inputs = Verdict.UNKNOWN
            tolerated = result.other_inputs is Verdict.PROVED
        finding.failing = finding.judged_as in self.fail_on and finding.standing is not Standing.KNOWN and not tolerated


def require_used_assumptions(run: Run) -> None:
    """Raises for an --assume that fits no function, which is likely a typing mistake."""
    signatures = [finding.arguments for finding in run.findings]
    if run.options.assume and None not in signatures and not run.interrupted:
        from verifier.rules import require_a_use

        require_a_use(run.options.assume, [each for each in signatures if each is not None])


def status_of(run: Run) -> Status:
    """The exit status, once the failing findings are marked. A run that checked nothing is no success."""
    failing = {finding.judged_as for finding in run.findings if finding.failing}
    if run.interrupted:
        return Status.INTERRUPTED
    if any(skipped.bad_input for skipped in run.skipped):
        return Status.BAD_INPUT
    if Verdict.REFUTED in failing:
        return Status.REFUTED
    return Status.UNDECIDED if failing or not run.findings else Status.PROVED
