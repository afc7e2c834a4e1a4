"""Pack and unpack: between a plain tensor and one whose last dimensions are tiles of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import MemRefType, Operation, ShapedType, TensorType, Type, TypeCheck, element_of
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, choose_lazily, op, same_index
from verifier.terms import Term, all_of, any_of, ceil_div, integer

from ._buffers import for_shared_cells
from ._slices import check_mixed, mixed_dims, mixed_terms, require_same_shape

TILING = (
    "(outer_dims_perm = ints($outer_dims_perm))? inner_dims_pos = ints($inner_dims_pos)"
    " inner_tiles = mixed($inner_tiles, $static_inner_tiles) into $dest attr-dict"
    " : type($source) -> type($dest)"
)


def outer_order(op: Operation, rank: int) -> tuple[int, ...]:
    return op.ints("outer_dims_perm") or tuple(range(rank))


def _results(op: Operation) -> list[Type]:
    """Since MLIR 24 both operands may be memrefs, and there is then no result."""
    dest = op.operands[1].type
    return [] if isinstance(dest, MemRefType) else [dest]


def _shaped(check: TypeCheck, op: Operation, name: str) -> ShapedType:
    is_buffer = op.name.startswith("linalg.") and not _results(op)
    return check.expect(op.operand(name), MemRefType) if is_buffer else check.expect(op.operand(name), TensorType)


def check_tiling(check: TypeCheck, op: Operation, plain: ShapedType, packed: ShapedType) -> None:
    tiled, order = op.ints("inner_dims_pos"), outer_order(op, plain.rank)
    tiles = check_mixed(check, op, "inner_tiles", "static_inner_tiles", len(tiled))
    check.same(op.results, _results(op), "the result and the destination")
    check.require(len(set(tiled) & set(range(plain.rank))) == len(tiled), "needs distinct dimensions to tile")
    check.require(sorted(order) == list(range(plain.rank)), "needs a permutation of the outer dimensions")
    check.require(packed.rank == plain.rank + len(tiled), "needs a packed dimension for each tile")
    check.require(0 not in tiles, "cannot have a tile of size 0")
    for tile, dim in zip(tiles, packed.shape[plain.rank :], strict=True):
        agree = check.compatible if op.name.startswith("tensor.") else check.same_dim
        agree(tile, dim, "a tile and its packed dimension")
    tile_of = dict(zip(tiled, tiles, strict=True))
    for at, count in zip(order, packed.shape, strict=False):
        size, tile = plain.shape[at], tile_of.get(at, 1)
        if size is not None and tile is not None and count is not None:
            check.require(ceil_div(check.extent(size), tile) == check.extent(count), "needs just enough tiles")


def pack_types(check: TypeCheck, op: Operation) -> None:
    plain, packed = (_shaped(check, op, name) for name in ("source", "dest"))
    check_tiling(check, op, plain, packed)
    if padding := op.optional("padding_value"):
        check.same(padding, plain.element, "the padding and the element")
        return
    for at, tile in zip(op.ints("inner_dims_pos"), mixed_dims(op, "static_inner_tiles"), strict=True):
        factor = tile or packed.shape[outer_order(op, plain.rank).index(at)]
        if plain.shape[at] is not None and factor is not None:
            divides = check.extent(plain.shape[at]) % check.extent(factor) == 0
            check.require(divides, "needs a padding value for its partial tiles")


def unpack_types(check: TypeCheck, op: Operation) -> None:
    check_tiling(check, op, *(_shaped(check, op, name) for name in ("dest", "source")))


@dataclass(frozen=True, eq=False)
class Tiling:
    order: tuple[int, ...]  # the plain dimension behind each outer one
    tiled: tuple[int, ...]  # and behind each inner one
    tiles: Index

    @staticmethod
    def of(run: Execution, op: Operation, packed: Index) -> Tiling:
        if element_of(op.operands[0].type) != element_of(op.operands[1].type):
            raise Unsupported(f"{op.name} changes the element type", op.location, op.name)
        tiles = mixed_terms(run, op, "inner_tiles", "static_inner_tiles")
        rank = len(packed) - len(tiles)
        run.undefined_if(any_of(tile <= 0 for tile in tiles), "a tile's size is not positive", documented=False)
        require_same_shape(run, tiles, packed[rank:], "the tiles and the packed shape")
        return Tiling(outer_order(op, rank), op.ints("inner_dims_pos"), tiles)

    def plain(self, index: Index) -> Index:
        cell = [index[self.order.index(at)] for at in range(len(self.order))]
        for at, tile, inner in zip(self.tiled, self.tiles, index[len(self.order) :], strict=True):
            cell[at] = cell[at] * tile + inner
        return tuple(cell)

    def packed(self, index: Index) -> Index:
        tile_of = dict(zip(self.tiled, self.tiles, strict=True))
        outer = [index[at] // tile_of.get(at, 1) for at in self.order]
        return (*outer, *(index[at] % tile for at, tile in tile_of.items()))

    def require_fit(self, run: Execution, plain: Index, packed: Index) -> Index:
        """Requires just enough tiles for the plain shape, and gives the padding in each tiled dimension."""
        room = self.plain((*packed[: len(self.order)], *[integer(0)] * len(self.tiles)))
        short = [room[at] < size if at in self.tiled else room[at] != size for at, size in enumerate(plain)]
        run.undefined_if(any_of(short), "the packed shape and the plain one disagree", documented=False)
        spare = tuple([room[at] - plain[at] for at in self.tiled])
        too_much = any_of(extra >= tile for extra, tile in zip(spare, self.tiles, strict=True))
        run.undefined_if(too_much, "a whole tile is padding", documented=run.op.name.endswith(".pack"))
        return spare


def pack(run: Execution, op: Operation, source: Tensor, dest: Tensor, padding: Scalar | None, _: object) -> Tensor:
    tiling = Tiling.of(run, op, dest.shape)
    spare = tiling.require_fit(run, source.shape, dest.shape)
    if padding is None:
        run.undefined_if(any_of(extra != 0 for extra in spare), "the tiles need padding, and there is no value for it")
        return Tensor(dest.shape, lambda index: source.at(tiling.plain(index)))

    def element(index: Index) -> Scalar:
        cell = tiling.plain(index)
        inside = all_of(cell[at] < source.shape[at] for at in tiling.tiled)
        return choose_lazily(inside, lambda: source.at(cell), lambda: padding)

    return Tensor(dest.shape, element)


def unpack(run: Execution, op: Operation, source: Tensor, dest: Tensor, _: object) -> Tensor:
    tiling = Tiling.of(run, op, source.shape)
    tiling.require_fit(run, dest.shape, source.shape)
    return Tensor(dest.shape, lambda index: source.at(tiling.packed(index)))


def _on_buffers_too(meaning: Callable[..., Tensor]) -> Callable[..., Tensor | None]:
    def lifted(
        run: Execution, op: Operation, source: Tensor | MemRef, dest: Tensor | MemRef, *rest: object
    ) -> Tensor | None:
        if not (isinstance(source, MemRef) and isinstance(dest, MemRef)):
            return meaning(run, op, source, dest, *rest)
        packs = op.name.endswith(".pack")
        tiling = Tiling.of(run, op, (dest if packs else source).shape)

        def overlap(read: Index, written: Index, shared: Term) -> None:
            """As for a copy, an element may stay where it is."""
            moves = ~same_index(read, tiling.plain(written) if packs else tiling.packed(written))
            run.undefined_if(shared & moves, f"the operands of {op.name} overlap in part", documented=False)

        for_shared_cells(run, source, dest, overlap)
        run.memory.write(dest, meaning(run, op, run.memory.read(source), dest, *rest))
        return None

    return lifted


def define_packing(dialect: str) -> None:
    """The ops moved from tensor to linalg in MLIR 21."""
    defaults = {"outer_dims_perm": "array<i64>"}
    op(
        f"{dialect}.pack",
        operands="source, dest, padding_value?, inner_tiles*",
        syntax=f"$source (padding_value `(` $padding_value : type($padding_value) `)`)? {TILING}",
        defaults=defaults,
        results="result?",
        infer=_results,
        types=pack_types,
    )(_on_buffers_too(pack))
    op(
        f"{dialect}.unpack",
        operands="source, dest, inner_tiles*",
        syntax=f"$source {TILING}",
        defaults=defaults,
        results="result?",
        infer=_results,
        types=unpack_types,
    )(_on_buffers_too(unpack))
