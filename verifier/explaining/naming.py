"""Giving a compiler's custom form the names that the user chose."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verifier.ir import Module, SSAValue

_VALUE_NAME = re.compile(r'"(?:[^"\\]++|\\.)*+"|%[\w$.-]+')


def with_names_of(module: Module, twin: Module) -> str:
    """The text of `twin`, which is the same module, one op a line and with other names."""
    defined: dict[int, dict[str, str]] = {}

    def define(line: int, ours: Sequence[SSAValue], theirs: Sequence[SSAValue]) -> None:
        for a, b in zip(ours, theirs, strict=False):
            same_form = ("#" in a.name) == ("#" in b.name)
            old = b.name.partition("#")[0]
            defined.setdefault(line, {})[old] = a.name.partition("#")[0] if same_form else f"%r{line}_{old[1:]}"

    for op, other in zip(module.op.walk(), twin.op.walk(), strict=False):
        define(other.location.line, op.results, other.results)
        for ours, theirs in zip(op.regions, other.regions, strict=False):
            for a, b in zip(ours.blocks, theirs.blocks, strict=False):
                label = b.operations[0].location.line - 1 if b.operations else 0
                define(max(label, other.location.line), a.arguments, b.arguments)
    names: dict[str, str] = {}

    def renamed(match: re.Match[str]) -> str:
        return names.get(match[0], match[0])

    lines = []
    for number, line in enumerate(twin.text.split("\n"), 1):
        names |= defined.get(number, {})
        lines.append(_VALUE_NAME.sub(renamed, line))
    return "\n".join(lines)
