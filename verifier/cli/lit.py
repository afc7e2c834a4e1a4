"""Run the passes that lit tests name, and check what they did.

No RUN line reaches a shell: only the chosen compiler is started, in a scratch
folder.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing

from verifier.cli import flags
from verifier.errors import InputError

USAGE = "PATH..."
EXAMPLE = "mlir-verify lit --mlir-opt build/bin/foo-opt --baseline test/baseline.json test/"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a test, or a folder of .mlir tests")
    parser.add_argument("--first-run", action="store_true", help="take only each file's first RUN line")
    parser.add_argument(
        "--substitute", metavar="NAME=TEXT", type=_substitution, action="append", help="replace NAME in RUN lines"
    )
    parser.add_argument("--run-config", action="store_true", help="run the project's lit.cfg.py, which is Python")
    flags.add_compiler(parser, base=True, lower=True)
    flags.add_common(parser)
    flags.add_cross_check(parser)
    flags.add_cache(parser)
    flags.add_cluster(parser)
    flags.add_policy(parser)


def _substitution(word: str) -> tuple[str, str]:
    name, equals, text = word.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"`{word}`: write NAME=TEXT, as in %passes=--cse")
    return name, text


def execute(arguments: Namespace) -> int:
    from verifier.cli.session import Session
    from verifier.sources.lit_config import run_config
    from verifier.sources.lit_tests import LitTest, find_tests

    with closing(Session(arguments)) as session:
        paths, own = arguments.paths, tuple(dict(arguments.substitute or ()).items())
        tests = dict(run_config(paths)) if arguments.run_config else dict.fromkeys(find_tests(paths))
        if not tests:
            raise InputError("lit takes none of these .mlir files for a test")
        run = session.collect_compiled(
            lambda compiler, options: [
                LitTest(file, compiler, options, arguments.first_run, own, config) for file, config in tests.items()
            ],
            announce=True,
        )
        return session.conclude(run)
