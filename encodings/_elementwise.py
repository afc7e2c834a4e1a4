"""Ops that apply a scalar function to every element of a vector or tensor, and their type rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeVar

from verifier.ir import (
    I1,
    INDEX,
    FloatType,
    IntegerType,
    Operation,
    TensorType,
    Type,
    TypeCheck,
    TypeRule,
    UnrankedType,
    VectorType,
    element_of,
)
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, op, same_index

ScalarMeaning = TypeVar("ScalarMeaning", bound=Callable[..., Scalar | Sequence[Scalar]])


def each_element(
    run: Execution, operands: Sequence[Value], count: int, compute: Callable[..., Sequence[Scalar]]
) -> Sequence[Value]:
    """The `count` results of `compute` at each position. A scalar operand is the same at all of them."""
    shapes = [operand.shape for operand in operands if isinstance(operand, Tensor)]
    if not shapes:
        return compute(*operands)
    for shape in shapes[1:]:
        run.undefined_if(~same_index(shape, shapes[0]), "the operands' shapes disagree")

    def elements(index: Index) -> Sequence[Scalar]:
        return compute(*[operand.at(index) if isinstance(operand, Tensor) else operand for operand in operands])

    return run.tabulate_all(shapes[0], count, elements)


def elementwise(name: str, **spec: Any) -> Callable[[ScalarMeaning], ScalarMeaning]:
    """Like `@op`, for a meaning over scalars that also holds of vectors and tensors."""

    def register(meaning: ScalarMeaning) -> ScalarMeaning:
        @op(name, **spec)
        def on_elements(run: Execution, operation: Operation, *operands: Value) -> Sequence[Value]:
            def compute(*scalars: Scalar) -> Sequence[Scalar]:
                results = meaning(run, operation, *scalars)
                return [results] if isinstance(results, Scalar) else results

            return each_element(run, operands, len(operation.results), compute)

        return meaning

    return register


@dataclass(frozen=True)
class Elements:
    """A class of scalar types, alone or in a vector or tensor."""

    description: str
    includes: Callable[[Type], bool]

    def require(self, check: TypeCheck, type: Type) -> None:
        element = element_of(type) if is_container(type) else type
        check.require(self.includes(element), f"needs {self.description}, not {type}")

    def same(self, check: TypeCheck, op: Operation) -> None:
        """The type rule of an op whose operands and results have one type."""
        self.require(check, op.type)
        check.same(op.results, [op.operands[0]] * len(op.results), "its operands and results")
        for a, b in combinations([operand.type for operand in op.operands], 2):
            if isinstance(a, TensorType) and isinstance(b, TensorType):
                compatible_shapes(check, a, b)
                a = replace(b, element=a.element)
            check.same(a, b, "its operands")

    def test(self, check: TypeCheck, op: Operation) -> None:
        """The type rule of an op that gives an `i1` for each element of its operands."""
        type = op.operands[0].type
        self.require(check, type)
        check.same(op.operands[-1], type, "its operands")
        check.same(op.type, with_element(type, I1), "its result and its operands' shape")


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


FIXED_INTEGERS = Elements("signless integers", is_signless)
INTEGERS = Elements("signless integers or indices", lambda type: type == INDEX or is_signless(type))
FLOATS = Elements("floats", lambda type: isinstance(type, FloatType))


def is_container(type: Type) -> bool:
    return isinstance(type, VectorType) or _is_tensor(type)


def _is_tensor(type: Type) -> bool:
    return isinstance(type, TensorType) or (isinstance(type, UnrankedType) and type.kind == "tensor")


def with_element(type: Type, element: Type) -> Type:
    """A type of the same shape."""
    return replace(type, element=element) if element_of(type) is not type else element  # type: ignore[type-var]


def booleans_like_operand(op: Operation) -> Type:
    return with_element(dict(op.mistyped).get(op.operands[0], op.operands[0].type), I1)


def same_shape(check: TypeCheck, a: Type, b: Type) -> None:
    """Tensor encodings may differ."""
    a, b = (replace(type, encoding=None) if isinstance(type, TensorType) else type for type in (a, b))
    check.same(with_element(a, element_of(b)), b, "the shapes of its operands and results")


def compatible_shapes(check: TypeCheck, a: Type, b: Type) -> None:
    """Generic form lets one tensor have `?` or no rank where another has more."""
    if isinstance(a, TensorType) and isinstance(b, TensorType):
        check.compatible(a.shape, b.shape, "the shapes of its operands and results")
    elif not (_is_tensor(a) and _is_tensor(b)):
        same_shape(check, a, b)


def cast_types(source: Elements, target: Elements, widths: Callable[[int, int], bool] | None = None) -> TypeRule:
    def rule(check: TypeCheck, op: Operation) -> None:
        before, after = op.operands[0].type, op.type
        source.require(check, before)
        target.require(check, after)
        same_shape(check, before, after)
        a, b = element_of(before), element_of(after)
        if widths and isinstance(a, IntegerType | FloatType) and isinstance(b, IntegerType | FloatType):
            check.require(widths(a.width, b.width), f"cannot cast {a} to {b}")

    return rule
