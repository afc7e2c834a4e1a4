"""Run a real mlir-opt on INPUT, and check what it did."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from verifier.cli import flags

USAGE = "INPUT -- PASS_FLAGS..."
EXAMPLE = "mlir-verify opt --each-pass test.mlir -- --canonicalize --cse"


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(pass_flags=[])
    parser.add_argument("input", metavar="INPUT", help="a file, or - for standard input")
    parser.add_argument("--each-pass", action="store_true", help="check each pass by itself, and name a wrong pattern")
    flags.add_compiler(parser, base=True, lower=True)
    flags.add_common(parser)
    flags.add_cross_check(parser)
    flags.add_cache(parser)
    flags.add_policy(parser)


def execute(arguments: Namespace) -> int:
    from functools import partial

    from verifier.cli.session import Session
    from verifier.sources.optimising import Request

    with closing(Session(arguments)) as session:
        request = Request.read(arguments.input, arguments.pass_flags, session.compiler)
        run = session.collect_compiled(partial(request.work, each_pass=arguments.each_pass))
        return session.conclude(run)
