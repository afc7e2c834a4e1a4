"""linalg.generic, the ops of its region, and the structured ops that describe their maps by a list of dimensions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import (
    I32,
    INDEX,
    SEGMENT_SIZES,
    AffineMap,
    ArrayAttr,
    DenseArray,
    DialectAttr,
    DictAttr,
    Dim,
    MemRefType,
    Operation,
    OpParser,
    SSAValue,
    StringAttr,
    SyntaxFunction,
    TensorType,
    Type,
    TypeCheck,
)
from verifier.semantics import Execution, Value, op

from .bodies import Body
from .iterating import iterate
from .structure import Structure, check_structure, payload_type, static_shape

STRUCTURES: dict[str, Callable[[Operation], Structure]] = {}


def structured(
    name: str,
    structure: Callable[[Operation], Structure],
    *,
    operands: str = "inputs*, outputs*",
    types: Callable[[TypeCheck, Operation], None] | None = None,
    **spec: Any,
) -> None:
    """Defines an op that runs its region over `structure(op)`. `types` is what it asks beyond linalg.generic."""

    def all_types(check: TypeCheck, op: Operation) -> None:
        if types:
            types(check, op)
        check_structure(check, op, structure(op))

    def meaning(run: Execution, op: Operation, *_: object) -> list[Value]:
        return iterate(run, op, structure(op))

    STRUCTURES[name] = structure
    op(name, operands=operands, results="results*", regions="body", types=all_types, speculatable=True, **spec)(meaning)


def ins_and_outs(p: OpParser) -> None:
    p.attr_dict()
    for keyword, group in (("ins", "inputs"), ("outs", "outputs")):
        if p.accept(keyword):
            p.expect("(")
            p.typed_operands(group)
            p.expect(")")


def output_rank(op: Operation) -> int:
    if not op.operands:
        raise op.malformed("needs an output")
    return len(static_shape(op.operands[-1].type))


def generic_syntax(p: OpParser) -> None:
    start, traits = p.position, p.attribute()
    if not isinstance(traits, DictAttr):
        raise p.error("expected a dictionary of indexing maps and iterator types", start)
    p.add_attributes(dict(traits.entries), start)
    ins_and_outs(p)
    if p.accept("attrs"):
        p.expect("=")
        p.attr_dict()
    p.region()
    p.results(p.arrow_types())
    kinds = p.op.attr("iterator_types", ArrayAttr).values
    spelt = [
        DialectAttr("linalg.iterator_type", kind.value) if isinstance(kind, StringAttr) else kind for kind in kinds
    ]
    p.op.attributes["iterator_types"] = ArrayAttr(tuple(spelt))


def generic_structure(op: Operation) -> Structure:
    kinds = [kind.body for kind in op.array("iterator_types", DialectAttr)]
    if not set(kinds) <= {"parallel", "reduction"}:
        raise op.malformed("needs iterators that are parallel or reduction")
    reductions = frozenset(loop for loop, kind in enumerate(kinds) if kind == "reduction")
    return Structure(op.array("indexing_maps", AffineMap), len(kinds), reductions)


# A library call must compute what the region does.
structured(
    "linalg.generic",
    generic_structure,
    attributes="indexing_maps, iterator_types, doc, library_call",
    syntax=generic_syntax,
)


def parent_structure(check: TypeCheck, op: Operation) -> Callable[[Operation], Structure]:
    check.require(check.parent.name.startswith("linalg."), "needs a structured op as its parent")
    if check.parent.name not in STRUCTURES:
        raise Unsupported(f"{check.parent.name} has no encoding", check.parent.location, check.parent.name)
    return STRUCTURES[check.parent.name]


@op(
    "linalg.yield",
    operands="values*",
    results="",
    syntax="attr-dict ($values attr-dict : type($values))?",
    types=parent_structure,
    terminator=True,
)
def yield_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def index_types(check: TypeCheck, op: Operation) -> None:
    check.require(0 <= op.int("dim") < parent_structure(check, op)(check.parent).loops, "needs a loop of its parent")
    check.same(op.type, INDEX, "its result and the type index")


@op("linalg.index", syntax="int($dim) attr-dict : type($result)", types=index_types)
def index(run: Execution, op: Operation) -> Value:
    """The index of one loop, which the parent has bound to the current iteration."""
    return run.value(op.results[0])


def tensor_outputs(op: Operation) -> list[Type]:
    return [value.type for value in op.group("outputs") if isinstance(value.type, TensorType)]


def with_combiner(attribute: str | None, arrange: Callable[[Sequence[SSAValue]], Sequence[SSAValue]]) -> SyntaxFunction:
    """The syntax of map and reduce: a region, or `{ op }` applied to some arrangement of the elements."""

    def syntax(p: OpParser) -> None:
        name, attributes = None, {}
        if p.accept("{"):
            name, attributes = p.keyword(), p.dictionary() if p.at("{") else {}
            p.expect("}")
        ins_and_outs(p)
        if attribute:
            integer_list(p, attribute)
        p.attr_dict()
        if name is None:
            p.region(p.delimited("(", p.typed_argument))
        else:
            Body(p).finish(
                lambda body, *elements: body.emit(name, arrange(elements), elements[-1].type, attributes),
                len(p.draft.operands.get("inputs", [])),
            )

    return syntax


def integer_list(p: OpParser, attribute: str) -> None:
    p.expect(attribute)
    p.expect("=")
    p.mixed(None, attribute)


def shapes_of(check: TypeCheck, values: Sequence[SSAValue]) -> list[tuple[Dim, ...]]:
    check.require(all(isinstance(each.type, TensorType | MemRefType) for each in values), "needs tensors or buffers")
    return [static_shape(value.type) for value in values]


def map_types(check: TypeCheck, op: Operation) -> None:
    *inputs, output = shapes_of(check, op.operands)
    for shape in inputs:
        check.same_shape(shape, output, "the shapes of its inputs and its output")


def add_output_argument(op: Operation) -> None:
    """Give the region of linalg.map an argument for the output, which it lacked before MLIR 22."""
    for block in op.regions[0].blocks[:1] if op.regions else []:
        if len(block.arguments) == len(op.operands) - 1:
            block.arguments.append(SSAValue("%output", payload_type(op.operands[-1].type)))


structured(
    "linalg.map",
    lambda op: Structure((AffineMap.identity(output_rank(op)),) * len(op.operands), output_rank(op)),
    operands="inputs*, outputs",
    syntax=with_combiner(None, lambda elements: elements[:-1]),
    infer=tensor_outputs,
    normalise=add_output_argument,
    types=map_types,
)


def without(op: Operation, rank: int) -> AffineMap:
    """The map that drops the op's `dimensions`."""
    dims = op.ints("dimensions")
    if len(set(dims) & set(range(rank))) != len(dims):
        raise op.malformed(f"needs distinct dimensions below {rank}")
    return AffineMap.projection(rank, (loop for loop in range(rank) if loop not in dims))


def exact_shapes(structure: Callable[[Operation], Structure]) -> Callable[[TypeCheck, Operation], None]:
    """The rule that a loop is dynamic in all operands, or has one static size."""

    def rule(check: TypeCheck, op: Operation) -> None:
        shapes, space = shapes_of(check, op.operands), structure(op)
        check.require([len(map.results) for map in space.maps] == list(map(len, shapes)), "needs ranks that fit")
        for loop in range(space.loops):
            first, *others = space.sizes(loop, shapes)
            check.same_shape(others, [first] * len(others), f"the sizes along dimension {loop}")

    return rule


def reduce_structure(op: Operation) -> Structure:
    count, dims = len(op.operands) // 2, op.ints("dimensions")
    if not count or len(op.operands) % 2 or list(dims) != sorted(dims):
        raise op.malformed("needs an output for each input, and ascending dimensions")
    rank = len(static_shape(op.operands[0].type))
    return Structure((AffineMap.identity(rank),) * count + (without(op, rank),) * count, rank, frozenset(dims))


def halve_operands(op: Operation) -> None:
    """Split the operands evenly into inputs and outputs, as generic form does not say where those begin."""
    if not op.has(SEGMENT_SIZES):
        half = len(op.operands) // 2
        op.attributes[SEGMENT_SIZES] = DenseArray((half, len(op.operands) - half), I32)


structured(
    "linalg.reduce",
    reduce_structure,
    attributes="dimensions",
    syntax=with_combiner("dimensions", lambda elements: [elements[-1], *elements[:-1]]),
    infer=tensor_outputs,
    normalise=halve_operands,
    types=exact_shapes(reduce_structure),
)


def transpose_input(op: Operation, rank: int) -> AffineMap:
    permutation = op.ints("permutation")
    if sorted(permutation) != list(range(rank)):
        raise op.malformed("needs a permutation of its dimensions")
    return AffineMap.projection(rank, map(permutation.index, range(rank)))


def define_copying(name: str, attribute: str, input_map: Callable[[Operation, int], AffineMap]) -> None:
    def structure(op: Operation) -> Structure:
        rank = output_rank(op)
        return Structure((input_map(op, rank), AffineMap.identity(rank)), rank)

    def syntax(p: OpParser) -> None:
        ins_and_outs(p)
        integer_list(p, attribute)
        p.attr_dict()
        Body(p).finish(lambda _, element, _output: element, 1)

    structured(
        name,
        structure,
        operands="inputs, outputs",
        attributes=attribute,
        syntax=syntax,
        infer=tensor_outputs,
        types=exact_shapes(structure),
    )


define_copying("linalg.transpose", "permutation", transpose_input)
define_copying("linalg.broadcast", "dimensions", without)
