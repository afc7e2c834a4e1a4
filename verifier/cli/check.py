"""Check each function of AFTER against its namesake in BEFORE.

Takes two files, or two folders whose files are paired by path. With one file,
checks @tgt against @src.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from verifier.cli import flags
from verifier.errors import InputError

USAGE = "BEFORE [AFTER]"
EXAMPLE = "mlir-opt test.mlir --canonicalize | mlir-verify check test.mlir -"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", help="a file, a folder, or - for standard input")
    parser.add_argument("after", metavar="AFTER", nargs="?", help="the same, after the rewrite")
    parser.add_argument(
        "--mlir-opt",
        metavar="PROGRAM",
        help="read unknown syntax and verify the target with it (default: $MLIR_OPT, else one on PATH),"
        " and take the ops of dialects that it lacks as opaque",
    )
    flags.add_lower(parser)
    flags.add_common(parser)
    flags.add_cross_check(parser)
    flags.add_cache(parser)
    flags.add_policy(parser)


def execute(arguments: Namespace) -> int:
    import os

    from verifier.cli.session import Session
    from verifier.sources.file_pairs import compare

    with closing(Session(arguments)) as session:
        for file in filter(None, (arguments.before, arguments.after)):
            if file.endswith(".rewrite"):
                raise InputError(f"{file} holds rules, and `check` takes MLIR; use `mlir-verify prove`")
        if arguments.mlir_opt or arguments.lower:
            session.use_compiler()
        work = compare(arguments.before, arguments.after, session.options, arguments.mlir_opt)
        return session.conclude(session.collect(work, announce=os.path.isdir(arguments.before)))
