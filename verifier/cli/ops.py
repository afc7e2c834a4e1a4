"""List the ops that have an encoding."""

import json
import textwrap
from argparse import ArgumentParser, Namespace
from itertools import groupby

from verifier.cli import flags
from verifier.errors import InputError

USAGE = "[NAME...]"
EXAMPLE = "mlir-verify ops arith 'vector.transfer_*'"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("patterns", metavar="NAME", nargs="*", help="only this dialect, op or glob")
    flags.add_text_or_json(parser)
    flags.add_encodings(parser)


def execute(arguments: Namespace) -> int:
    from fnmatch import fnmatchcase

    from verifier.cli.basics import load_encodings, write_out

    def matches(name: str, pattern: str) -> bool:
        return fnmatchcase(name, pattern) or _dialect(name) == pattern

    specs = [encoding.spec for encoding in load_encodings(flags.options_of(arguments))]
    for pattern in arguments.patterns:
        if not any(matches(spec.name, pattern) for spec in specs):
            raise InputError(f"no op that has an encoding matches `{pattern}`; `mlir-verify ops` lists them all")
    specs = [spec for spec in specs if any(matches(spec.name, pattern) for pattern in arguments.patterns or ["*"])]
    if arguments.format == "json":
        ops = [{"name": spec.name, "custom_form": spec.syntax is not None} for spec in specs]
        write_out(json.dumps({"schema": 1, "ops": ops}) + "\n")
        return 0
    for dialect, group in groupby((spec.name for spec in specs), _dialect):
        names = list(group)
        listed = textwrap.fill(" ".join(names), 100, initial_indent="  ", subsequent_indent="  ")
        write_out(f"{dialect} ({len(names)})\n{listed}\n")
    return 0


def _dialect(name: str) -> str:
    return name.partition(".")[0]
