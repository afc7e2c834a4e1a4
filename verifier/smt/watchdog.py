"""Interrupting a solver that overruns its time. Z3 has no limit on processor time, which load does not distort."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

POLL_SECONDS = 0.05


class _Watchdog:
    """One thread serves a burst of queries, as starting one takes longer than most queries do."""

    def __init__(self) -> None:
        self.reset()
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._poll: Callable[[], None] | None = None
        self._is_running = False

    def set(self, poll: Callable[[], None] | None) -> None:
        """From now on `poll` is called at intervals, and the one before it is not."""
        with self._lock:
            if poll and not self._is_running:
                threading.Thread(target=self._run, daemon=True).start()
                self._is_running = True
            self._poll = poll

    def _run(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                if self._poll is None:
                    self._is_running = False
                    return
                self._poll()


_watchdog = _Watchdog()


@contextmanager
def watched(interrupt: Callable[[], None], timeout: float, processor_seconds: float) -> Iterator[threading.Event]:
    """Calls `interrupt`, and sets the event, if the block overruns either limit."""
    interrupted = threading.Event()
    end, first_poll = time.monotonic() + timeout, cache(time.process_time)

    def poll() -> None:
        if time.monotonic() > end or first_poll() + processor_seconds < time.process_time():
            interrupted.set()
            interrupt()

    _watchdog.set(poll)
    try:
        yield interrupted
    finally:
        _watchdog.set(None)
