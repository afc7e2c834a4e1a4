"""A hunt's scheduler: which seed has the next round, and what follows from each answer."""

from __future__ import annotations

import math
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from verifier.findings import Skipped
from verifier.hunting.dedup import Deduplicator
from verifier.hunting.generation import Generated, Round
from verifier.hunting.journal import Effort, Journal
from verifier.hunting.oracle import CHECKED, Suspect, Tally
from verifier.hunting.seeds import Seed
from verifier.hunting.triage import Case, Triaged
from verifier.workers.executor import Executor, Outcome, Task, drain

FATES = (*CHECKED, "unsupported", "unchanged", "declined", "invalid", "too much for the compiler", "lost")


@dataclass(frozen=True)
class Limits:
    """When a hunt stops, and what one mutant may cost."""

    budget: float  # seconds, after which no round starts
    mutant_timeout: float  # seconds for one mutant
    rounds: float = math.inf  # for each seed


class Campaign:
    """Hands out rounds and triage to the workers until the budget is spent."""

    def __init__(self, journal: Journal, dedup: Deduplicator, limits: Limits, names: Sequence[str]) -> None:
        """`names` are globs: the functions to vary."""
        self._names = names
        self._journal, self._dedup, self._limits = journal, dedup, limits
        self._seeds: dict[str, Seed] = {}
        self._idle: dict[str, float] = {}  # the seeds that may have a round, and when each is due
        self._cases: list[Case] = list(journal.cases.values())  # those that wait for a worker
        self._end = math.inf
        self.usable = 0  # seeds
        self.skipped: list[Skipped] = []

    def run(self, executor: Executor, sources: Iterable[Outcome | Task]) -> Iterator[Case | None]:
        """Yields after each answer: the case if it has just become a finding, or else None."""
        for outcome in drain(executor, sources):
            self._take(outcome)
        self._end = time.monotonic() + self._limits.budget
        for outcome in drain(executor, (), more=self._next):
            yield self._take(outcome)

    def fates(self) -> dict[str, int]:
        total = Counter[str]()
        for effort in self._journal.efforts.values():
            total.update(effort.counts)
        return {fate: total[fate] for fate in FATES if total[fate]}

    def _next(self) -> Task | None:
        if self._cases:
            return self._cases.pop(0)
        if not self._idle or time.monotonic() > self._end:
            return None
        identity = min(self._idle, key=self._idle.__getitem__)
        del self._idle[identity]
        corpus = self._journal.efforts[identity].corpus
        return Round(self._seeds[identity], corpus, self._journal.seed, self._limits.mutant_timeout)

    def _take(self, outcome: Outcome) -> Case | None:
        efforts = self._journal.efforts
        match outcome:
            case Skipped():
                self.skipped.append(outcome)
            case Seed(identity=identity) if identity not in self._seeds and self._is_wanted(outcome):
                efforts.setdefault(identity, Effort())
                self.usable += 1
                self._enlist(outcome)
            case Generated(_, None):
                self.usable -= 1
            case Generated(seed, corpus) if corpus:
                efforts[seed.identity].corpus = corpus
                self._enlist(seed)
            case Tally(origin, seconds, counts) if origin in efforts:
                efforts[origin].seconds += seconds
                efforts[origin].counts.update(+counts)
                if origin in self._idle:
                    self._enlist(self._seeds[origin])
            case Suspect(mutant):
                self._cases += filter(None, [self._dedup.open(outcome, self._seeds[mutant.origin])])
            case Triaged(_, is_final) if case := self._dedup.follow(outcome):
                if is_final:
                    return case
                self._cases.append(case)
        return None

    def _is_wanted(self, seed: Seed) -> bool:
        return any(fnmatchcase(seed.name, glob.lstrip("@")) for glob in self._names)

    def _enlist(self, seed: Seed) -> None:
        self._seeds[seed.identity] = seed
        effort = self._journal.efforts[seed.identity]
        if effort.corpus.rounds < self._limits.rounds:
            # The seeds that have had no round come first, in an order that mixes the files.
            place = zlib.crc32(f"{self._journal.seed} {seed.identity}".encode())
            self._idle[seed.identity] = effort.seconds / _weight(effort.counts) if effort.corpus.rounds else -place


def _weight(counts: Counter[str]) -> float:
    """A seed's share of the time. It grows with its mutants that can be checked, and those with new features."""
    mutants = 1 + sum(counts[fate] for fate in FATES)
    checked = sum(counts[fate] for fate in CHECKED) - counts["vacuous"]
    return (0.02 + checked / mutants) * (0.25 + counts["novel"] / mutants)
