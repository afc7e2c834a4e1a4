"""The command line. Each command is a module that imports what is heavy only when it runs."""

import atexit
import gc
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from verifier.cli.usage import parse

_REPEAT_SECONDS = 2.0  # within which a signal is the same request, as `timeout` sends each twice


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is this command's own
        # Nearly all that is made, from modules to terms, stays in use and is part of no cycle.
        gc.set_threshold(1_000_000, 20, 20)
        atexit.register(gc.freeze)
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # closed by the caller
                setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    from verifier.ci.policy import Status
    from verifier.errors import LocatedError

    stop = _Stop()
    heeded = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) is not signal.SIG_IGN]
    previous = {number: signal.signal(number, stop) for number in heeded}
    try:
        try:
            arguments = parse(list(sys.argv[1:] if argv is None else argv))
            status: int = arguments.execute(arguments)
        finally:
            sys.stdout.flush()
        return status
    except LocatedError as error:
        _complain(f"{error.location or 'mlir-verify'}: error: {error.message}")
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        return Status.CLOSED_PIPE
    except OSError as error:
        _complain(f"mlir-verify: error: {error}")
        return Status.BAD_INPUT
    except Exception as error:  # Python's own status, 1, would say that something is refuted
        _complain(f"mlir-verify: internal error ({type(error).__name__}: {error})")
        return Status.BAD_INPUT
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if argv is None else handler)
        _discard_unwritten()


class _Stop:
    """The handler of Ctrl-C and SIGTERM. A CI job that is cancelled thus ends with a report, and leaves no child."""

    def __init__(self) -> None:
        self._last: float | None = None

    def __call__(self, number: int, frame: object) -> None:
        if self._last is None or time.monotonic() - self._last > _REPEAT_SECONDS:
            self._last = time.monotonic()
            raise KeyboardInterrupt


def _complain(message: str) -> None:
    with suppress(OSError):  # the status still tells
        print(message, file=sys.stderr)


def _discard_unwritten() -> None:
    """Python would try again at exit to write what is left in a buffer."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
