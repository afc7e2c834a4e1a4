"""Sorting a compiler's flags into those that change the IR and those that only steer input and output."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import InputError
from verifier.findings import Flags
from verifier.outline import SPLIT_MARKER

_ONLY_OUTPUT = re.compile(
    r"o|verify-diagnostics|verify-roundtrip|output-split-marker|emit-bytecode.*|elide-resource-data-from-bytecode"
    r"|log-actions-to|log-mlir-actions-filter|dump-pass-pipeline|debug|debug-only|stats|stats-json|info-output-file"
    r"|remark-(format|policy)|remarks-(filter.*|output-file)"
    r"|mlir-(print|elide|timing|pass-statistics|pass-pipeline|output-format|generate-reproducer"
    r"|pretty-debuginfo|use-nameloc|disable-threading|enable-debugger-hook).*"
)
# Those of them that take the next word as their value. After any other, that word would be lost with the flag.
_TAKES_VALUE = re.compile(
    r"o|output-split-marker|emit-bytecode-version|log-.*|debug-only|info-output-file|remarks?-.*"
    r"|mlir-(.*-if-larger|print-ir-(before|after|tree-dir)|.*-display|output-format|(generate|.*-crash)-reproducer)"
)
_READING = {"allow-unregistered-dialect", "no-implicit-module", "irdl-file", "load-dialect-plugin", "load-pass-plugin"}
_REPRODUCER_VERIFIES = re.compile(r"(\bmlir_reproducer\s*:.*?\bverify_each\s*:\s*)(?:true|false)", re.DOTALL)
_NO_COMPILING = {"help", "h", "help-hidden", "help-list", "version", "show-dialects", "list-passes"}


@dataclass(frozen=True)
class Stage:
    """One run of a compiler."""

    flags: Flags
    split_marker: str | None = None
    output: str | None = None  # what followed -o
    verifies_diagnostics: bool = False


def name_of(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def reading_flags(flags: Iterable[str]) -> Flags:
    """The flags that the compiler needs just to read the input."""
    return tuple(flag for flag in flags if name_of(flag) in _READING)


def with_verifier_of(flags: Flags, text: str) -> str:
    """Makes a crash reproducer verify as the flags say, since with --run-reproducer its own setting overrules them."""
    if "run-reproducer" not in map(name_of, flags):
        return text
    is_off = any(flag.lstrip("-").lower() in ("verify-each=0", "verify-each=false") for flag in flags)
    return _REPRODUCER_VERIFIES.sub(rf"\g<1>{'false' if is_off else 'true'}", text)


def gives_no_ir(flag: str) -> bool:
    return flag.startswith("-") and name_of(flag) in _NO_COMPILING


def expand_response_files(words: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """Replaces each `@FILE` by the words in it. As in LLVM, the word stays if there is no such file."""
    for word in words:
        if not word.startswith("@") or not os.path.exists(word[1:]):
            yield word
            continue
        file = os.path.realpath(word[1:])
        if file in within:
            raise InputError(f"the response file {word[1:]} includes itself")
        try:
            inner = shlex.split(Path(file).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the response file {word[1:]}: {error}") from error
        yield from expand_response_files(inner, (*within, file))


def _is_dropped(flag: str) -> bool:
    return name_of(flag) == "split-input-file" or bool(_ONLY_OUTPUT.fullmatch(name_of(flag)))


def _awaits_value(flag: str) -> bool:
    """Whether the next word may be its value. A flag that is kept may take any, as the compiler checks it."""
    return "=" not in flag and (not _is_dropped(flag) or bool(_TAKES_VALUE.fullmatch(name_of(flag))))


def parse_stage(words: Iterable[str]) -> Stage:
    """Sorts a command line that lacks the program and its input. A bare word is the value of the flag before."""
    joined: list[str] = []
    for word in words:
        if word.startswith("-") and word != "-":
            joined.append(word)
        elif joined and _awaits_value(joined[-1]):
            joined[-1] += "=" + word
        else:
            raise InputError(f"`{word}` is not a flag of the compiler, nor the value of one")
    flags, marker, output = [], None, None
    for flag in joined:
        name, value = name_of(flag), flag.partition("=")[2]
        if gives_no_ir(flag):
            raise InputError(f"with `{flag}` the compiler gives no IR")
        if name == "split-input-file":
            marker = value or SPLIT_MARKER
        elif name == "o":
            output = value
        elif not _is_dropped(flag):
            flags.append(flag)
    return Stage(tuple(flags), marker, output, "verify-diagnostics" in map(name_of, joined))
