"""Those ops of IREE's flow dialect that only wrap a region or a tensor.

They restate the dynamic sizes of each tensor as operands, as in `tensor<?xf32>{%n}`. A wrong one is undefined.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    DialectAttr,
    Operation,
    OpParser,
    SSAValue,
    TensorType,
    Type,
    TypeCheck,
    TypeRule,
    element_of,
)
from verifier.semantics import (
    Execution,
    Index,
    Scalar,
    Tensor,
    Value,
    choose_lazily,
    delinearize,
    linearize,
    op,
    rearranged,
)
from verifier.terms import integer, product_of

from ._constants import constant_value
from ._regions import all_indices
from ._slices import Slice, position, require_same_shape


def _sized_type(p: OpParser, sizes: str) -> Type:
    """`tensor<?xf32>{%n}`."""
    type = p.type()
    if p.at("{") and p.at_operand(1):
        p.delimited("{", lambda: p.operand(sizes))
    return type


def _source_syntax(p: OpParser) -> None:
    p.typed(p.draft.operands["source"], _sized_type(p, "source_dims"))


def _result_syntax(p: OpParser) -> None:
    p.results(_sized_type(p, "result_dims"))


def _check_sizes(check: TypeCheck, values: Sequence[SSAValue], sizes: Sequence[SSAValue]) -> None:
    dynamic = sum(each.type.shape.count(None) for each in values if isinstance(each.type, TensorType))
    check.require(len(sizes) == dynamic, "needs a size for each dynamic dimension")
    all_indices(check, sizes, "its sizes")


def _tensor_types(*rules: TypeRule) -> TypeRule:
    """The rule of an op whose group `x_dims` has the sizes of the tensor `x`. All its tensors have one element type."""

    def rule(check: TypeCheck, op: Operation) -> None:
        for group in (each.name for each in op.layout if each.name.endswith("_dims")):
            tensor = op.results[0] if group == "result_dims" else op.operand(group.removesuffix("_dims"))
            type = check.expect(tensor, TensorType)
            _check_sizes(check, [tensor], op.group(group))
            check.same(type.element, element_of(op.type), "the element types")
            if type.encoding is not None:  # it may stand for another layout, and these ops act on the storage
                raise Unsupported(f"{op.name} on a tensor with an encoding", op.location, f"{op.name} with an encoding")
        for each in rules:
            each(check, op)

    return rule


def _indexed_by(*groups: str) -> TypeRule:
    def rule(check: TypeCheck, op: Operation) -> None:
        rank = check.expect(op.operand("source"), TensorType).rank
        for group in groups:
            check.require(len(op.group(group)) == rank, "needs an index for each dimension")
            all_indices(check, op.group(group))
        ranks = {each.type.rank for each in (*op.operands, *op.results) if isinstance(each.type, TensorType)}
        check.require(ranks == {rank}, "needs tensors of one rank")

    return rule


def _keeps_type(check: TypeCheck, op: Operation) -> None:
    check.same(op.type, op.operand("source"), "its result and its tensor")


def _takes_element(check: TypeCheck, op: Operation) -> None:
    check.same(op.operand("value"), element_of(op.type), "the value and the element")


def _stated(run: Execution, tensor: Tensor, type: Type, sizes: Sequence[Scalar]) -> Tensor:
    require_same_shape(run, tensor.shape, run.shape(type, run.indices(sizes)), "a tensor and its stated sizes")
    return tensor


def _source(run: Execution, op: Operation, source: Tensor, sizes: Sequence[Scalar]) -> Tensor:
    return _stated(run, source, op.operand("source").type, sizes)


def _new_shape(run: Execution, op: Operation, sizes: Sequence[Scalar]) -> Index:
    shape = run.shape(op.type, run.indices(sizes))
    run.require_sizes(shape)
    return shape


def _region_syntax(p: OpParser) -> None:
    if p.at("["):
        p.operands("workload", "[")
    p.results(p.delimited("(", lambda: _sized_type(p, "result_dims")) if p.accept("->") else [])
    p.attr_dict(keyword=True)
    p.region()
    if p.accept("count"):
        arguments = p.delimited("(", p.typed_argument)
        p.expect("->")
        p.delimited("(", p.type)
        p.region(arguments)


def _region_types(check: TypeCheck, op: Operation) -> None:
    _check_sizes(check, op.results, op.group("result_dims"))
    blocks = op.regions[0].blocks
    check.require(bool(blocks) and not blocks[0].arguments, "needs a body without arguments")
    for last in (each for block in blocks for each in block.operations[-1:] if each.name == "flow.return"):
        check.same(last.operands, op.results, "what it returns and its results")


@op(
    "flow.dispatch.region",
    operands="result_dims*, workload*",
    results="outputs*",
    regions="body, workgroup_count",
    syntax=_region_syntax,
    types=_region_types,
)
def dispatch_region(run: Execution, op: Operation, sizes: list[Scalar], workload: list[Value]) -> list[Value]:
    if workload or op.regions[1].blocks:
        run.note("the workload and the workgroup count of flow.dispatch.region do not change its results")
    results, left = run.region(op.regions[0]), iter(sizes)
    for value, result in zip(results, op.results, strict=True):
        if isinstance(value, Tensor) and isinstance(result.type, TensorType):
            _stated(run, value, result.type, [next(left) for dim in result.type.shape if dim is None])
    return results


@op("flow.return", operands="values*", results="", syntax="attr-dict ($values : type($values))?", terminator=True)
def return_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def define_identity(name: str, result_syntax: str = "") -> None:
    """Register an op that gives its tensor back."""
    op(
        name,
        operands="source, source_dims*",
        syntax=("$source :", _source_syntax, f"{result_syntax} attr-dict-with-keyword"),
        infer="source",
        types=_tensor_types(_keeps_type),
        speculatable=True,
    )(_source)


define_identity("flow.tensor.clone")
define_identity("flow.tensor.tie_shape")


@op(
    "flow.tensor.constant",
    syntax="attr-dict $value",
    infer="value",
    types=lambda check, op: check.same(op.type, getattr(op.attr("value", Attribute), "type", None) or ()),
)
def constant(run: Execution, op: Operation) -> Value:
    value = op.attr("value", Attribute)
    if isinstance(value, DialectAttr):
        raise Unsupported(f"the constant {value}", op.location, f"#{value.name}")
    return constant_value(run, value)


@op(
    "flow.tensor.empty",
    operands="result_dims*",
    syntax=(":", _result_syntax, "attr-dict-with-keyword"),
    types=_tensor_types(),
    speculatable=True,
)
def empty(run: Execution, op: Operation, sizes: list[Scalar]) -> Tensor:
    return Tensor.splat(_new_shape(run, op, sizes), run.uninitialised(element_of(op.type)))


@op(
    "flow.tensor.splat",
    operands="value, result_dims*",
    syntax=("$value :", _result_syntax, "attr-dict-with-keyword"),
    types=_tensor_types(_takes_element),
    speculatable=True,
)
def splat(run: Execution, op: Operation, value: Scalar, sizes: list[Scalar]) -> Tensor:
    return Tensor.splat(_new_shape(run, op, sizes), value)


@op(
    "flow.tensor.reshape",
    operands="source, source_dims*, result_dims*",
    syntax=("$source :", _source_syntax, "->", _result_syntax, "attr-dict-with-keyword"),
    types=_tensor_types(),
    speculatable=True,
)
def reshape(run: Execution, op: Operation, source: Tensor, old: list[Scalar], new: list[Scalar]) -> Tensor:
    before, shape = _source(run, op, source, old).shape, _new_shape(run, op, new)
    require_same_shape(run, (product_of(shape),), (product_of(before),), "the counts of elements")
    return rearranged(source, shape, lambda index: delinearize(linearize(index, shape), before))


@op(
    "flow.tensor.load",
    operands="source, source_dims*, indices*",
    syntax=("$source ([$indices])? :", _source_syntax, "attr-dict-with-keyword"),
    infer=lambda op: element_of(op.operand("source").type),
    types=_tensor_types(_indexed_by("indices"), lambda check, op: check.same(op.type, element_of(op.type))),
    speculatable=True,
)
def load(run: Execution, op: Operation, source: Tensor, sizes: list[Scalar], indices: list[Scalar]) -> Scalar:
    return source.at(position(run, _source(run, op, source, sizes), indices))


@op(
    "flow.tensor.store",
    operands="value, source, source_dims*, indices*",
    syntax=("$value, $source ([$indices])? :", _source_syntax, "attr-dict-with-keyword"),
    infer="source",
    types=_tensor_types(_indexed_by("indices"), _keeps_type, _takes_element),
    speculatable=True,
)
def store(
    run: Execution, op: Operation, value: Scalar, source: Tensor, sizes: list[Scalar], indices: list[Scalar]
) -> Tensor:
    return source.updated(position(run, _source(run, op, source, sizes), indices), value)


def _window(run: Execution, whole: Tensor, starts: Sequence[Scalar], shape: Index) -> Slice:
    window = Slice(run.indices(starts), shape, (integer(1),) * whole.rank, tuple(range(whole.rank)))
    run.undefined_if(~window.inside(whole.shape), "the slice is out of range", documented=False)
    return window


@op(
    "flow.tensor.slice",
    operands="source, source_dims*, starts*, lengths*, result_dims*",
    syntax=("$source [$starts for $lengths] :", _source_syntax, "->", _result_syntax, "attr-dict-with-keyword"),
    types=_tensor_types(_indexed_by("starts", "lengths")),
    speculatable=True,
)
def slice_(run: Execution, op: Operation, source: Tensor, *groups: list[Scalar]) -> Tensor:
    old, starts, lengths, new = groups
    shape = _new_shape(run, op, new)
    require_same_shape(run, run.indices(lengths), shape, "the lengths and the result's sizes")
    return rearranged(source, shape, _window(run, _source(run, op, source, old), starts, shape).cell)


def _update_syntax(p: OpParser) -> None:
    p.typed(p.draft.operands["update"], _sized_type(p, "update_dims"))
    p.expect("->")
    if p.operand() is not p.draft.operands["source"][0]:
        raise p.error("the result must be tied to the target", p.position - 1)
    p.expect("as")
    _source_syntax(p)


@op(
    "flow.tensor.update",
    operands="source, source_dims*, starts*, update, update_dims*",
    syntax=("$update, $source [$starts] :", _update_syntax, "attr-dict-with-keyword"),
    infer="source",
    types=_tensor_types(_indexed_by("starts"), _keeps_type),
    speculatable=True,
)
def update(
    run: Execution, op: Operation, source: Tensor, old: list[Scalar], at: list[Scalar], part: Tensor, new: list[Scalar]
) -> Tensor:
    shape = _stated(run, part, op.operand("update").type, new).shape
    window = _window(run, _source(run, op, source, old), at, shape)

    def element(cell: Index) -> Scalar:
        return choose_lazily(window.covers(cell), lambda: part.at(window.index(cell)), lambda: source.at(cell))

    return Tensor(source.shape, element)
