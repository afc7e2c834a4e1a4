"""The words of a command line, and what to say when they are wrong."""

import argparse
import sys
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import NoReturn

# Each is a module with a docstring, `USAGE`, `EXAMPLE`, `configure(parser)` and `execute(arguments) -> int`.
COMMANDS = ("prove", "check", "opt", "lit", "dump", "hunt", "run", "ops")

_EPILOG = """examples:
  mlir-verify prove while-to-for
  mlir-verify check before.mlir after.mlir
  mlir-verify opt test.mlir -- --canonicalize

exit status: 0 all proved, 1 something refuted, 2 bad usage or input, 3 something undecided
`mlir-verify COMMAND --help` tells more."""


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are short."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\nSee `{self.prog} --help`.\n")

    @property
    def flags(self) -> list[str]:
        return list(self._option_string_actions)


def parse(words: list[str]) -> argparse.Namespace:
    if not words or words[0] not in COMMANDS:
        _answer_without_a_command(words)
    name, *words = words
    parser, given = parser_of(name), argparse.Namespace(command=name)
    # A command that sets a default for `pass_flags` takes the compiler's flags after `--`.
    takes_passes = parser.get_default("pass_flags") is not None
    if takes_passes and "--" in words:
        cut = words.index("--")
        words, given.pass_flags = words[:cut], words[cut + 1 :]
    # Intermixed, so that flags may stand between two files.
    arguments, left = parser.parse_known_intermixed_args(words, given)
    if flag := next((word.partition("=")[0] for word in left if word.startswith("-") and word != "-"), None):
        hint = _suggestion(flag, parser.flags) or "; the compiler's flags go after `--`" * takes_passes
        parser.error(f"there is no flag {flag}{hint}")
    if left:
        parser.error(f"too many arguments: {' '.join(left)}")
    return arguments


def parser_of(name: str) -> Parser:
    module = _module(name)
    parser = Parser(
        prog=f"mlir-verify {name}",
        usage=f"%(prog)s [OPTIONS] {module.USAGE}",
        description=module.__doc__,
        epilog=f"example:\n  {module.EXAMPLE}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(execute=module.execute)
    module.configure(parser)
    return parser


def _module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name}")


def _answer_without_a_command(words: list[str]) -> NoReturn:
    jobs = [f"  {name:7}{(_module(name).__doc__ or '').splitlines()[0]}" for name in COMMANDS]
    purpose = "Prove an MLIR rewrite right for every input, or refute it with a small counterexample."
    parser = Parser(
        prog="mlir-verify",
        usage="%(prog)s COMMAND [OPTIONS] ...",
        description="\n".join([purpose, "", "commands:", *jobs]),
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if not words:
        parser.print_help(sys.stderr)
        parser.exit(2)
    if parser.parse_known_args(words[:1])[0].version:
        from importlib.metadata import version

        print("mlir-verify", version("mlir-verify"))
        parser.exit()
    hint = _suggestion(words[0], (*COMMANDS, *parser.flags)) or f"; begin with one of {', '.join(COMMANDS)}"
    parser.error(f"`{words[0]}` is not a command{hint}")


def _suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    # Without their dashes, which would make all flags look alike.
    names = {each.lstrip("-"): each for each in known}
    word = word.lstrip("-")
    close = get_close_matches(word, names, n=1, cutoff=0.7) or [name for name in names if name.startswith(word)]
    return f"; did you mean {names[close[0]]}?" if close else ""
