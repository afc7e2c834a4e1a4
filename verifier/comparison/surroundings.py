"""Changes outside the functions, of which no verdict tells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from verifier.findings import Skipped
from verifier.ir import Module, Operation, Program, StringAttr, canonical_text

REASON = "this changed outside the functions that were checked"


def unchecked_changes(source: Module, target: Module, checked: Collection[str]) -> list[Skipped]:
    """`checked` names the functions that are compared, with all that they refer to."""
    before, after = _members(source, target), _members(target, source)
    changed = [name for name in before | after if _texts(before[name]) != _texts(after[name])]
    if not changed:
        return []
    programs = (Program(module, module.functions[name]) for module in (source, target) for name in checked)
    covered = {symbol for program in programs for symbol in program.symbols()}
    skipped = []
    for name in changed:
        old, new = before[name], after[name]
        if covered.isdisjoint(old + new):
            how = "differs" if old and new else f"is only in the {'source' if old else 'target'}"
            skipped.append(Skipped(REASON, (old or new)[0].location, f"{name} {how}"))
    return skipped


def _members(module: Module, other: Module) -> defaultdict[str, list[Operation]]:
    """By what a report calls them. A function that only one side has is reported where they are paired."""
    members = defaultdict(list)
    for name, op in _outside_functions(module, module.op, ""):
        members[name].append(op)
    for name, function in module.functions.items():
        if function.body is None and name in other.functions and other.functions[name].body is None:
            members[f"the declaration of @{name}"].append(function.op)
    return members


def _outside_functions(module: Module, op: Operation, prefix: str) -> Iterator[tuple[str, Operation]]:
    if module.function_of(op) or op.name.startswith("transform."):  # a script is no part of the program
        return
    attributes = op.attributes | op.discardable
    symbol = attributes.pop("sym_name", None)
    path = f"{prefix}{symbol.value}" if isinstance(symbol, StringAttr) else ""
    if not op.is_module or op.unread:
        yield f"{op.name} @{path}" if path else op.name, op
        return
    for name, value in attributes.items():
        if not name.startswith("transform."):
            alone = replace(op, attributes={}, discardable={name: value}, regions=[])
            yield f"the attribute {name} of {f'@{path}' if path else 'a module'}", alone
    for inner in (inner for region in op.regions for block in region.blocks for inner in block.operations):
        yield from _outside_functions(module, inner, f"{path}::" if path and op is not module.op else prefix)


def _texts(ops: list[Operation]) -> list[str]:
    return list(map(canonical_text, ops))
