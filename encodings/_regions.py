"""Type rules that ops with regions share."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.ir import INDEX, Operation, SSAValue, Type, TypeCheck, TypeRule

Types = Sequence[Type | SSAValue]


def inside(*parents: str) -> TypeRule:
    """The rule of a terminator whose parent checks its operands."""

    def rule(check: TypeCheck, op: Operation) -> None:
        check.require(check.parent.name in parents, f"needs {' or '.join(parents)} as its parent")

    return rule


def ending(check: TypeCheck, region: int, arguments: Types, terminator: str) -> Operation:
    """Requires one block with these arguments, and gives its terminator."""
    block = check.block(region)
    check.same(block.arguments, arguments, f"the arguments of region {region} and what it is given")
    return check.terminator(block, terminator)


def yields(check: TypeCheck, region: int, arguments: Types, terminator: str, results: Types) -> None:
    """Requires one block that takes `arguments` and yields `results`."""
    yielded = ending(check, region, arguments, terminator).operands
    check.same(yielded, results, f"what region {region} yields and what is expected of it")


def two_arms(check: TypeCheck, op: Operation, terminator: str) -> None:
    """The regions of an `if`. Without results it needs no `else`."""
    yields(check, 0, [], terminator, op.results)
    if op.results or op.regions[1].blocks:
        yields(check, 1, [], terminator, op.results)


def all_indices(check: TypeCheck, values: Sequence[SSAValue], what: str = "its indices") -> None:
    check.same(values, [INDEX] * len(values), f"{what} and the type index")
