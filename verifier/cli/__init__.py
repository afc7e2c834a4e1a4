"""The command line. Each command is a module that imports what is heavy only when it runs."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from verifier.cli.usage import parse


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

    # A CI job that is cancelled ends as after Ctrl-C, with no child left running.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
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
    finally:
        signal.signal(signal.SIGTERM, previous)
        _discard_unwritten()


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
