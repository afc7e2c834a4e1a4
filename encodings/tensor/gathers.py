"""Gather and scatter. The last dimension of the indices holds coordinates, and the others list the slices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.ir import Operation, TensorType, TypeCheck
from verifier.semantics import Execution, Index, Tensor, Value, choose_lazily, in_range, op, same_index
from verifier.terms import integer

from .._elementwise import INTEGERS
from .._slices import require_same_shape
from .elements import result_type


def check_listed(check: TypeCheck, op: Operation, whole: TensorType, listed: TensorType, dims: Sequence[int]) -> None:
    indices = check.expect(op.operand("indices"), TensorType)
    check.require(indices.rank > 0, "needs a dimension for the coordinates")
    INTEGERS.require(check, indices)
    ascending = bool(dims) and list(dims) == sorted(set(dims) & set(range(whole.rank)))
    check.require(ascending, "needs ascending dimensions below the rank")
    check.same_dim(indices.shape[-1], len(dims), "the length of a coordinate and the count of its dimensions")
    check.same(whole.element, listed.element, "the element types")
    keeps_ones = listed.rank == indices.rank - 1 + whole.rank
    rest = [1 if at in dims else dim for at, dim in enumerate(whole.shape) if keeps_ones or at not in dims]
    check.same_shape(listed.shape, [*indices.shape[:-1], *rest], "the slices' type and their shape")


@dataclass(frozen=True, eq=False)
class Listed:
    """Slices of a whole, one for each coordinate."""

    indices: Tensor
    dims: tuple[int, ...]
    whole: Index
    rank: int

    @property
    def batch(self) -> Index:
        return self.indices.shape[:-1]

    @property
    def kept(self) -> list[int]:
        keeps_ones = self.rank == len(self.batch) + len(self.whole)
        return [at for at in range(len(self.whole)) if keeps_ones or at not in self.dims]

    @property
    def shape(self) -> Index:
        return (*self.batch, *(integer(1) if at in self.dims else self.whole[at] for at in self.kept))

    def coordinate(self, entry: Index) -> Index:
        return tuple([self.indices.at((*entry, at)).bits for at in range(len(self.dims))])

    def cell(self, index: Index) -> Index:
        entry, rest = index[: len(self.batch)], index[len(self.batch) :]
        cell = dict(zip(self.kept, rest, strict=True)) | dict(zip(self.dims, self.coordinate(entry), strict=True))
        return tuple([cell[at] for at in range(len(self.whole))])

    def require_valid(self, run: Execution, unique: bool) -> None:
        def in_bounds(entry: Index) -> None:
            coordinate = run.indices([self.indices.at((*entry, at)) for at in range(len(self.dims))])
            run.undefined_if(~in_range(coordinate, [self.whole[at] for at in self.dims]), "an index is out of range")

        def distinct(pair: Index) -> None:
            a, b = pair[: len(self.batch)], pair[len(self.batch) :]
            twice = same_index(self.coordinate(a), self.coordinate(b)) & ~same_index(a, b)
            run.undefined_if(twice, "the coordinates are not unique")

        run.for_all(self.batch, in_bounds)
        if unique:
            run.for_all(self.batch * 2, distinct)


def gather_types(check: TypeCheck, op: Operation) -> None:
    source, result = check.expect(op.operand("source"), TensorType), check.expect(op.type, TensorType)
    check_listed(check, op, source, result, op.ints("gather_dims"))


@op(
    "tensor.gather",
    operands="source, indices",
    syntax="$source [$indices] gather_dims `(` ints($gather_dims) `)` (unique unit($unique))? attr-dict"
    " : functional-type(operands, results)",
    types=gather_types,
    speculatable=True,
)
def gather(run: Execution, op: Operation, source: Tensor, indices: Tensor) -> Tensor:
    listed = Listed(indices, op.ints("gather_dims"), source.shape, result_type(op).rank)
    listed.require_valid(run, op.has("unique"))
    run.require_sizes(listed.shape)
    return Tensor(listed.shape, lambda index: source.at(listed.cell(index)))


def scatter_types(check: TypeCheck, op: Operation) -> None:
    source, dest = (check.expect(op.operand(name), TensorType) for name in ("source", "dest"))
    check_listed(check, op, dest, source, op.ints("scatter_dims"))
    check.require(op.has("unique"), "needs the attribute 'unique'")
    check.same(op.type, dest, "the result and the destination")


@op(
    "tensor.scatter",
    operands="source, dest, indices",
    syntax="$source into $dest [$indices] scatter_dims `(` ints($scatter_dims) `)` (unique unit($unique))? attr-dict"
    " : functional-type(operands, results)",
    types=scatter_types,
    speculatable=True,
)
def scatter(run: Execution, op: Operation, source: Tensor, dest: Tensor, indices: Tensor) -> list[Value]:
    listed = Listed(indices, op.ints("scatter_dims"), dest.shape, source.rank)
    require_same_shape(run, source.shape, listed.shape)
    listed.require_valid(run, unique=True)

    def write(entry: Index, carried: list[Value]) -> list[Value]:
        (old,) = carried
        assert isinstance(old, Tensor)
        return [
            Tensor(
                dest.shape,
                lambda cell: choose_lazily(
                    same_index([cell[at] for at in listed.dims], listed.coordinate(entry)),
                    lambda: source.at((*entry, *(0 if at in listed.dims else cell[at] for at in listed.kept))),
                    lambda: old.at(cell),
                ),
            )
        ]

    return run.nest(listed.batch, [dest], write)
