"""Splitting a pipeline into its passes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from verifier.compilers.compiler import Compiler
from verifier.compilers.flags import name_of, reading_flags
from verifier.findings import Flags


@dataclass(frozen=True)
class Pass:
    """One pass of a pipeline."""

    name: str
    flags: Flags  # run this pass alone


def passes_of(compiler: Compiler, flags: Flags, *, expand: bool = True) -> list[Pass]:
    """Asks the compiler which passes each flag stands for. The flags that stand for none go to every pass.

    Without `expand`, the flag of a named pipeline counts as one pass.
    """
    found: list[tuple[str, str]] = []
    common = []
    for flag in flags:
        inner = written_out(flag) or _scheduled(compiler, flags, flag)
        if not inner:
            common.append(flag)
        elif not written_out(flag) and (len(inner) == 1 or not expand):
            found.append((name_of(flag), flag))
        else:
            found += [(name, f"--pass-pipeline={pipeline}") for name, pipeline in inner]
    return [Pass(name, (*common, flag)) for name, flag in found]


def parts_of(compiler: Compiler, whole: Pass) -> list[Pass]:
    """The passes that the name of a pipeline stands for."""
    *common, flag = whole.flags
    inner = _scheduled(compiler, whole.flags, flag)
    return [Pass(name, (*common, f"--pass-pipeline={pipeline}")) for name, pipeline in inner]


def names_several_passes(flags: Sequence[str]) -> bool:
    """A guess from the flags alone."""
    return sum(len(written_out(flag)) or 1 for flag in flags) - len(reading_flags(flags)) > 1


def written_out(flag: str) -> list[tuple[str, str]]:
    return leaves(flag.partition("=")[2]) if name_of(flag) in ("pass-pipeline", "p") else []


def _scheduled(compiler: Compiler, flags: Flags, flag: str) -> list[tuple[str, str]]:
    return _dumped(compiler, *[each for each in flags if name_of(each).startswith("load-")], flag)


@cache  # each function of a file that is not proved asks the same
def _dumped(compiler: Compiler, *flags: str) -> list[tuple[str, str]]:
    messages = compiler.ask(*flags, "--dump-pass-pipeline").messages
    dump = re.search(r"Pass Manager with \d+ passes:\n(.*?\))\n\n", messages, re.DOTALL)
    return leaves(dump[1]) if dump else []


def leaves(pipeline: str) -> list[tuple[str, str]]:
    """The name of each pass of a textual pipeline, and a pipeline of it alone, under the same anchors."""
    found, anchors = [], []
    word, depth = "", 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|[{}(),]|[^{}(),'"]+""", pipeline + ","):
        depth += (token == "{") - (token == "}")
        if depth or token not in "(),":
            word += token
            continue
        word = word.strip()
        if token == "(":
            anchors.append(word)
        elif word:
            alone = "".join(f"{anchor}(" for anchor in anchors) + word + ")" * len(anchors)
            found.append((word.partition("{")[0].strip(), alone))
        if token == ")" and anchors:
            anchors.pop()
        word = ""
    return found
