"""Sorting a compiler's flags into those that change the IR and those that only steer input and output."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from verifier.errors import InputError
from verifier.findings import Flags
from verifier.outline import SPLIT_MARKER

_ONLY_OUTPUT = re.compile(
    r"o|verify-diagnostics|verify-roundtrip|output-split-marker|emit-bytecode.*|elide-resource-data-from-bytecode"
    r"|log-actions-to|log-mlir-actions-filter|dump-pass-pipeline|debug|debug-only|stats|stats-json|info-output-file"
    r"|remarks?-.*|mlir-(print|elide|timing|pass-statistics|pass-pipeline|output-format|generate-reproducer"
    r"|pretty-debuginfo|use-nameloc|disable-threading|enable-debugger-hook).*"
)
_READING = {"allow-unregistered-dialect", "no-implicit-module", "irdl-file", "load-dialect-plugin", "load-pass-plugin"}
_NO_COMPILING = {"help", "h", "help-hidden", "help-list", "version", "show-dialects", "list-passes"}


@dataclass(frozen=True)
class Stage:
    """One run of a compiler."""

    flags: Flags
    split_marker: str | None = None
    output: str | None = None  # what followed -o


def name_of(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def reading_flags(flags: Iterable[str]) -> Flags:
    """Those that the compiler needs just to read the input."""
    return tuple(flag for flag in flags if name_of(flag) in _READING)


def parse_stage(words: Iterable[str]) -> Stage:
    """`words` is a command line without the program and its input, so a bare word is the value of the flag before."""
    joined: list[str] = []
    for word in words:
        if word.startswith("-") and word != "-":
            joined.append(word)
        elif joined and "=" not in joined[-1]:
            joined[-1] += "=" + word
        else:
            raise InputError(f"`{word}` is not a flag of the compiler, nor the value of one")
    flags, marker, output = [], None, None
    for flag in joined:
        name, value = name_of(flag), flag.partition("=")[2]
        if name in _NO_COMPILING:
            raise InputError(f"with `{flag}` the compiler gives no IR")
        if name == "split-input-file":
            marker = value or SPLIT_MARKER
        elif name == "o":
            output = value
        elif not _ONLY_OUTPUT.fullmatch(name):
            flags.append(flag)
    return Stage(tuple(flags), marker, output)
