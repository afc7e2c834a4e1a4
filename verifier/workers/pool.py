"""The executor for one machine: worker processes that can be killed."""

from __future__ import annotations

import gc
import pickle
import signal
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from verifier.errors import InputError
from verifier.workers.executor import Products, Task, WorkerLost, attempt

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

LAST_WORDS = 5.0  # seconds in which a worker that is told to stop may end its compiler
LONGEST_WAIT = 2_000_000  # seconds; a longer one overflows
_YOUNG_COLLECTIONS = 200  # between two full ones. Each check makes one, so Python itself hardly ever collects
_NO_MEMORY = 101  # the exit status of a worker that has run out; Z3 uses it too
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of glibc's malloc.h


class LocalPool:
    """Worker processes, each started only when there is a task for it. A fork inherits what is loaded by then."""

    def __init__(self, jobs: int, memory_mib: int = 0, start_method: str = "fork") -> None:
        self.slots = jobs
        self._memory_mib, self._start_method = memory_mib, start_method
        self._workers: list[_Worker] = []
        # Unpickling may import a module. A worker that was forked meanwhile would wait for that import for ever.
        self._no_fork = threading.Lock()

    def submit(self, task: Task) -> Future[Products]:
        self._workers = [worker for worker in self._workers if worker.busy or worker.process.is_alive()]
        # One may have died since the line above, which kept it as busy.
        worker = next((each for each in self._workers if not each.busy and each.process.is_alive()), None)
        if worker is None:
            self._workers.append(worker := _Worker(self._memory_mib, self._start_method, self._no_fork))
        return worker.begin(task)

    def close(self) -> None:
        for worker in self._workers:
            worker.process.terminate()
        while self._workers:
            self._workers.pop().stop()


class _Worker:
    """A process with a pipe of its own, so that its death shows at once and costs no other's task."""

    def __init__(self, memory_mib: int, start_method: str, no_fork: threading.Lock) -> None:
        import multiprocessing

        self._pipe, theirs = multiprocessing.Pipe()
        start = multiprocessing.get_context(start_method).Process  # type: ignore[attr-defined]
        self.process = start(target=_serve, args=(theirs, self._pipe, memory_mib), daemon=True)
        self._no_fork = no_fork
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)  # until the worker has its own handlers
        try:
            with no_fork:
                self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        theirs.close()
        self.busy = False
        self._stopping = threading.Lock()

    def begin(self, task: Task) -> Future[Products]:
        future: Future[Products] = Future()
        self.busy = True
        threading.Thread(target=self._attend, args=(task, future), daemon=True).start()
        return future

    def _attend(self, task: Task, future: Future[Products]) -> None:
        answer: Products | Exception
        try:
            self._pipe.send(task)
            if not self._pipe.poll(min(task.deadline, LONGEST_WAIT)):
                raise TimeoutError
            data = self._pipe.recv_bytes()
            with self._no_fork:
                answer = pickle.loads(data)
        except Exception as error:
            has_died = isinstance(error, EOFError | ConnectionError)
            self.stop(LAST_WORDS if has_died else 0)  # its pipe closes before it has an exit status
            answer = WorkerLost(_cause(self.process.exitcode)) if has_died else error
        self.busy = False
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)

    def stop(self, patience: float = 0) -> None:
        with self._stopping:
            self.process.join(patience)
            self.process.terminate()
            self.process.join(LAST_WORDS)
            self.process.kill()
            self.process.join()


def _cause(status: int) -> str:
    if status == _NO_MEMORY:
        return "out of memory"
    if status == -signal.SIGKILL:
        return "the worker was killed, by someone or for lack of memory,"
    return f"the worker died ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})"


def _serve(pipe: Connection, other_end: Connection, memory_mib: int) -> None:
    other_end.close()  # so that the pipe ends when the command does, however it does
    _limit(memory_mib)
    _keep_freed_memory()
    gc.freeze()  # what the fork inherited
    with suppress(EOFError, ConnectionError):
        while True:
            if gc.get_count()[1] > _YOUNG_COLLECTIONS:
                gc.collect()
            try:
                pipe.send(attempt(pipe.recv()))
            except InputError as error:
                pipe.send(error)
            except MemoryError:
                sys.exit(_NO_MEMORY)


def _limit(memory_mib: int) -> None:
    import resource

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A handler written in Python would not run until the solver returns.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if memory_mib:
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        limit = memory_mib << 20
        if ceiling == resource.RLIM_INFINITY or limit < ceiling:
            with suppress(ValueError):  # macOS refuses a limit below what is mapped, which is hundreds of GiB there
                resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))


def _keep_freed_memory() -> None:
    """Each context of Z3 takes some 17 MB. glibc would give them back each time, and page faults cost more than Z3."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
