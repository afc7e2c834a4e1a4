"""The executor for many machines, on Dask. The scheduler repeats the tasks of a worker that is lost."""

from __future__ import annotations

import logging
import multiprocessing
import os
import threading
from concurrent.futures import Future
from dataclasses import dataclass

from verifier.errors import InputError
from verifier.workers.executor import Products, Task
from verifier.workers.pool import LocalPool

_CONNECTING_SECONDS = 20
_TASKS_PER_THREAD = 2  # so that none waits for the network

_thread = threading.local()


class Cluster:
    def __init__(self, address: str, memory_mib: int = 0) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install '.[dask]'") from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for a lost scheduler
        self._address, self._memory_mib = address, memory_mib
        try:
            self._client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=_CONNECTING_SECONDS)
        except TimeoutError as error:
            self.close()
            raise InputError(f"the Dask scheduler at {address} has no worker") from error
        self.slots: int = _TASKS_PER_THREAD * sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)

    def submit(self, task: Task) -> Future[Products]:
        if self._client.status != "running":
            raise InputError(f"lost the Dask scheduler at {self._address}")
        future: Future[Products] = self._executor.submit(_in_child, _InFolder(task, os.getcwd()), self._memory_mib)
        return future

    def close(self) -> None:
        self._client.close()


@dataclass(frozen=True)
class _InFolder(Task):
    """Paths are relative to where the user started the command."""

    task: Task
    folder: str

    @property
    def deadline(self) -> float:
        return self.task.deadline

    def run(self) -> Products:
        try:
            os.chdir(self.folder)
        except OSError as error:
            raise InputError(f"a Dask worker cannot enter {self.folder}: all must share the files") from error
        return self.task.run()

    def lost(self, why: str) -> Products:
        return self.task.lost(why)


def _in_child(task: Task, memory_mib: int) -> Products:
    """Dask cannot stop a thread, nor limit its memory, so each of a worker's threads keeps a process for its tasks."""
    if not hasattr(_thread, "pool"):
        multiprocessing.current_process().daemon = False  # a nanny starts its worker as a daemon, which may not fork
        # A forked child would hold the worker's connections open, and so hide its death from the scheduler.
        _thread.pool = LocalPool(1, memory_mib, start_method="spawn")
    pool: LocalPool = _thread.pool
    return pool.submit(task).result()
