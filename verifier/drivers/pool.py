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
    """Starts its workers at the first task. They are forked, and so inherit whatever is loaded by then."""

    def __init__(self, jobs: int, memory_mib: int = 0) -> None:
        self.slots = jobs
        self._memory_mib = memory_mib
        self._pool: ProcessPool | None = None

    def submit(self, task: Task) -> Future[Products]:
        if self._pool is not None and not self._pool.active:  # pebble gives up if a worker dies between two tasks
            self.close()
        if self._pool is None:
            import multiprocessing

            import pebble

            pebble.CONSTS.sleep_unit = POLL_SECONDS
            self._pool = pebble.ProcessPool(
                self.slots,
                initializer=_prepare_worker,
                initargs=(self._memory_mib,),
                context=multiprocessing.get_context("fork"),
            )
        return self._pool.schedule(attempt, (task,), timeout=task.deadline)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None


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
