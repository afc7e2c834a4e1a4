"""Child processes that end, with all that they started, when their time is up or their worker is told to stop."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress


def run_child(
    command: Sequence[str],
    text: str,
    seconds: float,
    folder: str | None,
    environment: Mapping[str, str],
    meanwhile: Callable[[], object] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs a command on `text`, and calls `meanwhile` while it starts.

    Raises `subprocess.TimeoutExpired`, or `OSError` if it cannot start.
    """
    pipe = subprocess.PIPE
    with (
        _Guard() as guard,
        subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=folder,
            env=environment,
            start_new_session=True,
        ) as child,
    ):
        try:
            guard.watch(child)
            if meanwhile:
                meanwhile()
            output, messages = child.communicate(text, timeout=seconds)
        finally:
            _kill(child)
    return subprocess.CompletedProcess(command, child.returncode, output, messages)


def _kill(child: subprocess.Popen[str]) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


class _Guard:
    """Puts off a fatal SIGTERM until the child is dead and reaped.

    The handler raises nothing: the signal may come before the child is known, or again while it is being ended.
    """

    def __init__(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        self._is_needed = is_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
        self._child: subprocess.Popen[str] | None = None
        self._is_stopping = False

    def __enter__(self) -> _Guard:
        if self._is_needed:
            signal.signal(signal.SIGTERM, self._stop)
        return self

    def watch(self, child: subprocess.Popen[str]) -> None:
        self._child = child
        if self._is_stopping:
            _kill(child)

    def _stop(self, number: int, frame: object) -> None:
        self._is_stopping = True
        if self._child:
            _kill(self._child)

    def __exit__(self, *error: object) -> None:
        if self._is_needed and not self._is_stopping:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self._is_stopping:
            raise SystemExit(128 + signal.SIGTERM)  # and not death by the signal, so that scratch folders are removed
