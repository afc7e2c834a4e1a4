"""Reads affine expressions, maps and sets."""

from collections.abc import Callable

from verifier.ir.affine import (
    AffineBinary,
    AffineConstant,
    AffineConstraint,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    IntegerSet,
)
from verifier.ir.parsing.tokens import Cursor
from verifier.ir.source import MAX_AFFINE_DEPTH


class ExpressionReader:
    """Reads expressions in which `variable` reads each dimension or symbol."""

    def __init__(self, cursor: Cursor, variable: Callable[[], AffineExpr]) -> None:
        self._cursor = cursor
        self._variable = variable
        self._depths: dict[int, int] = {}

    def expression(self) -> AffineExpr:
        total = self._product()
        while self._cursor.at("+", "-"):
            subtract = self._cursor.take() == "-"
            term = self._product()
            total = self._binary("+", total, self._negated(term) if subtract else term)
        return total

    def constraint(self) -> AffineConstraint:
        left = self.expression()
        if not self._cursor.at(">", "<", "="):
            raise self._cursor.expected("'>=', '<=' or '=='")
        relation = self._cursor.take()
        self._cursor.expect("=")
        right = self.expression()
        if relation == "<":
            left, right = right, left
        difference = left if right == AffineConstant(0) else self._binary("+", left, self._negated(right))
        return AffineConstraint(difference, is_equality=relation == "=")

    def _product(self) -> AffineExpr:
        product = self._operand()
        while self._cursor.at("*", "floordiv", "ceildiv", "mod"):
            product = self._binary(self._cursor.take(), product, self._operand())
        return product

    def _operand(self) -> AffineExpr:
        cursor = self._cursor
        if cursor.at_integer():
            start, value = cursor.position, cursor.integer()
            if not -(2**63) <= value < 2**63:
                raise cursor.error("this constant is too large for an affine expression", start)
            return AffineConstant(value)
        if cursor.accept("-"):
            with cursor.nested():
                return self._negated(self._operand())
        if not cursor.accept("("):
            return self._variable()
        inner = self.expression()
        cursor.expect(")")
        return inner

    def _negated(self, expr: AffineExpr) -> AffineExpr:
        if isinstance(expr, AffineConstant):
            return AffineConstant(-expr.value)
        return self._binary("*", expr, AffineConstant(-1))

    def _binary(self, operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr:
        if operator in ("+", "*") and isinstance(left, AffineConstant) and not isinstance(right, AffineConstant):
            left, right = right, left  # as MLIR prints it
        if operator != "+" and _has_dims(right) and (operator != "*" or _has_dims(left)):
            raise self._cursor.error(f"this '{operator}' by a dimension is not affine", self._cursor.position - 1)
        expr = AffineBinary(operator, left, right)
        self._depths[id(expr)] = 1 + max(self._depths.get(id(left), 0), self._depths.get(id(right), 0))
        if self._depths[id(expr)] > MAX_AFFINE_DEPTH:
            raise self._cursor.error(f"this affine expression is deeper than the limit of {MAX_AFFINE_DEPTH}")
        return expr


def _has_dims(expr: AffineExpr) -> bool:
    return any(isinstance(each, AffineDim) for each in expr.walk())


def read_map_or_set(cursor: Cursor) -> AffineMap | IntegerSet:
    """Reads `affine_map<...>` or `affine_set<...>`."""
    is_map = cursor.take() == "affine_map"
    cursor.expect("<")
    start = cursor.position
    dims = cursor.delimited("(", cursor.keyword)
    symbols = cursor.delimited("[", cursor.keyword) if cursor.at("[") else []
    variables: dict[str, AffineExpr] = {name: AffineDim(at) for at, name in enumerate(dims)}
    variables.update({name: AffineSymbol(at) for at, name in enumerate(symbols)})
    if len(variables) < len(dims) + len(symbols):
        raise cursor.error("two dimensions or symbols have the same name", start)

    def variable() -> AffineExpr:
        if cursor.peek() not in variables:
            raise cursor.expected("a declared dimension or symbol")
        return variables[cursor.take()]

    reader = ExpressionReader(cursor, variable)
    cursor.expect("->" if is_map else ":")
    result = (
        AffineMap(len(dims), len(symbols), tuple(cursor.delimited("(", reader.expression)))
        if is_map
        else IntegerSet(len(dims), len(symbols), tuple(cursor.delimited("(", reader.constraint)))
    )
    cursor.expect(">")
    return result
