"""Signs that a compiler knows the meaning of code that is opaque here. A difference may then be the model's fault."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from verifier.errors import Location, Unsupported
from verifier.ir import Operation, Program
from verifier.proving import Pair
from verifier.semantics import Dialects


def known_only_to_compiler(pair: Pair, dialects: Dialects) -> Unsupported | None:
    """The first such sign in a target that a compiler made. Deleting, repeating or moving opaque code is none."""
    return next(_rewritten_ops(pair, dialects), None) or next(_library_calls(pair), None)


def _rewritten_ops(pair: Pair, dialects: Dialects) -> Iterator[Unsupported]:
    """The opaque ops that a pass rewrote. A replacement bears the op's location, or takes its place."""
    made = _by_location(pair.after)
    names = {op.name for op in pair.after.operations()}
    still_used = {value for op in pair.before.operations() if op.location in made for value in op.operands}
    for location, (op, *others) in _by_location(pair.before).items():
        if others or dialects.encoding(op.name):
            continue
        namesakes = [each for each in made.get(location, ()) if each.name == op.name]
        has_stand_in = op.name not in names and not still_used.isdisjoint(op.results)
        if has_stand_in or (location in made and not namesakes):
            yield Unsupported(f"{op.name} has no encoding, and the compiler replaced it", location, op.name)
        elif any((each.attributes, each.discardable) != (op.attributes, op.discardable) for each in namesakes):
            yield Unsupported(f"{op.name} has no encoding, and the compiler changed its attributes", location, op.name)


def _library_calls(pair: Pair) -> Iterator[Unsupported]:
    for function in pair.after.functions():
        if function.body is None and function.name not in pair.source.functions:
            message = f"the compiler added a call of @{function.name}, whose meaning only it knows"
            yield Unsupported(message, function.location, "library call")


def _by_location(program: Program) -> dict[Location, list[Operation]]:
    ops = defaultdict(list)
    for op in program.operations():
        ops[op.location].append(op)
    return ops
