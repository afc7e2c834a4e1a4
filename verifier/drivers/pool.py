"""The executor for one machine: worker processes that can be killed."""

from __future__ import annotations

import signal
from concurrent.futures import Future
from typing import TYPE_CHECKING

from verifier.drivers.executor import Products, Task, attempt

if TYPE_CHECKING:
    from pebble import ProcessPool

POLL_SECONDS = 0.01  # pebble waits this long to notice a deadline, and to shut down


class LocalPool:
    """Starts a worker only when there is a task for it. It is forked, and so inherits whatever is loaded by then.

    Each worker has a pebble pool of its own. In a shared one, a worker that dies just as it takes a task goes unnoticed
    until the deadline, or takes the others' tasks with it.
    """

    def __init__(self, jobs: int, memory_mib: int = 0, start_method: str = "fork") -> None:
        self.slots = jobs
        self._memory_mib, self._start_method = memory_mib, start_method
        self._workers: dict[ProcessPool, Future[Products] | None] = {}  # each with its last task

    def submit(self, task: Task) -> Future[Products]:
        worker = next((each for each, last in self._workers.items() if last is None or last.done()), None)
        if worker is not None and not worker.active:
            self._stop([worker])
            worker = None
        worker = worker or self._start()
        future = self._workers[worker] = worker.schedule(attempt, (task,), timeout=task.deadline)
        return future

    def close(self) -> None:
        self._stop(list(self._workers))

    def _start(self) -> ProcessPool:
        import multiprocessing

        import pebble

        pebble.CONSTS.sleep_unit = POLL_SECONDS * (1 + len(self._workers) // 4)
        context = multiprocessing.get_context(self._start_method)
        worker = pebble.ProcessPool(1, initializer=_prepare_worker, initargs=(self._memory_mib,), context=context)
        self._workers[worker] = None
        return worker

    def _stop(self, workers: list[ProcessPool]) -> None:
        for worker in workers:
            worker.stop()  # type: ignore[no-untyped-call]
        for worker in workers:
            worker.join()
            del self._workers[worker]


def _prepare_worker(memory_mib: int) -> None:
    import resource

    # A handler written in Python would not run until the solver returns.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if memory_mib:
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        limit = memory_mib << 20
        if ceiling == resource.RLIM_INFINITY or limit < ceiling:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))
