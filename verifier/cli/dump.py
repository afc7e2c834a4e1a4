"""Check each pass in a compiler's log of IR dumps.

Takes what --mlir-print-ir-after-all or -before-all prints, or the folder of
--mlir-print-ir-tree-dir, for one compilation.
"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from verifier.cli import flags

USAGE = "LOG"
EXAMPLE = "iree-compile model.mlir --mlir-print-ir-after-all ... 2>log; mlir-verify dump log"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="LOG", help="a file, a folder, or - for standard input")
    parser.add_argument("--input", metavar="FILE", help="what the first pass was given, if the log lacks that")
    parser.add_argument(
        "--mlir-opt", metavar="PROGRAM", help="read unknown syntax with it (default: $MLIR_OPT, else one on PATH)"
    )
    flags.add_common(parser)
    flags.add_cache(parser)
    flags.add_policy(parser)


def execute(arguments: Namespace) -> int:
    from verifier.cli.session import Session
    from verifier.sources.dumps import check_log

    with closing(Session(arguments)) as session:
        if arguments.mlir_opt:
            session.use_compiler()
        work = check_log(arguments.before, arguments.input, session.options, arguments.mlir_opt)
        return session.conclude(session.collect(work))
