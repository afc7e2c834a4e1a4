"""What a module holds besides function bodies: globals, declarations, other ops, and its own attributes.

None of these has a meaning here. So a change that can be seen from outside the module is `unsupported`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from verifier.findings import WHOLE_CHUNK, Skipped
from verifier.ir import Block, Module, Operation, Program, Region, canonical_text
from verifier.outline import leaf
from verifier.results import Result, Verdict

_SYMBOL = re.compile(r'@(?:"((?:[^"\\]|\\.)*)"|([\w$.-]+))')


@dataclass(frozen=True)
class _Member:
    """A symbol, an attribute of a module, or all the ops of a module that define no symbol."""

    op: Operation  # stands for it: two members are equal if their ops print alike
    symbol: str | None = None  # with the modules around it, as in `inner::g`
    private: bool = False


def changes(source: Module, target: Module, checked: Collection[str]) -> Iterator[Result | Skipped]:
    """The differences outside function bodies. `checked` names the functions that are compared."""
    before, after = _members(source, target), _members(target, source)
    changed = [title for title in before | after if _texts(before.get(title)) != _texts(after.get(title))]
    if not changed:
        return
    programs = (Program(module, module.functions[name]) for module in (source, target) for name in checked)
    reached = {symbol for program in programs for symbol in program.symbols()}
    exposed = _exposed(before) | _exposed(after)
    for title in changed:
        old, new = before.get(title, []), after.get(title, [])
        first = (old or new)[0]
        change = f"{title} differs" if old and new else f"{title} is only in the {'source' if old else 'target'}"
        is_constant = all("constant" in each.op.interface and each.op in reached for each in old + new)
        if is_constant and not (old and new) and leaf(first.symbol or "") not in exposed:
            continue  # the functions that read it list that it comes or goes
        if any(not each.private or leaf(each.symbol or "") in exposed for each in old + new):
            reason = f"{change}, and only functions can be checked"
            yield Result(first.symbol or WHOLE_CHUNK, Verdict.UNSUPPORTED, reason, location=first.op.location)
        elif reached.isdisjoint(each.op for each in old + new):
            yield Skipped("no checked function refers to this private symbol", first.op.location, change)


def address_taken(module: Module) -> set[str]:
    """The names that something other than a direct call mentions. Such a function may have callers that we miss."""
    names = _exposed(_members(module, module))
    for function in module.functions.values():
        for op in function.op.walk():
            attributes = op.all_attributes
            if op.name in ("func.call", "util.call", "tt.call"):
                attributes.pop("callee", None)
            names |= _mentioned([op.unread.text if op.unread else "", *map(str, attributes.values())])
    return names


def _members(module: Module, other: Module) -> dict[str, list[_Member]]:
    """The members of a module, by what a report calls them. A declaration is one only if `other` has it too."""
    members: dict[str, list[_Member]] = {}
    for title, member in _inside(module, module.op, ""):
        members.setdefault(title, []).append(member)
    for name, function in module.functions.items():
        if function.body is None and name in other.functions and other.functions[name].body is None:
            members[f"the declaration of @{name}"] = [_Member(function.op, name, private=True)]
    return members


def _inside(module: Module, holder: Operation, path: str) -> Iterator[tuple[str, _Member]]:
    """The members of a module and of the modules within it. Transform scripts are no part of the program."""
    owner = f"@{path}" if path else "a module"
    for name, value in holder.all_attributes.items():
        if not name.startswith("transform.") and not (name == "sym_name" and path):
            alone = Operation(holder.name, holder.location, discardable={name: value})
            yield f"the attribute {name} of {owner}", _Member(alone)
    loose = []
    for op in (op for region in holder.regions for block in region.blocks for op in block.operations):
        if module.function_of(op) or op.name.startswith("transform."):
            continue
        symbol = f"{path}::{op.symbol}" if path and op.symbol else op.symbol
        if _is_container(op):
            yield from _inside(module, op, symbol or path)
        elif symbol and not op.operands and not op.results:
            private = op.visibility == "private"
            yield f"{op.name} @{symbol}", _Member(_without_functions(module, op), symbol, private)
        else:
            loose.append(_without_functions(module, op))
    if loose:  # together, as their order and the values between them count
        together = Operation(holder.name, loose[0].location, regions=[Region([Block(operations=loose)])])
        yield f"the code outside the functions of {owner}", _Member(together)


def _is_container(op: Operation) -> bool:
    """Whether it only groups symbols, unlike a `hw.module`, which has ports."""
    blocks = [block for region in op.regions for block in region.blocks]
    has_values = op.operands or op.results or any(block.arguments for block in blocks)
    return op.is_module and not op.unread and len(blocks) <= 1 and not has_values


def _without_functions(module: Module, op: Operation) -> Operation:
    """Functions have verdicts of their own, wherever they stand."""
    if not any(map(module.function_of, op.walk())):
        return op

    def kept(block: Block) -> Block:
        ops = [_without_functions(module, each) for each in block.operations if not module.function_of(each)]
        return replace(block, operations=ops)

    return replace(op, regions=[Region(list(map(kept, region.blocks))) for region in op.regions])


def _exposed(members: dict[str, list[_Member]]) -> set[str]:
    """The names that the members which are not private lead to. Scopes are ignored, which can only add names."""
    every = [member for group in members.values() for member in group]
    names: set[str] = set()
    pending = [member for member in every if not member.private]
    while found := _mentioned(_texts(pending)) - names:
        names |= found
        pending = [member for member in every if member.private and leaf(member.symbol or "") in found]
    return names


def _mentioned(texts: Iterable[str]) -> set[str]:
    return {quoted or bare for text in texts for quoted, bare in _SYMBOL.findall(text)}


def _texts(members: list[_Member] | None) -> list[str]:
    return [canonical_text(member.op) for member in members or ()]
