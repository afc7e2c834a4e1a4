"""Grouping suspects into bugs, so that each bug is reported once."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from verifier.errors import Location
from verifier.findings import Finding
from verifier.hunting.journal import Journal
from verifier.hunting.oracle import Suspect
from verifier.hunting.seeds import Seed
from verifier.hunting.triage import Bug, Case, Triaged
from verifier.results import Kind

_LONGEST_NAME = 50


class Deduplicator:
    """The bugs found so far, each with its best case."""

    def __init__(self, journal: Journal, is_known: Callable[[Bug], bool]) -> None:
        self._journal, self._is_known = journal, is_known
        self.bugs: dict[Bug, Case] = {}
        self.hidden: set[Bug] = set()
        self.restoring = {number for number, case in journal.cases.items() if case.bug}
        self.gone: list[Case] = []  # findings of an earlier run that did not show again

    def open(self, suspect: Suspect, seed: Seed) -> Case | None:
        """A case for the 1st, 2nd, 4th... suspect of a seed and kind, as most of those show the same bug."""
        journal, sort = self._journal, " ".join(["suspect", suspect.kind, *suspect.needs])
        counts = journal.efforts[seed.identity].counts
        counts[sort] += 1
        if counts[sort].bit_count() > 1:
            return None
        journal.numbered += 1
        case = journal.cases[journal.numbered] = Case(journal.numbered, seed.job, suspect.mutant, seed.line)
        return case

    def follow(self, triaged: Triaged) -> Case | None:
        """The case, if it is worth going on with or has become its bug's finding."""
        case, cases = triaged.case, self._journal.cases
        is_old = case.number in self.restoring
        self.restoring.discard(case.number)
        if not case.bug or not case.finding:
            if is_old:  # it stays in the journal, as the check may only have lacked time
                self.gone.append(case)
            else:
                del cases[case.number]
            return None
        if self._is_known(case.bug):
            self.hidden.add(case.bug)
            if not is_old:
                del cases[case.number]
            return None
        rival = self.bugs.get(case.bug)
        is_covered = not is_old and any(bug.covers(case.bug) for bug in self.bugs)
        if is_covered or (rival and _doubt(rival) <= _doubt(case)):
            del cases[case.number]
            return None
        cases[case.number] = case
        if triaged.is_final:
            if rival:
                del cases[rival.number]
            self.bugs[case.bug] = case
        return case

    def findings(self) -> list[Finding]:
        """One for each bug. Those that need nothing come first, and among them the confirmed ones, by kind."""

        def rank(finding: Finding) -> tuple[bool, bool, int, str]:
            result = finding.result
            kinds: list[Kind | None] = list(Kind)
            return bool(result.needs), not finding.extra["confirmed"], kinds.index(result.kind), finding.extra["folder"]

        return sorted(map(finding_of, self.bugs.values()), key=rank)


def _doubt(case: Case) -> int:
    assert case.finding
    return len(case.finding.result.needs)


def finding_of(case: Case) -> Finding:
    """A case's finding as reports show it: at the place of its seed."""
    found, bug, key = case.finding, case.bug, case.job.key
    assert found and bug
    is_pattern = not bug.culprit.startswith("[")
    short = bug.culprit.partition("<")[0].rpartition("::")[2] if is_pattern else f"{bug.pass_name} {bug.culprit}"
    folder = "-".join(re.findall(r"\w+", f"{case.number} {short}"[:_LONGEST_NAME], re.ASCII))
    extra = {
        "culprit": bug.culprit,
        "confirmed": found.extra.get("confirmed"),
        "mutations": list(case.mutant.steps),
        "folder": folder,
    }
    return replace(
        found,
        key=key,
        result=replace(found.result, location=Location(key.file, case.line)),
        pass_name=bug.pass_name,
        pattern=bug.culprit if is_pattern else None,
        extra=extra,
        smallest=found,
    )
