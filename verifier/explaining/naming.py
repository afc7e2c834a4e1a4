"""Giving a compiler's custom form the names that the user chose."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from verifier.ir import Module, SSAValue

_VALUE_NAME = re.compile(r'"(?:[^"\\]++|\\.)*+"|%[\w$.-]+(?:#\d+)?')


def with_names_of(module: Module, twin: Module) -> str:
    """The text of `twin`, which is the same module, one op a line and with other names."""
    defined: dict[int, dict[str, str]] = {}
    results: dict[int, str] = {}  # by line. The two forms may group an op's results differently

    def define(line: int, ours: Sequence[SSAValue], theirs: Sequence[SSAValue]) -> None:
        defined.setdefault(line, {}).update((b.name, a.name) for a, b in zip(ours, theirs, strict=False))

    functions = [
        (each.op, twin.functions[name].op) for name, each in module.functions.items() if name in twin.functions
    ]
    for op, other in (pair for a, b in functions for pair in zip(a.walk(), b.walk(), strict=False)):
        define(other.location.line, op.results, other.results)
        if len(op.results) == len(other.results) > 1:
            groups = Counter(result.name.partition("#")[0] for result in op.results)
            results[other.location.line] = ", ".join(name + f":{size}" * (size > 1) for name, size in groups.items())
        for ours, theirs in zip(op.regions, other.regions, strict=False):
            for a, b in zip(ours.blocks, theirs.blocks, strict=False):
                label = b.operations[0].location.line - 1 if b.operations else 0
                define(max(label, other.location.line), a.arguments, b.arguments)
    names: dict[str, str] = {}

    def renamed(match: re.Match[str]) -> str:
        return names.get(match[0], match[0])

    lines = []
    for number, line in enumerate(twin.text.split("\n"), 1):
        if line.lstrip().startswith("transform."):  # a script keeps the compiler's names
            names = {}
        names |= defined.get(number, {})
        text = _VALUE_NAME.sub(renamed, line)
        if number in results:
            text = f"{text[: text.index('%')]}{results[number]}{text[text.index(' = ') :]}"
        lines.append(text)
    return "\n".join(lines)
