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
from verifier.terms import FALSE, Term, any_of, fits_signed

from .._regions import all_indices

OVERFLOW = "affine expressions do not overflow"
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


def assume_fits(run: Execution, value: Scalar) -> Scalar:
    run.assume(value.poison | fits_signed(value.bits, run.width(INDEX)), OVERFLOW)
    return value


def exact_value(run: Execution, expr: AffineExpr, dims: int, operands: Sequence[Scalar]) -> Scalar:
    """Poison where an operand that it uses is."""
    bits = [operand.bits for operand in operands]
    are_defined = all(operand.poison is FALSE for operand in operands)

    def poison(part: AffineExpr) -> Term:
        if are_defined:
            return FALSE
        variables = (each for each in part.walk() if isinstance(each, AffineDim | AffineSymbol))
        return any_of(operands[each.position + dims * isinstance(each, AffineSymbol)].poison for each in variables)

    def seen(step: AffineBinary, divisor: Term, value: Term) -> None:
        if step.operator == "*" and run.side == "source":  # its lowering has nsw
            assume_fits(run, Scalar(value, poison(step)))
        if step.operator in ("+", "*"):
            return
        for side in (step.left, step.right):
            if isinstance(side, AffineBinary):
                assume_fits(run, Scalar(affine_value(side, bits[:dims], bits[dims:]), poison(side)))
        run.undefined_if(poison(step.right) | (divisor <= 0), "an affine divisor is not positive")

    return Scalar(affine_value(expr, bits[:dims], bits[dims:], seen), poison(expr))


def results_of(run: Execution, map: AffineMap, operands: Sequence[Scalar]) -> list[Scalar]:
    values = [exact_value(run, expr, map.dims, operands) for expr in map.results]
    return [
        value if isinstance(expr, AffineDim | AffineSymbol) else assume_fits(run, value)
        for expr, value in zip(map.results, values, strict=True)
    ]


def subscripts(run: Execution, op: Operation, operands: Sequence[Scalar]) -> Index:
    """One that overflows is out of range, so nothing need be assumed of it."""
    map = op.attr("map", AffineMap)
    return run.indices([exact_value(run, expr, map.dims, operands) for expr in map.results])
