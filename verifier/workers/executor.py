"""Work as small tasks that may be killed, and the interface of what runs them."""

from __future__ import annotations

import errno
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from typing import Protocol

from verifier.errors import InputError
from verifier.findings import Finding, Skipped


class Note:
    """An outcome that is for the command which made the task, and not for the report."""


Outcome = Finding | Skipped | Note

GRACE = 1.5  # seconds past --timeout in which a check may still stop by itself
OUT_OF_TIME = "out of time"
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)  # every other task would fail too


class WorkerLost(Exception):
    """A worker ended before its task did. The message says how."""


class Task(ABC):
    """A picklable piece of work, which gives outcomes and further tasks."""

    @property
    @abstractmethod
    def deadline(self) -> float:
        """The seconds after which its worker is killed."""

    @abstractmethod
    def run(self) -> Sequence[Outcome | Task]:
        """Does the work, in a worker. An `InputError` ends the whole run."""

    @abstractmethod
    def lost(self, why: str) -> Sequence[Outcome | Task]:
        """What stands in for `run` when that failed or its worker died."""


Products = Sequence[Outcome | Task]


class Executor(Protocol):
    """What runs tasks: processes of this machine, or a cluster."""

    @property
    def slots(self) -> int:
        """How many tasks to have in flight."""

    def submit(self, task: Task) -> Future[Products]:
        """Starts `attempt(task)`. The future fails with `TimeoutError` past the task's deadline."""

    def close(self) -> None:
        """Stops all work, and leaves no process behind."""


@dataclass
class Progress:
    """Tasks done, of those known so far."""

    done: int = 0
    known: int = 0


def attempt(task: Task) -> Products:
    """Runs a task. Only bad input and a full disk raise."""
    try:
        return task.run()
    except InputError as error:
        error.__cause__ = error.__context__ = None  # once Dask is imported, pickle takes these along, and may fail
        raise
    except MemoryError:
        why = "out of memory"
    except Exception as error:  # a fault of ours costs one task, not the run
        if isinstance(error, OSError) and error.errno in _EXHAUSTED:
            raise InputError(f"cannot go on: {error}") from None
        lacks_stack = str(error) == "can't start new thread"
        why = "out of memory" if lacks_stack else f"internal error ({type(error).__name__}: {error})"
    return _lost(task, why)


def _lost(task: Task, why: str) -> Products:
    return [replace(each, is_lost=True) if isinstance(each, Finding) else each for each in task.lost(why)]


def drain(
    executor: Executor,
    work: Iterable[Outcome | Task],
    progress: Progress | None = None,
    more: Callable[[], Task | None] = lambda: None,
) -> Iterator[Outcome]:
    """Runs the tasks and all that they lead to, and yields the outcomes as they come.

    The newest task goes first. That keeps few texts in memory, and mostly gives a task to the worker that has just
    parsed its modules, as that is the idle one. `more` is asked for a task when a worker would have none.
    """
    progress = progress or Progress()
    waiting: list[Task] = []
    running: dict[Future[Products], Task] = {}
    products = list(work)
    while True:
        tasks = [product for product in products if isinstance(product, Task)]
        waiting += reversed(tasks)
        progress.known += len(tasks)
        while waiting and len(running) < executor.slots:
            task = waiting.pop()
            running[executor.submit(task)] = task
        yield from (product for product in products if not isinstance(product, Task))
        while len(running) < executor.slots and (further := more()):
            running[executor.submit(further)] = further
        if not running:
            return
        future = wait(running, return_when=FIRST_COMPLETED).done.pop()
        products = list(products_of(future, running.pop(future)))
        progress.done += 1


def products_of(future: Future[Products], task: Task) -> Products:
    """Waits for a task that was submitted."""
    try:
        return future.result()
    except InputError:
        raise
    except TimeoutError:
        return task.lost(OUT_OF_TIME)
    except WorkerLost as error:
        return _lost(task, str(error))
    except Exception as error:  # such as an answer that cannot be unpickled
        return _lost(task, f"internal error ({type(error).__name__}: {error})")
