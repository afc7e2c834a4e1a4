"""Execute one function, and trace poison and undefined behaviour.

An i1 is true or false, a shaped value is nested lists, and any element may be
"poison"; a float may be "nan", "inf" or "-inf". Opaque code gives zeros, and
writes zeros to the memory that it can reach.

exit status: 0 it returned, 1 it did not, 2 bad usage or input, 3 cannot tell
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from verifier.ci.policy import Status
from verifier.cli import flags
from verifier.errors import Unsupported
from verifier.results import Json

if TYPE_CHECKING:
    from verifier.explaining import Fault
    from verifier.explaining.running import RunReport

USAGE = "FILE"
EXAMPLE = """mlir-verify run test.mlir --function scale --args '[3, [[1.5, "nan"], [0, "poison"]]]'"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a file, or - for standard input")
    add("--args", metavar="JSON", default="[]", help="a list of the arguments, or an object with their names")
    add("--function", metavar="NAME", help="default: the only public function")
    flags.add_text_or_json(parser)
    flags.add_index_width(parser)
    flags.add_encodings(parser)
    flags.add_timeout(parser)


def execute(arguments: Namespace) -> int:
    from verifier.cli.basics import load_encodings, write_out
    from verifier.explaining.running import RETURNED, run_function

    options = flags.options_of(arguments)
    load_encodings(options)
    try:
        report = run_function(arguments.file, arguments.function, arguments.args, options)
    except Unsupported as error:
        print(f"{error.location or 'mlir-verify'}: cannot run: {error.message}", file=sys.stderr)
        return Status.UNDECIDED
    as_json = arguments.format == "json"
    write_out((json.dumps({"schema": 1, **asdict(report)}) if as_json else "\n".join(_lines(report))) + "\n")
    return 0 if report.ending == RETURNED else 1


def _lines(report: RunReport) -> Iterator[str]:
    def at(fault: Fault) -> str:
        return f"{fault.op} at {report.file}:{fault.line}: {fault.condition}"

    for number, call in enumerate(report.calls):
        results = f" -> {_listed(call.results)}" if call.results else ""
        yield f"call {number}: {call.callee}({_listed(call.operands)}){results}"
    for named in (*report.results, *report.memory):
        yield f"{named.name} : {named.type} = {_listed([named.value])}"
        if named.poison:
            yield f"  poison comes from {at(named.poison)}"
    if report.fault:
        yield f"{report.ending} in {at(report.fault)}"
    elif not report.results:
        yield f"@{report.function} returned"
    if report.poison:
        yield f"  poison comes from {at(report.poison)}"


def _listed(values: list[Json]) -> str:
    return json.dumps(values)[1:-1].replace('"', "")
