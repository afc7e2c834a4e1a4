"""The command line. Each command is a module that imports what is heavy only when it runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from verifier.cli.tuning import tune_interpreter

# Each has a docstring, `EXAMPLE`, `configure(parser)` and `execute(arguments) -> int`.
COMMANDS = ("prove", "check", "opt", "lit", "hunt", "run", "ops")

_EPILOG = """example:
  mlir-verify opt test.mlir -- --canonicalize

exit status: 0 all proved, 1 something refuted, 2 bad usage or input, 3 something undecided"""


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is this command's own
        tune_interpreter()
    from verifier.drivers.policy import Status
    from verifier.errors import LocatedError

    arguments = _parse(list(sys.argv[1:] if argv is None else argv))
    # A CI job that is cancelled ends as after Ctrl-C, with no child left running.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = arguments.execute(arguments)
        sys.stdout.flush()
        return status
    except LocatedError as error:
        print(f"{error.location or 'mlir-verify'}: error: {error.message}", file=sys.stderr)
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return Status.CLOSED_PIPE
    except OSError as error:
        _discard_output()
        print(f"mlir-verify: error: {error}", file=sys.stderr)
        return Status.BAD_INPUT
    finally:
        signal.signal(signal.SIGTERM, previous)


def _discard_output() -> None:
    """Python would try again at exit to write what is left in the buffer."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: object) -> None:
        from importlib.metadata import version

        print("mlir-verify", version("mlir-verify"))
        parser.exit()


def _parse(words: list[str]) -> argparse.Namespace:
    plain = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="mlir-verify",
        description="Prove an MLIR rewrite right for every input, or refute it with a small counterexample.",
        epilog=_EPILOG,
        formatter_class=plain,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in [words[0]] if words and words[0] in COMMANDS else COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=(module.__doc__ or "").partition("\n")[0],
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=plain,
            allow_abbrev=False,
        )
        command.set_defaults(execute=module.execute)
        module.configure(command)
    # A command that sets a default for `pass_flags` takes the compiler's flags after `--`.
    if "--" in words and words[0] in COMMANDS and command.get_default("pass_flags") is not None:
        cut = words.index("--")
        arguments = parser.parse_args(words[:cut])
        arguments.pass_flags = words[cut + 1 :]
        return arguments
    if words and words[0] in COMMANDS:  # so that flags may stand between two files
        return command.parse_intermixed_args(words[1:], argparse.Namespace(command=words[0]))
    return parser.parse_args(words)
