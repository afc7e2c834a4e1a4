"""The `gpu.subgroup_mma_*` ops. A matrix is its elements, however the threads share them out."""

from __future__ import annotations

import re
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    FloatType,
    IntegerType,
    MemRefType,
    OpaqueType,
    Operation,
    Type,
    TypeCheck,
    VectorType,
    parse_type,
)
from verifier.semantics import Execution, MemRef, Scalar, Tensor, Value, op, strided_layout, type_model
from verifier.terms import float_neg, integer

from .._casts import convert
from .._combiners import arith_name, combine
from .._regions import all_indices
from .._uses import uses_in
from ..vector.products import contraction, require_widening
from ..vector.windows import Window

MATRIX = "!gpu.mma_matrix"
_BODY = re.compile(r'(.*),\s*"([ABC])Op"\s*')
_ARITH_NAMES = {"maxf": "maximumf", "minf": "minimumf", "divs": "divsi", "divu": "divui"}
_UNARY = ("negatef", "negates", "extf")


def _parts(type: Type) -> tuple[VectorType, str] | None:
    """The elements of a matrix type, and its role: "A", "B" or "C"."""
    match = _BODY.fullmatch(type.body or "") if isinstance(type, OpaqueType) and type.name == MATRIX else None
    elements = parse_type(f"vector<{match[1]}>") if match else None
    return (elements, match[2]) if match and isinstance(elements, VectorType) and elements.rank == 2 else None


def elements_of(type: Type) -> VectorType:
    if (parts := _parts(type)) is None:
        raise Unsupported(f"the type {type}", subject=MATRIX)
    return parts[0]


type_model(MATRIX)(elements_of)


def _matrix(check: TypeCheck, type: Type, roles: str = "ABC") -> VectorType:
    parts = _parts(type)
    if parts is None or parts[1] not in roles:
        check.fail(f"needs a matrix for operand {' or '.join(roles)}, not {type}")
    return parts[0]


def _signless(type: Type) -> Type:
    return replace(type, signedness="") if isinstance(type, IntegerType) else type


def _access_types(check: TypeCheck, op: Operation) -> None:
    matrix = _matrix(check, op.type) if op.results else _matrix(check, op.operands[0].type, "C")
    base = check.expect(op.operand("base"), MemRefType)
    layout = strided_layout(base)
    check.require(layout is None or layout.strides[-1:] in ((), (1,)), "needs a last stride of 1")
    all_indices(check, op.group("indices"))
    op.int("leadDimension")
    if _signless(base.element) != _signless(matrix.element) or len(op.group("indices")) != base.rank:
        raise Unsupported(f"{op.name} of {matrix.element} at these indices of {base}", subject=op.name)


def _window(run: Execution, op: Operation, base: MemRef, indices: list[Scalar], matrix: Type) -> Window:
    """Rows lie `leadDimension` elements apart. Where that is a stride of the memref, they are that dimension's."""
    shape, lead, start = run.shape(elements_of(matrix)), op.int("leadDimension"), run.indices(indices)
    rows, columns = shape[::-1] if op.has("transpose") else shape
    last = base.rank - 1
    if last >= 0 and base.shape[last].high >= columns.data:
        if lead == 0:
            return Window(base, start, [last], (columns,), by_address=True)
        for dim in reversed(range(last)):
            if base.strides[dim].known == lead and base.shape[dim].high >= rows.data:
                return Window(base, start, [dim, last], (rows, columns), by_address=True)
    view = base.reinterpreted((rows, columns), (integer(lead), integer(1)), base.address(start))
    return Window(view, (integer(0), integer(0)), [0, 1], view.shape)


@op(
    "gpu.subgroup_mma_load_matrix",
    operands="base, indices*",
    attributes="leadDimension",
    units="transpose",
    syntax="$base [$indices] attr-dict : type($base) -> type($result)",
    types=_access_types,
)
def load_matrix(run: Execution, op: Operation, base: MemRef, indices: list[Scalar]) -> Tensor:
    found, step = _window(run, op, base, indices, op.type).read(run), -1 if op.has("transpose") else 1
    return Tensor(elements_of(op.type).shape, lambda at: found.at(at[::step][-found.rank :]))


@op(
    "gpu.subgroup_mma_store_matrix",
    operands="value, base, indices*",
    results="",
    attributes="leadDimension",
    units="transpose",
    syntax="$value, $base [$indices] attr-dict : type($value), type($base)",
    types=_access_types,
)
def store_matrix(run: Execution, op: Operation, value: Tensor, base: MemRef, indices: list[Scalar]) -> None:
    step = -1 if op.has("transpose") else 1
    if op.int("leadDimension") < value.shape[::step][1].data:
        raise Unsupported("a matrix whose rows are stored over each other", op.location, op.name)
    window = _window(run, op, base, indices, op.operands[0].type)
    window.write(run, Tensor(window.sizes, lambda lane: value.at(lane[::step])))


def _compute_types(check: TypeCheck, op: Operation) -> None:
    a, b, c = (_matrix(check, value.type, role) for value, role in zip(op.operands, "ABC", strict=True))
    check.same(op.type, op.operands[2], "its result and its accumulator")
    check.same_shape((a.shape[0], b.shape[1], a.shape[1]), (*c.shape, b.shape[0]), "the sizes of its matrices")


@op(
    "gpu.subgroup_mma_compute",
    operands="a, b, c",
    units="a_transpose, b_transpose",
    syntax="$a, $b, $c attr-dict : type($a), type($b) -> type($c, $result)",
    types=_compute_types,
)
def compute(run: Execution, op: Operation, a: Tensor, b: Tensor, c: Tensor) -> Value:
    """`a_transpose` and `b_transpose` say that an operand was loaded transposed, and may be left out."""
    makers = uses_in(run.calls[-1].op).maker
    for flag, operand in zip(("a_transpose", "b_transpose"), op.operands, strict=False):
        load = makers.get(operand)
        if op.has(flag) and not (load and load.name == "gpu.subgroup_mma_load_matrix" and load.has("transpose")):
            raise Unsupported(f"{flag} on a matrix that is not evidently loaded transposed", op.location, op.name)
    left, right, element = (elements_of(value.type).element for value in op.operands)
    require_widening(op, left, element)
    require_widening(op, right, element)
    run.note("gpu.subgroup_mma_compute is the same sum as vector.contract, with or without a_transpose and b_transpose")
    return contraction(run, [(a, (0, 2), left), (b, (2, 1), right)], c, (0, 1), element)


@op(
    "gpu.subgroup_mma_constant_matrix",
    operands="value",
    syntax="$value attr-dict : type($result)",
    types=lambda check, op: check.same(op.operands[0], _matrix(check, op.type).element, "its operand and the element"),
)
def constant_matrix(run: Execution, op: Operation, value: Scalar) -> Tensor:
    return Tensor.splat(elements_of(op.type).shape, value)


def _elementwise_types(check: TypeCheck, op: Operation) -> None:
    kind, result = op.keyword("opType"), _matrix(check, op.type)
    operands = [_matrix(check, value.type) for value in op.operands]
    if kind in _UNARY:
        fits = len(operands) == 1 and isinstance(result.element, FloatType) == kind.endswith("f")
    else:
        fits = len(operands) == 2 and arith_name(_ARITH_NAMES.get(kind, kind), result.element) is not None
    # MLIR's verifier does not look.
    if not fits or any(each.shape != result.shape or (each != result and kind != "extf") for each in operands):
        raise Unsupported(f"the elementwise {kind} of these matrices", subject=op.name)


@op(
    "gpu.subgroup_mma_elementwise",
    operands="args*",
    syntax="keyword($opType, #gpu<mma_element_wise>) $args attr-dict : functional-type($args, $result)",
    types=_elementwise_types,
)
def elementwise(run: Execution, op: Operation, args: list[Tensor]) -> Tensor:
    kind, source, element = op.keyword("opType"), elements_of(op.operands[0].type).element, elements_of(op.type).element

    def apply(a: Scalar, b: Scalar | None = None) -> Scalar:
        if b is not None:
            return combine(run, _ARITH_NAMES.get(kind, kind), a, b, element)
        if kind == "negatef":
            return Scalar(float_neg(a.bits), a.poison)
        if kind == "negates":
            return combine(run, "sub", run.zero(element), a, element)
        require_widening(op, source, element)
        return convert(run, a, source, element)

    return run.tabulate(args[0].shape, lambda at: apply(*[arg.at(at) for arg in args]))
