"""The groups of flags that commands share."""

import argparse
import math
import os
import shlex
from collections.abc import Callable
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from verifier.options import CONVENTIONS, LONGEST_TIMEOUT, Options, fastmath_flags
from verifier.reporting import FORMATS
from verifier.results import Need, Verdict

Member = TypeVar("Member", bound=StrEnum)
Number = TypeVar("Number", int, float)


def add_common(parser: argparse.ArgumentParser, *, assume: bool = True) -> None:
    """What every command that gives verdicts takes."""
    add_output(parser)
    add_semantics(parser, assume)
    add_limits(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=list(FORMATS), default="text", help="the form of the report (default: text)")
    add("--output", metavar="FILE", help="write the report to FILE, not to standard output")
    add("--report-dir", metavar="DIR", type=Path, help="also write HTML, Markdown, JSON and reproducers to DIR")
    add("--show-formula", action="store_true", help="show the precondition and the postcondition")
    add("--emit-smt", metavar="DIR", help="write each solver query to DIR, as SMT-LIB")


def add_semantics(parser: argparse.ArgumentParser, assume: bool) -> None:
    group = parser.add_argument_group("semantics")
    add = group.add_argument
    add_index_width(group)
    add("--poison-inputs", action="store_true", help="let arguments and opaque results be poison")
    add("--fastmath", metavar="FLAG,...", type=_fastmath, action="extend", help="for every float op of the source")
    add("--distinct-memrefs", action="store_true", help="assume that memref arguments do not overlap")
    add(
        "--pure", metavar="GLOB", action="append", help="take these opaque calls and ops as functions of their operands"
    )
    if assume:
        add("--assume", metavar="CONDITION", action="append", help="about the arguments, such as '%%n > 0'")
        add(
            "--convention",
            metavar="NAME",
            dest="conventions",
            action="append",
            choices=CONVENTIONS,
            help=f"how the target passes values, where that cannot be inferred: {', '.join(CONVENTIONS)}",
        )
    add_encodings(group)


def add_index_width(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--index-width", type=int, choices=(32, 64), default=Options.index_width, help="bits of `index` (default: 64)")


def add_encodings(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--encoding", metavar="FILE", dest="encodings", action="append", help="load the op encodings of a Python file")


def add_timeout(group: argparse._ActionsContainer) -> None:
    add, seconds = group.add_argument, number(float, 0.001, LONGEST_TIMEOUT)
    add(
        "--timeout",
        metavar="SECONDS",
        type=seconds,
        default=Options.timeout,
        help="the wall-clock limit for one function or rule instance (default: 10)",
    )


def add_text_or_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def add_limits(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("limits")
    add = group.add_argument
    add_timeout(group)
    add("--solver", choices=("z3", "cvc5", "both"), default=Options.solver, help="who decides (default: z3)")
    add("--effort", metavar="FACTOR", type=number(float, 0.01, 1e6), help="scales the work for a function (default: 1)")
    add("--solver-steps", metavar="N", type=number(int, 1), help="a further limit on the work for one query")
    add("--jobs", "-j", metavar="N", type=number(int, 1, 1024), default=_cores(), help="workers (default: one a core)")
    add(
        "--memory",
        metavar="MIB",
        type=number(int, 0, 2**40),
        default=4096,
        help="for one worker; 0 is no limit (default: 4096)",
    )


def add_cross_check(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("second opinion").add_argument
    add("--cross-check", action="store_true", help="after a proof, run both programs with mlir-runner and compare")


def add_cache(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("repeated runs").add_argument
    add("--cache", metavar="DIR", help="keep results in DIR, and reuse those whose functions and options are the same")


def add_cluster(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("many machines").add_argument
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler (needs the `dask` extra)")


def add_policy(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what fails the run").add_argument
    add(
        "--fail-on",
        metavar="VERDICT,...",
        type=_members(Verdict),
        action="extend",
        help="only these verdicts (default: all but proved)",
    )
    add(
        "--tolerate",
        metavar="NEED,...",
        type=_members(Need),
        action="extend",
        help=f"pass a refutation that needs one of these, if the other inputs are proved: {', '.join(Need)}",
    )
    add("--baseline", metavar="FILE", type=Path, help="fail only on what FILE does not list")
    add("--update-baseline", action="store_true", help="write this run's findings to the baseline")


def add_compiler(parser: argparse.ArgumentParser, *, base: bool = False, lower: bool = False) -> None:
    group = parser.add_argument_group("compiler")
    add = group.add_argument
    add("--mlir-opt", metavar="PROGRAM", help="default: $MLIR_OPT, else mlir-opt or the newest mlir-opt-NN on PATH")
    if lower:
        add_lower(group)
    if base:
        add("--base-opt", metavar="PROGRAM", help="an older build: fail only on what the new one breaks")


def add_lower(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--lower",
        metavar="FLAGS",
        type=shlex.split,
        action="extend",
        help="run these passes on both sides first, and trust them; write --lower=--pass",
    )


def options_of(arguments: argparse.Namespace) -> Options:
    """Each flag that the command has and that is named after a field of `Options`."""
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    values = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
    return Options(**{name: value for name, value in values.items() if value is not None})  # type: ignore[arg-type]


def number(kind: Callable[[str], Number], least: float, most: float = math.inf) -> Callable[[str], Number]:
    def number(text: str) -> Number:  # argparse quotes this name where `kind` refuses the text
        value = kind(text)
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"must be at least {least}" + f" and at most {most}" * (most < math.inf))
        return value

    return number


def _members(kind: type[Member]) -> Callable[[str], list[Member]]:
    def members(text: str) -> list[Member]:
        try:
            return [kind(name.strip()) for name in text.split(",")]
        except ValueError:
            raise argparse.ArgumentTypeError(f"`{text}`: choose from {', '.join(kind)}") from None

    return members


def _fastmath(text: str) -> tuple[str, ...]:
    try:
        return fastmath_flags(name.strip() for name in text.split(","))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
