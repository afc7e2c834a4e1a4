"""Run the passes that lit tests name, and check what they did.

No RUN line reaches a shell: only the chosen compiler is started, in a scratch
folder.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from verifier.cli import flags

USAGE = "PATH..."
EXAMPLE = "mlir-verify lit --mlir-opt build/bin/foo-opt --baseline test/baseline.json test/"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a test, or a folder of .mlir tests")
    parser.add_argument("--first-run", action="store_true", help="take only each file's first RUN line")
    flags.add_compiler(parser, base=True)
    flags.add_common(parser)
    flags.add_cross_check(parser)
    flags.add_cache(parser)
    flags.add_cluster(parser)
    flags.add_policy(parser)


def execute(arguments: Namespace) -> int:
    from verifier.cli.session import Session
    from verifier.sources.lit_tests import LitTest, find_tests

    with closing(Session(arguments)) as session:
        files = find_tests(arguments.paths)
        run = session.collect_compiled(
            lambda compiler, options: [LitTest(file, compiler, options, arguments.first_run) for file in files],
            announce=True,
        )
        return session.conclude(run)
