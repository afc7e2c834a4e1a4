"""Ops that a compiler knows and that are opaque here. A difference may then be the model's fault."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from verifier.errors import Location, Unsupported
from verifier.ir import Operation, Program
from verifier.options import Options
from verifier.proving import Pair
from verifier.results import Result, Verdict
from verifier.semantics import Dialects
from verifier.semantics.libm import math_op_of


def with_all_blockers(result: Result, pair: Pair, options: Options) -> Result:
    """A check stops at the first op or attribute that lacks an encoding. This adds those that it would meet next."""
    if result.verdict is not Verdict.UNSUPPORTED or not result.unsupported:
        return result
    others = [each for each in dict.fromkeys(_blockers(pair, options)) if each not in result.unsupported]
    if not others:
        return result
    reason = f"{result.reason}; also without an encoding: {', '.join(others)}"
    return replace(result, reason=reason, unsupported=[*result.unsupported, *others])


def _blockers(pair: Pair, options: Options) -> Iterator[str]:
    """An op can stand as opaque code only if it has no control flow, and is unregistered or left as it was."""
    dialects = Dialects.load(options.encodings)
    sides = [
        [op for function in side.functions() if not function.problem for op in function.op.walk()]
        for side in (pair.before, pair.after)
    ]
    old, new = (
        Counter((op.name, str(sorted(op.all_attributes.items()))) for op in ops if not dialects.spec(op.name))
        for ops in sides
    )
    changed = {name for name, _ in (old - new) + (new - old)}
    ends = {
        last
        for ops in sides
        for op in ops
        for each in op.regions
        for block in each.blocks
        for last in block.operations[-1:]
    }
    for op in (*sides[0], *sides[1]):
        dialect = op.name.partition(".")[0]
        is_registered = dialect not in ("test", op.name) and dialect in (options.dialects or (dialect,))
        if op.has("function_type"):
            continue
        if spec := dialects.spec(op.name):
            yield from (f"{op.name} {{{name}}}" for name in sorted(op.attributes.keys() - spec.attribute_names))
        elif op.regions or op in ends or (is_registered and op.name in changed):
            yield op.name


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
        if function.body is None and function.name not in pair.source.functions and not math_op_of(function):
            message = f"the compiler added a call of @{function.name}, whose meaning only it knows"
            yield Unsupported(message, function.location, "library call")


def _by_location(program: Program) -> dict[Location, list[Operation]]:
    ops = defaultdict(list)
    for op in program.operations():
        ops[op.location].append(op)
    return ops
