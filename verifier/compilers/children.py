"""Child processes that end, with all that they started, when their time is up or their worker ends."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

# Leads the child's process group, and ends it when our end of its input closes, as it does even after SIGKILL.
_WATCHDOG = ("/bin/sh", "-c", "read line; kill -s KILL 0")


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
        subprocess.Popen(_WATCHDOG, stdin=pipe, env={}, process_group=0) as leader,
        subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=folder,
            env=environment,
            process_group=leader.pid,
        ) as child,
    ):
        try:
            guard.watch(leader)
            if meanwhile:
                meanwhile()
            output, messages = child.communicate(text, timeout=seconds)
        finally:
            _kill(leader)
    return subprocess.CompletedProcess(command, child.returncode, output, messages)


def _kill(leader: subprocess.Popen[bytes]) -> None:
    if leader.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)


class _Guard:
    """Puts off a fatal SIGTERM until the child is dead and reaped.

    The handler raises nothing: the signal may come before the child is known, or again while it is being ended.
    """

    def __init__(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()
        self._is_needed = is_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
        self._leader: subprocess.Popen[bytes] | None = None
        self._is_stopping = False

    def __enter__(self) -> _Guard:
        if self._is_needed:
            signal.signal(signal.SIGTERM, self._stop)
        return self

    def watch(self, leader: subprocess.Popen[bytes]) -> None:
        self._leader = leader
        if self._is_stopping:
            _kill(leader)

    def _stop(self, number: int, frame: object) -> None:
        self._is_stopping = True
        if self._leader:
            _kill(self._leader)

    def __exit__(self, *error: object) -> None:
        if self._is_needed and not self._is_stopping:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self._is_stopping:
            raise SystemExit(128 + signal.SIGTERM)  # and not death by the signal, so that scratch folders are removed
