"""The transforms of a Winograd convolution, each an unknown function of one tile.

MLIR documents which elements make up a tile, but not the matrices that it is multiplied by. So moving and tiling these
ops can be proved, and nothing that rests on their values is refuted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verifier.errors import Unsupported
from verifier.ir import Operation, TensorType, TypeCheck, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, op, positions, same_index
from verifier.terms import Term, all_of, any_of, integer

SIZES = ((2, 3), (4, 3), (2, 5))  # of an output tile and of a filter, for each value of `fmr`
Meaning = Callable[[Execution, Operation, Tensor, Tensor], Tensor]
Tile = Callable[[Index], tuple[Index, Sequence[Scalar]]]  # an element's place in its tile, and what it is made from


def transform(kind: str, ranks: tuple[int, int]) -> Callable[[Meaning], Meaning]:
    def types(check: TypeCheck, op: Operation) -> None:
        source, output = (check.expect(each, TensorType) for each in op.operands)
        check.require((source.rank, output.rank) == ranks, f"needs operands of rank {ranks[0]} and {ranks[1]}")
        check.same(source.element, output.element, "the element types")
        check.same(op.type, output, "its result and its output")
        check.require(0 <= op.int("fmr") < len(SIZES), "needs one of the three values of fmr")

    return op(
        f"linalg.winograd_{kind}_transform",
        operands="source, output",
        syntax="attr-dict fmr `(` enum($fmr, F_2_3 F_4_3 F_2_5, i32) `)` ins `(` $source : type($source) `)`"
        " outs `(` $output : type($output) `)` -> type($result)",
        types=types,
    )


def _extents(op: Operation, transformed: Tensor, wanted: int) -> Index:
    """The height and the width of a tile: `wanted`, or 1 along a side that is not transformed."""
    sides = [each.known for each in transformed.shape[:2]]
    if not {1, sum(SIZES[op.int("fmr")]) - 1}.issuperset(sides) or sides == [1, 1]:
        raise Unsupported(f"{op.name} with tiles of another size than fmr gives", op.location, op.name)
    return tuple([integer(1 if side == 1 else wanted) for side in sides])


def _by_tile(run: Execution, op: Operation, output: Tensor, transformed: Tensor, tile: Tile) -> Tensor:
    run.unmodelled.setdefault(f"the arithmetic of {op.name}", op)
    type = element_of(op.type)
    name = f"{op.name} {op.int('fmr')} {[side.known for side in transformed.shape[:2]]} : {type}"
    function = run.env.unknown(name, run.env.sort(type), *run.env.range(type))

    def element(index: Index) -> Scalar:
        position, used = tile(index)
        return Scalar(function(*position, *[each.bits for each in used]), any_of(each.poison for each in used))

    return Tensor(output.shape, element)


def _require_fit(run: Execution, op: Operation, condition: Term) -> None:
    run.assume(condition, f"the shapes of {op.name} fit each other")


@transform("filter", (4, 4))
def filter_transform(run: Execution, op: Operation, filter: Tensor, output: Tensor) -> Tensor:
    window, (*_, channels, features) = _extents(op, output, SIZES[op.int("fmr")][1]), output.shape
    _require_fit(run, op, same_index(filter.shape, (features, *window, channels)))
    return _by_tile(
        run, op, output, output, lambda at: (at[:2], [filter.at((at[3], *x, at[2])) for x in positions(window)])
    )


@transform("input", (4, 6))
def input_transform(run: Execution, op: Operation, image: Tensor, output: Tensor) -> Tensor:
    steps, window, counts = _extents(op, output, SIZES[op.int("fmr")][0]), output.shape[:2], output.shape[2:4]
    sizes = [(count - 1) * step + side for count, step, side in zip(counts, steps, window, strict=True)]
    is_whole = all_of(count == 1 for count, step in zip(counts, steps, strict=True) if step.known == 1)
    _require_fit(run, op, is_whole & same_index(image.shape, (output.shape[4], *sizes, output.shape[5])))

    def tile(at: Index) -> tuple[Index, list[Scalar]]:
        top, left = at[2] * steps[0], at[3] * steps[1]
        return at[:2], [image.at((at[4], top + y, left + x, at[5])) for y, x in positions(window)]

    return _by_tile(run, op, output, output, tile)


@transform("output", (6, 4))
def output_transform(run: Execution, op: Operation, tiles: Tensor, output: Tensor) -> Tensor:
    """It adds to its output."""
    (height, width), (_, _, rows, columns, batch, features) = _extents(op, tiles, SIZES[op.int("fmr")][0]), tiles.shape
    is_whole = ((height > 1) | (rows == 1)) & ((width > 1) | (columns == 1))
    _require_fit(run, op, is_whole & same_index(output.shape, (batch, rows * height, columns * width, features)))

    def tile(at: Index) -> tuple[Index, list[Scalar]]:
        used = [tiles.at((*x, at[1] // height, at[2] // width, at[0], at[3])) for x in positions(tiles.shape[:2])]
        return (at[1] % height, at[2] % width), [*used, output.at(at)]

    return _by_tile(run, op, output, tiles, tile)
