"""Vary lit tests in search of miscompiles, and report each one once.

With flags after `--`, the functions of each file are varied under those passes,
and RUN lines are ignored.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from verifier.cli import flags

USAGE = "PATH... [-- PASS_FLAGS...]"
EXAMPLE = "mlir-verify hunt --budget 600 --report-dir findings test/Dialect/SCF"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a test, or a folder of .mlir tests")
    add, number = parser.add_argument_group("the hunt").add_argument, flags.number
    add("--budget", metavar="SECONDS", type=number(float, 0.001), default=60.0, help="for new mutants (default: 60)")
    add("--rounds", metavar="N", type=number(int, 1), help="stop after N rounds of mutants for each function")
    add("--seed", metavar="N", type=int, help="the same seed gives the same mutants (default: 0)")
    add("--function", metavar="GLOB", action="append", help="vary only the functions of this name")
    add(
        "--mutant-timeout",
        metavar="SECONDS",
        type=number(float, 0.001, 3600),
        default=0.5,
        help="for the first check of a mutant; a suspect gets --timeout (default: 0.5)",
    )
    add("--resume", action="store_true", help="go on with the hunt in --report-dir (whose default here is hunt-report)")
    flags.add_compiler(parser, lower=True)
    flags.add_common(parser, assume=False)  # mutants have other arguments than their tests
    flags.add_cluster(parser)
    flags.add_policy(parser)
    parser.set_defaults(pass_flags=[], report_dir=Path("hunt-report"))


def execute(arguments: Namespace) -> int:
    from verifier.cli.hunt_session import HuntSession

    return HuntSession(arguments).hunt()
