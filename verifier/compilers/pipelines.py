"""Splitting a pipeline into its passes."""

import re
from dataclasses import dataclass

from verifier.compilers.compiler import Compiler
from verifier.compilers.flags import name_of
from verifier.findings import Flags


@dataclass(frozen=True)
class Pass:
    """One pass of a pipeline."""

    name: str
    flags: Flags  # run this pass alone


def passes_of(compiler: Compiler, flags: Flags) -> list[Pass]:
    """Asks the compiler which passes each flag stands for. The flags that stand for none go to every pass."""
    plugins = [flag for flag in flags if name_of(flag).startswith("load-")]
    found: list[tuple[str, str]] = []
    common = []
    for flag in flags:
        if name_of(flag) in ("pass-pipeline", "p"):
            inner = leaves(flag.partition("=")[2])
        else:
            messages = compiler.ask(*plugins, flag, "--dump-pass-pipeline").messages
            dump = re.search(r"Pass Manager with \d+ passes:\n(.*?\))\n\n", messages, re.DOTALL)
            inner = leaves(dump[1]) if dump else []
            if len(inner) == 1:
                found.append((name_of(flag), flag))
                continue
        found += [(name, f"--pass-pipeline={pipeline}") for name, pipeline in inner]
        if not inner:
            common.append(flag)
    return [Pass(name, (*common, flag)) for name, flag in found]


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
