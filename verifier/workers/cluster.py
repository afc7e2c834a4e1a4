"""The executor for many machines, on Dask. The scheduler repeats the tasks of a worker that is lost."""

from __future__ import annotations

import logging
import multiprocessing
import os
import threading
import uuid
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from verifier.errors import InputError
from verifier.workers.executor import Products, Task, products_of
from verifier.workers.pool import LocalPool

_CONNECTING_SECONDS = 20
_TASKS_PER_THREAD = 2  # so that none waits for the network
_RUNS_AT_ONCE = 2  # that may share a worker's thread without restarting each other's process

_thread = threading.local()


class Cluster:
    """One run's connection to a Dask scheduler."""

    def __init__(self, address: str, memory_mib: int = 0) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install '.[dask]'") from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for a lost scheduler
        self._address, self._memory_mib, self._run = address, memory_mib, uuid.uuid4().hex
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
            raise self._lost
        answer: Future[Products] = Future()
        remote = self._executor.submit(_in_child, _InFolder(task, os.getcwd()), self._run, self._memory_mib)
        remote.add_done_callback(partial(self._pass_on, answer))
        return answer

    def _pass_on(self, answer: Future[Products], remote: Future[Products]) -> None:
        """Gives `answer` the outcome of `remote`. A task answers for its own failures, so others are the cluster's."""
        from distributed import KilledWorker

        try:
            answer.set_result(remote.result())
        except (InputError, KilledWorker) as error:
            answer.set_exception(error)
        except BaseException as error:  # Dask cancels with an exception of asyncio's, too
            failure = InputError(f"the Dask cluster at {self._address} failed: {type(error).__name__}: {error}")
            answer.set_exception(self._lost if remote.cancelled() else failure)

    @property
    def _lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}")

    def close(self) -> None:
        self._client.close()


@dataclass(frozen=True)
class _InFolder(Task):
    """A task that runs in the folder where the user started the command, as its paths are relative to that."""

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


def _in_child(task: Task, run: str, memory_mib: int) -> Products:
    """Runs a task in a child process of a Dask worker's thread, as Dask can neither stop a thread nor limit it.

    Each run gets its own process, which keeps its limit of memory and all that plug-ins have imported.
    """
    multiprocessing.current_process().daemon = False  # a nanny starts its worker as a daemon, which may not fork
    pools: dict[str, LocalPool] = vars(_thread).setdefault("pools", {})  # the last one used comes last
    # A forked child would hold the worker's connections open, and so hide its death from the scheduler.
    pools[run] = pools.pop(run) if run in pools else LocalPool(1, memory_mib, start_method="spawn")
    if len(pools) > _RUNS_AT_ONCE:
        pools.pop(next(iter(pools))).close()
    return products_of(pools[run].submit(task), task)
