"""Many tasks of a few milliseconds each, sent to a worker together."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from verifier.workers.executor import Executor, Outcome, Products, Task, attempt

_SIZE = 64
_SLICE = 0.25  # seconds after which a batch hands back the tasks that it has not begun


@dataclass(frozen=True)
class Batch(Task):
    """Several small tasks as one.

    A task that one of its tasks leads to runs next, on the same worker. It must not take longer than they may.
    """

    tasks: tuple[Task, ...]

    @property
    def deadline(self) -> float:
        return _SLICE + max((task.deadline for task in self.tasks), default=1.0)

    def run(self) -> Products:
        started, waiting = time.monotonic(), list(self.tasks)
        outcomes: list[Outcome] = []
        while waiting and time.monotonic() - started < _SLICE:
            products = attempt(waiting.pop(0))
            waiting[:0] = [product for product in products if isinstance(product, Task)]
            outcomes += [product for product in products if not isinstance(product, Task)]
        return [*outcomes, *batches(waiting, (len(waiting) + 1) // 2 or 1)]

    def lost(self, why: str) -> Products:
        return batches(self.tasks, 1) if len(self.tasks) > 1 else [each for t in self.tasks for each in t.lost(why)]


def batches(tasks: Sequence[Task], size: int = _SIZE) -> list[Batch]:
    return [Batch(tuple(tasks[at : at + size])) for at in range(0, len(tasks), size)]


@dataclass(frozen=True)
class Steered:
    """An executor that revises or drops the tasks of a batch at the last moment, by what is known then."""

    executor: Executor
    revise: Callable[[Task], Task | None]

    @property
    def slots(self) -> int:
        return self.executor.slots

    def submit(self, task: Task) -> Future[Products]:
        if isinstance(task, Batch):
            task = Batch(tuple(filter(None, map(self.revise, task.tasks))))
        return self.executor.submit(task)

    def close(self) -> None:
        self.executor.close()
