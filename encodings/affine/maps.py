"""Maps and sets applied to operands: their syntax, their type rules and their values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from verifier.ir import (
    INDEX,
    AffineBinary,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    IntegerSet,
    Operation,
    OpParser,
    SSAValue,
    TypeCheck,
)
from verifier.semantics import Execution, Index, Scalar, affine_value

from .._regions import all_indices

READS_MEMORY = ("affine.load", "memref.load", "func.call")


def applied(p: OpParser, attribute: str, group: str) -> None:
    """`#map(%i)[%n]`, or the same with a set."""
    start, function = p.position, p.attribute()
    if not isinstance(function, AffineMap | IntegerSet):
        raise p.error("expected an affine map or set", start)
    dims, symbols = p.dims_and_symbols(group)
    if (len(dims), len(symbols)) != (function.dims, function.symbols):
        raise p.error(f"this needs {function.dims} dimensions and {function.symbols} symbols", start)
    p.op.attributes[attribute] = function


def check_operands(check: TypeCheck, function: AffineMap | IntegerSet, operands: Sequence[SSAValue]) -> None:
    check.require(len(operands) == function.dims + function.symbols, "needs an operand for each dimension and symbol")
    all_indices(check, operands, "its operands")


def opens_no_scope(op: Operation) -> bool:
    """Any other op with a region might open an affine scope, in which every value from outside is a symbol."""
    return op.name.startswith(("affine.", "scf."))


def check_affine_operands(check: TypeCheck, dims: Sequence[SSAValue], symbols: Sequence[SSAValue] = ()) -> None:
    if not all(map(opens_no_scope, check.ancestors[: check.ancestors.index(check.function.op)])):
        return
    no_dims, no_symbols = _not_affine(check.function.op)
    for values, ruled_out, what in ((dims, no_dims, "dimension"), (symbols, no_symbols, "symbol")):
        for value in values:
            check.require(value not in ruled_out, f"cannot use {value.name} as an affine {what}")


@lru_cache(maxsize=1)
def _not_affine(function: Operation) -> tuple[set[SSAValue], set[SSAValue]]:
    """The values that are certainly no affine dimensions, and those that are certainly no symbols."""
    no_dims, no_symbols = set[SSAValue](), set[SSAValue]()

    def enter(parent: Operation) -> None:
        if not opens_no_scope(parent):
            return
        for block in (block for region in parent.regions for block in region.blocks):
            no_symbols.update(block.arguments)
            no_dims.update(block.arguments if parent.name.startswith("scf.") else ())
            for op in block.operations:
                varies = not op.name.endswith(".dim") and not no_symbols.isdisjoint(op.operands)
                if varies or op.name in READS_MEMORY:
                    no_symbols.update(op.results)
                    if op.name.startswith(("arith.", *READS_MEMORY)) or not no_dims.isdisjoint(op.operands):
                        no_dims.update(op.results)
                enter(op)

    for block in function.regions[0].blocks:
        for op in block.operations:
            enter(op)
    return no_dims, no_symbols


@lru_cache(maxsize=256)
def _captured(parent: Operation) -> list[SSAValue]:
    """The indices from outside that affine ops inside use."""
    ops = [op for op in parent.walk() if op is not parent]
    blocks = [block for op in (parent, *ops) for region in op.regions for block in region.blocks]
    own = {*(x for op in ops for x in op.results), *(x for block in blocks for x in block.arguments)}
    used = (x for op in ops if op.name.startswith("affine.") for x in op.operands if x.type == INDEX)
    return [value for value in dict.fromkeys(used) if value not in own]


def mark_captured(run: Execution, parent: Operation) -> None:
    """They are affine values even where the region does not run, as passes hoist its bounds and conditions."""
    run.boundable(*[value for value in map(run.value, _captured(parent)) if isinstance(value, Scalar)])


def exact_value(run: Execution, expr: AffineExpr, dims: int, operands: Sequence[Scalar]) -> Scalar:
    """Poison where an operand that it uses is, or where a product or an operand of a division overflows."""
    if not isinstance(expr, AffineBinary):
        if isinstance(expr, AffineDim | AffineSymbol):
            value = operands[expr.position + dims * isinstance(expr, AffineSymbol)]
            run.boundable(value)
            return value
        return Scalar(affine_value(expr, ()))
    left, right = (exact_value(run, side, dims, operands) for side in (expr.left, expr.right))
    if expr.operator not in ("+", "*"):
        left, right = run.affine(left), run.affine(right)
        run.undefined_if(right.poison | (right.bits <= 0), "an affine divisor is not positive", documented=False)
    step = AffineBinary(expr.operator, AffineDim(0), AffineDim(1))
    value = Scalar(affine_value(step, [left.bits, right.bits]), left.poison | right.poison)
    return run.affine(value) if expr.operator == "*" else value


def results_of(run: Execution, map: AffineMap, operands: Sequence[Scalar]) -> list[Scalar]:
    return [run.affine(exact_value(run, expr, map.dims, operands)) for expr in map.results]


def subscripts(run: Execution, op: Operation, operands: Sequence[Scalar]) -> Index:
    """A subscript that overflows is out of range, so that needs no test of its own."""
    map = op.attr("map", AffineMap)
    return run.indices([exact_value(run, expr, map.dims, operands) for expr in map.results])
