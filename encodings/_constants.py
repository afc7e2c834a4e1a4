"""The values of constant attributes."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import Attribute, ComplexElement, DenseElements, ElidedElements, FloatAttr, IntegerAttr, SparseElements
from verifier.semantics import Execution, Scalar, Struct, Tensor, linearize, pick

from ._floats import literal


def constant_value(run: Execution, attribute: Attribute) -> Scalar | Tensor:
    """The scalar or tensor that an integer, float or elements attribute denotes."""
    if isinstance(attribute, ElidedElements):
        if attribute.name == "__elided__":
            raise Unsupported("a constant whose elements were elided", subject="dense_resource")
        run.note(f"the resource {attribute.name} holds the same elements on both sides")
        return run.outside.arbitrary(str(attribute), attribute.type)
    if not isinstance(attribute, DenseElements | SparseElements):
        return _scalar(run, attribute)
    shape, zero = run.shape(attribute.type), run.zero(attribute.type.element)
    values = attribute.values
    if isinstance(attribute, SparseElements):
        tensor = Tensor.splat(shape, zero)
        # Of two entries for one position, the first counts.
        for index, value in reversed(list(zip(attribute.indices, values, strict=True))):
            tensor = tensor.updated(index, _scalar(run, value))
        return tensor
    first = _scalar(run, values[0]) if values else zero
    if len(values) <= 1:
        return Tensor.splat(shape, first)
    return Tensor(shape, lambda at: pick(linearize(at, shape), len(values), lambda k: _scalar(run, values[k])))


def _scalar(run: Execution, attribute: Attribute) -> Scalar:
    if isinstance(attribute, ComplexElement):
        return Struct([_scalar(run, attribute.real), _scalar(run, attribute.imaginary)])
    if not isinstance(attribute, IntegerAttr | FloatAttr):
        raise Unsupported(f"the constant {attribute}", subject="constant that is no integer or float")
    return literal(run, attribute)
