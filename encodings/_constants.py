"""The values of constant attributes."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    ComplexElement,
    DenseElements,
    ElidedElements,
    FloatAttr,
    IntegerAttr,
    Operation,
    PackedElements,
    Program,
    SparseElements,
)
from verifier.semantics import Execution, Scalar, Struct, Tensor, linearize, pick
from verifier.terms import INT, TRUE, Constant, Symbol, Term, symbol

from ._floats import literal

MOST_SOLVED = 4096  # elements of a constant


def constant_value(run: Execution, attribute: Attribute) -> Scalar | Tensor:
    """The scalar or tensor that an integer, float or elements attribute denotes."""
    if isinstance(attribute, ElidedElements):
        return _elided(run, attribute)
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
    if isinstance(values, PackedElements):
        table = _table(run, values)
        return Tensor(shape, lambda at: Scalar(table(linearize(at, shape))))
    return Tensor(shape, lambda at: pick(linearize(at, shape), len(values), lambda k: _scalar(run, values[k])))


@dataclass(frozen=True)
class _Lookup:
    """The meaning of a large constant's symbol. A replay on arrays takes all of `elements` at once."""

    run: Execution
    elements: PackedElements

    def at(self, position: int) -> Scalar:
        return _scalar(self.run, self.elements[min(max(position, 0), len(self.elements) - 1)])

    def __call__(self, index: tuple[Constant, ...]) -> Constant:
        value: Constant = self.at(int(index[0])).bits.data
        return value

    def axiom(self, application: Term) -> Term:
        return application == pick(application.args[0], len(self.elements), self.at).bits


def _table(run: Execution, elements: PackedElements) -> Symbol:
    """A function of the position, named by a hash, so that constants with the same bytes and type are one symbol.

    At a constant position it is that element. A solver learns the others only if they are few.
    """
    lookup, (low, high) = _Lookup(run, elements), run.env.range(elements.type)
    name, sort = f"constant.{elements.type}.{elements.digest}", run.env.sort(elements.type)
    if sort is INT and len(elements) <= MOST_SOLVED:
        values = [lookup((at,)) for at in range(len(elements))]
        low, high = min(values), max(values)
    table = symbol(name, sort, low, high)
    table.meaning, table.axiom = lookup, lookup.axiom if len(elements) <= MOST_SOLVED else None
    return table


def _elided(run: Execution, attribute: ElidedElements) -> Scalar | Tensor:
    """A constant whose data the file lacks is unknown, and the same wherever its name and type are.

    `__elided__` is no name: it stands for any weight. So it must be the only one of its type, or a global's value.
    """
    name = str(attribute)
    if attribute.name != "__elided__":
        run.note(f"the resource {attribute.name} holds the same elements on both sides")
    elif len(_holders(run, attribute)) == 1:
        run.note(f"the one elided constant of type {attribute.type} holds the same elements on both sides")
        run.approximate_if(TRUE, "a pass may have folded something into an elided constant")
    elif run.op.has("sym_name"):
        name += f" in @{run.op.string('sym_name')}"
        run.note(f"the elided global @{run.op.string('sym_name')} holds the same elements on both sides")
        run.approximate_if(TRUE, "an elided global may have another name on the other side")
    else:
        problem = f"several elided constants of type {attribute.type}, which nothing tells apart"
        raise Unsupported(f"{problem}; give each a name, as in dense_resource<w1>", subject="dense_resource")
    return run.outside.arbitrary(name, attribute.type)


def _holders(run: Execution, attribute: Attribute) -> list[Operation]:
    """The ops with this attribute that a rewrite could confuse.

    The function's own constant is compared with the globals and its callees', and any other with the whole module's.
    """
    ops = list(run.module.op.walk())
    if len(run.calls) == 1:
        ops = [*Program(run.module, run.calls[0]).operations(), *[op for op in ops if op.has("sym_name")]]
    return [op for op in dict.fromkeys(ops) if attribute in op.attributes.values()]


def _scalar(run: Execution, attribute: Attribute) -> Scalar:
    if isinstance(attribute, ComplexElement):
        return Struct([_scalar(run, attribute.real), _scalar(run, attribute.imaginary)])
    if not isinstance(attribute, IntegerAttr | FloatAttr):
        raise Unsupported(f"the constant {attribute}", subject="constant that is no integer or float")
    return literal(run, attribute)
