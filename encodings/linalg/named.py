"""The named ops of linalg, as a table of iteration spaces and formulas.

"mnk: mk kn mn" names the loops in order, and then the loops that index each operand; "." is a scalar. A loop that
the output lacks is a reduction. A capital is a window: where there is an `H`, the first operand's `h` stands for
`h * stride + H * dilation`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from verifier.ir import (
    I64,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    DenseElements,
    MalformedOp,
    Operation,
    OpParser,
    SSAValue,
    SyntaxFunction,
    TypeCheck,
    element_of,
)

from .bodies import ARITY, UNARY, Body
from .generic import ins_and_outs, output_rank, structured
from .structure import Structure, is_projection, plain_loops, static_shape

Formula = Callable[..., SSAValue]  # of a `Body`, the inputs' elements and the output's

MEMO = "linalg.memoized_indexing_maps"
SIGNED = {"cast": "#linalg.type_fn<cast_signed>"}

# Their maps may be overridden.
MATMULS = {
    "matmul": "mnk: mk kn mn",
    "batch_matmul": "bmnk: bmk bkn bmn",
    "batch_reduce_matmul": "bmnk: bmk bkn mn",
}
PRODUCTS = {
    "dot": "k: k k .",
    "matvec": "mk: mk k m",
    "vecmat": "nk: k kn n",
    "batch_matvec": "bmk: bmk bk bm",
    "batch_vecmat": "bnk: bk bkn bn",
    "mmt4d": "mnkxyz: mkxz nkyz mnxy",
    "batch_mmt4d": "bmnkxyz: bmkxz bnkyz bmnxy",
    "matmul_transpose_a": "mnk: km kn mn",
    "matmul_transpose_b": "mnk: mk nk mn",
    "batch_matmul_transpose_a": "bmnk: bkm bkn bmn",
    "batch_matmul_transpose_b": "bmnk: bmk bnk bmn",
    "conv_1d": "wW: w W w",
    "conv_2d": "hwHW: hw HW hw",
    "conv_3d": "dhwDHW: dhw DHW dhw",
    "conv_1d_nwc_wcf": "nwfWc: nwc Wcf nwf",
    "conv_1d_ncw_fcw": "nfwcW: ncw fcW nfw",
    "conv_2d_nhwc_hwcf": "nhwfHWc: nhwc HWcf nhwf",
    "conv_2d_nhwc_fhwc": "nhwfHWc: nhwc fHWc nhwf",
    "conv_2d_nchw_fchw": "nfhwcHW: nchw fcHW nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW: ngchw fgcHW ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW: ngchw gfcHW ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc: nhwgc gfHWc nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc: ndhwc DHWcf ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW: ncdhw fcDHW nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcW: nwc Wc nwc",
    "depthwise_conv_1d_ncw_cw": "nwcW: ncw cW ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmW: nwc Wcm nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW: nhwc HWc nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcHW: nchw cHW nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW: nhwc HWcm nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc: ndhwc DHWc ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc: ncdhw cDHW ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc: ndhwc DHWcm ndhwcm",
}
# The products that have a variant with a zero point for each input.
QUANTISED = {"quantized_matmul": "matmul", "quantized_batch_matmul": "batch_matmul"} | {
    f"{name}_q": name
    for names in (
        "conv_2d_nhwc_hwcf conv_2d_nhwc_fhwc conv_2d_nchw_fchw conv_2d_ngchw_gfchw conv_2d_nhwgc_gfhwc",
        "conv_3d_ndhwc_dhwcf depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwcm",
    )
    for name in names.split()
}
POOLINGS = {
    "nwc": ("nwcW: nwc W nwc", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncwW: ncw W ncw", "sum max"),
    "nhwc": ("nhwcHW: nhwc HW nhwc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwHW: nchw HW nchw", "sum max"),
    "ndhwc": ("ndhwcDHW: ndhwc DHW ndhwc", "sum max min"),
}
FUNCTIONS = {"sum": "add", "max": "max_signed", "min": "min_signed"}  # where an op's name is not its function's


def product(body: Body, a: SSAValue, b: SSAValue, total: SSAValue) -> SSAValue:
    return body.apply("add", total, body.apply("mul", body.cast(a), body.cast(b)))


def signed_product(body: Body, a: SSAValue, b: SSAValue, total: SSAValue) -> SSAValue:
    """The body of `batch_reduce_matmul`, which MLIR builds without looking at the op's `cast` attribute."""
    cast = body.op.attributes.pop("cast", None)
    result = product(body, a, b, total)
    if cast:
        body.op.attributes["cast"] = cast
    return result


def quantised_product(body: Body, a: SSAValue, b: SSAValue, a0: SSAValue, b0: SSAValue, total: SSAValue) -> SSAValue:
    factors = [body.apply("sub", body.cast(value), body.cast(zero)) for value, zero in ((a, a0), (b, b0))]
    return body.apply("add", total, body.apply("mul", *factors))


def pooled(function: str) -> Formula:
    unsigned = function.endswith("unsigned")
    return lambda body, value, _window, total: body.apply(function, total, body.cast(value, unsigned=unsigned))


def applied(function: str) -> Formula:
    return lambda body, *elements: body.apply(function, *elements[:-1])


def named_syntax(formula: Formula, inputs: int) -> SyntaxFunction:
    def syntax(p: OpParser) -> None:
        ins_and_outs(p)
        p.attr_dict()
        p.results(p.arrow_types())
        Body(p).finish(formula, inputs)

    return syntax


def window_steps(op: Operation, name: str, count: int) -> tuple[int, ...]:
    """The `strides` or `dilations` of a convolution or pooling op."""
    if not op.has(name):
        return (1,) * count
    type = op.attr(name, DenseElements).type
    if (type.shape, type.element) != ((count,), I64) or 0 in op.ints(name):
        raise op.malformed(f"needs {count} {name} of type i64, none of them 0")
    return op.ints(name)


def structure_from_notation(op: Operation, notation: str) -> Structure:
    """The indexing maps and iterator types that the notation of this module's tables describes."""
    loops, *operands = notation.replace(":", "").split()
    windows = [letter.lower() for letter in loops if letter.isupper()]
    steps = {name: window_steps(op, name, len(windows)) for name in ("strides", "dilations")}

    def scaled(letter: str, name: str) -> AffineExpr:
        loop, step = AffineDim(loops.index(letter)), steps[name][windows.index(letter.lower())]
        return loop if step == 1 else AffineBinary("*", loop, AffineConstant(step))

    def subscript(letter: str, is_first: bool) -> AffineExpr:
        if is_first and letter in windows:
            return AffineBinary("+", scaled(letter, "strides"), scaled(letter.upper(), "dilations"))
        return AffineDim(loops.index(letter))

    maps = [
        AffineMap(len(loops), 0, tuple(subscript(letter, at == 0) for letter in letters.strip(".")))
        for at, letters in enumerate(operands)
    ]
    return Structure(tuple(maps), len(loops), frozenset(range(len(loops))) - set(plain_loops(maps[-1])))


def pointwise_structure(op: Operation) -> Structure:
    """The identity maps of an elementwise op. An operand of rank 0 is broadcast."""
    rank = output_rank(op)
    maps = [AffineMap.projection(rank, range(rank if static_shape(value.type) else 0)) for value in op.operands]
    return Structure(tuple(maps), rank)


def define(
    name: str,
    structure: Callable[[Operation], Structure],
    formula: Formula | None,
    inputs: int,
    *,
    prefix: str = "",
    attributes: str = "",
    types: Callable[[TypeCheck, Operation], None] | None = None,
    **spec: Any,
) -> None:
    """Register a named op. `structure` gives its default maps; MLIR prefers those that it was given or has memoized."""
    source = "indexing_maps" if "$indexing_maps" in prefix else MEMO

    def actual(op: Operation) -> Structure:
        usual = structure(op)
        return Structure(op.array(source, AffineMap), usual.loops, usual.reductions) if op.has(source) else usual

    def drop_usual_maps(op: Operation) -> None:
        with suppress(MalformedOp):
            if op.attributes.get(source) == ArrayAttr(structure(op).maps):
                del op.attributes[source]

    def all_types(check: TypeCheck, op: Operation) -> None:
        counts = len(op.group("inputs")), len(op.group("outputs"))
        check.require(counts == (inputs, 1), f"needs {inputs} inputs and one output")
        if types:
            types(check, op)

    structured(
        f"linalg.{name}",
        actual,
        attributes=f"{MEMO}, {attributes}",
        syntax=(prefix, named_syntax(formula, inputs)) if formula else None,
        normalise=drop_usual_maps,
        types=all_types,
        **spec,
    )


def define_from_notation(name: str, notation: str, formula: Formula, **spec: Any) -> None:
    """Register a named op from its row in the tables."""
    loops, *operands = notation.split()
    # Those without channels have no strides.
    has_steps = not loops.islower() and "c" in loops
    attributes = "strides, dilations" if has_steps else ""
    define(
        name,
        lambda op: structure_from_notation(op, notation),
        formula,
        len(operands) - 1,
        attributes=attributes,
        **spec,
    )


def matmul_types(notation: str) -> Callable[[TypeCheck, Operation], None]:
    """The type rule of a matmul: its own maps may transpose or broadcast an operand, but not give it other loops."""

    def rule(check: TypeCheck, op: Operation) -> None:
        given = op.array("indexing_maps", AffineMap) if op.has("indexing_maps") else ()
        for at, (map, usual) in enumerate(zip(given, structure_from_notation(op, notation).maps, strict=False)):
            needed = set(usual.results) if at == 2 else {AffineDim(usual.dims - 1)}
            fits = is_projection(map) and needed <= set(map.results) <= set(usual.results)
            check.require(fits, f"cannot index operand {at} by {map}")

    return rule


def contract_structure(op: Operation) -> Structure:
    maps = op.array("indexing_maps", AffineMap)
    if len(maps) != 3 or not all(map(is_projection, maps)):
        raise op.malformed("needs three maps that permute some of its loops")
    left, right, output = (set(plain_loops(map)) for map in maps)
    if not left ^ right <= output or not (left & right) - output:
        raise op.malformed("needs a loop to contract, and each such loop in both inputs")
    return Structure(maps, maps[0].dims, frozenset(range(maps[0].dims)) - output)


def fill_types(check: TypeCheck, op: Operation) -> None:
    value, output = op.operands
    check.same(value, element_of(output.type), "its value and the output's element")


def elementwise_function(op: Operation) -> str:
    if op.keyword("kind") not in ARITY:
        raise op.malformed(f"has no kind {op.keyword('kind')}")
    return op.keyword("kind")


def elementwise_structure(op: Operation) -> Structure:
    rank = output_rank(op)
    if [len(op.group("inputs")), len(op.group("outputs"))] != [ARITY[elementwise_function(op)], 1]:
        raise op.malformed("needs an input for each operand of its kind, and one output")
    return Structure(op.array("indexing_maps", AffineMap), rank)


def elementwise_syntax(p: OpParser) -> None:
    function = elementwise_function(p.op)
    named_syntax(applied(function), ARITY[function])(p)


def add_identity_maps(op: Operation) -> None:
    if op.operands and not op.has("indexing_maps"):
        op.attributes["indexing_maps"] = ArrayAttr((AffineMap.identity(output_rank(op)),) * len(op.operands))


GIVEN_MAPS = "(indexing_maps = $indexing_maps)?"

for name, notation in MATMULS.items():
    formula = signed_product if name == "batch_reduce_matmul" else product
    define_from_notation(name, notation, formula, prefix=GIVEN_MAPS, defaults=SIGNED, types=matmul_types(notation))
for name, notation in PRODUCTS.items():
    define_from_notation(name, notation, product, defaults=SIGNED if name.startswith("matmul") else {})
for name, plain in QUANTISED.items():
    inputs, _, output = (MATMULS | PRODUCTS)[plain].rpartition(" ")
    define_from_notation(name, f"{inputs} . . {output}", quantised_product)
for layout, (notation, kinds) in POOLINGS.items():
    for kind in kinds.split():
        define_from_notation(f"pooling_{layout}_{kind}", notation, pooled(FUNCTIONS.get(kind, kind)))
for name in (*UNARY, "add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf", "select"):
    function = FUNCTIONS.get(name, name)
    define(name, pointwise_structure, applied(function), ARITY[function])
define("copy", pointwise_structure, lambda body, value, _: body.cast(value), 1, defaults=SIGNED)
define("fill", pointwise_structure, lambda _, value, _output: value, 1, types=fill_types)
define("fill_rng_2d", pointwise_structure, None, 3)  # only the compiler reads its custom form, which implies 28 ops
structured(
    "linalg.contract",
    contract_structure,
    syntax=("indexing_maps = $indexing_maps", named_syntax(product, 2)),
    defaults=SIGNED,
)
structured(
    "linalg.elementwise",
    elementwise_structure,
    syntax=(f"(kind = $kind):(angled($kind, #linalg.elementwise_kind))? {GIVEN_MAPS}", elementwise_syntax),
    normalise=add_identity_maps,
)
