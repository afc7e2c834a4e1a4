"""Tasks that run in parallel, and work that needs all their outcomes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.findings import Finding
from verifier.workers.executor import OUT_OF_TIME, Executor, Note, Outcome, Products, Progress, Task, drain

Continuation = Callable[[list[list[Outcome]]], Products]
Filter = Callable[[Outcome], bool]


def join(tasks: Sequence[Task], then: Continuation, holds: Filter | None = None) -> Products:
    """Runs the tasks and all that they lead to, and gives `then` the outcomes of each. It takes `drain_with_joins`.

    `then` runs in the main process, so it leaves real work to tasks. What `holds` refuses is reported at once.
    """
    if not tasks:
        return then([])
    key = os.urandom(16)
    parts = [_Part(key, at, task) for at, task in enumerate(tasks)]
    return [_Join(key, then, holds, len(tasks), [[] for _ in tasks]), *parts]


@dataclass
class _Join(Note):
    """What the main process knows of a join."""

    key: bytes
    then: Continuation
    holds: Filter | None
    unfinished: int
    outcomes: list[list[Outcome]]


@dataclass(frozen=True)
class _Done(Note):
    """The outcomes of one task of a join, and the number of tasks that it led to."""

    key: bytes
    position: int
    outcomes: list[Outcome]
    further: int


@dataclass(frozen=True)
class _Part(Task):
    """A task of a join."""

    key: bytes
    position: int
    task: Task

    @property
    def deadline(self) -> float:
        return self.task.deadline

    def run(self) -> Products:
        return self._marked(self.task.run())

    def lost(self, why: str) -> Products:
        is_fault = why != OUT_OF_TIME
        products = self.task.lost(why)
        return self._marked([replace(x, is_lost=True) if is_fault and isinstance(x, Finding) else x for x in products])

    def _marked(self, products: Products) -> Products:
        apart = [each for each in products if isinstance(each, _Join | _Part)]  # an inner join goes its own way
        own = [each for each in products if not isinstance(each, _Join | _Part)]
        tasks = [replace(self, task=each) for each in own if isinstance(each, Task)]
        outcomes = [each for each in own if not isinstance(each, Task)]
        return [_Done(self.key, self.position, outcomes, len(tasks)), *tasks, *apart]


def drain_with_joins(
    executor: Executor, work: Iterable[Outcome | Task], progress: Progress | None = None
) -> Iterator[Outcome]:
    """As `drain`, for work that may hold joins."""
    progress = progress or Progress()
    joins: dict[bytes, _Join] = {}
    ready: deque[Task] = deque()

    def settled(products: Products) -> Iterator[Outcome]:
        for each in products:
            if isinstance(each, Task):
                ready.append(each)
                progress.known += 1
            elif isinstance(each, _Join):
                joins[each.key] = each
            elif isinstance(each, _Done):
                joined = joins[each.key]
                for outcome in each.outcomes:
                    if joined.holds is None or joined.holds(outcome):
                        joined.outcomes[each.position].append(outcome)
                    else:
                        yield outcome
                joined.unfinished += each.further - 1
                if not joined.unfinished:
                    yield from settled(joins.pop(each.key).then(joined.outcomes))
            else:
                yield each

    for outcome in drain(executor, work, progress, lambda: ready.popleft() if ready else None):
        yield from settled([outcome])
