"""The executor for many machines, on Dask. The scheduler repeats the tasks of a worker that is lost."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
import threading
import time
import uuid
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from verifier.errors import InputError
from verifier.workers.executor import Products, Task, WorkerLost, products_of
from verifier.workers.pool import LocalPool

_CONNECTING_SECONDS = 20
_DESERTED_SECONDS = 120  # that a run waits for a worker when the last has left
_POLLING_SECONDS = 2.0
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
        self._closed = threading.Event()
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
        self._unanswered: set[Future[Products]] = set()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """Ends the run when it has had no worker for long, as Dask would keep its tasks for ever."""
        since = None
        while not self._closed.wait(_POLLING_SECONDS):
            try:
                has_workers = bool(self._client.nthreads())
            except Exception:  # the tasks report a lost scheduler
                continue
            if has_workers:
                since = None
            elif since is None:
                since = time.monotonic()
                print(f"the last Dask worker has left; waiting {_DESERTED_SECONDS} s for another", file=sys.stderr)
            elif time.monotonic() - since >= _DESERTED_SECONDS:
                failure = InputError(f"the Dask scheduler at {self._address} had no worker for {_DESERTED_SECONDS} s")
                for answer in self._unanswered.copy():
                    with suppress(InvalidStateError):
                        answer.set_exception(failure)

    def submit(self, task: Task) -> Future[Products]:
        if self._client.status != "running":
            raise self._lost
        answer: Future[Products] = Future()
        self._unanswered.add(answer)
        remote = self._executor.submit(_in_child, _InFolder(task, os.getcwd()), self._run, self._memory_mib)
        remote.add_done_callback(partial(self._pass_on, answer))
        return answer

    def _pass_on(self, answer: Future[Products], remote: Future[Products]) -> None:
        """Gives `answer` the outcome of `remote`. A task answers for its own failures, so others are the cluster's."""
        from distributed import KilledWorker

        self._unanswered.discard(answer)
        if answer.done():
            return
        try:
            answer.set_result(remote.result())
        except InputError as error:
            answer.set_exception(error)
        except KilledWorker:
            answer.set_exception(WorkerLost("the connection to each Dask worker that tried it was lost"))
        except BaseException as error:  # Dask cancels with an exception of asyncio's, too
            failure = InputError(f"the Dask cluster at {self._address} failed: {type(error).__name__}: {error}")
            answer.set_exception(self._lost if remote.cancelled() else failure)

    @property
    def _lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}")

    def close(self) -> None:
        self._closed.set()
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
