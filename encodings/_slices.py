"""Slices of tensors and memrefs: lists that mix constants and operands, rank reduction, and ranges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import DYNAMIC, Dim, Extent, MemRefType, Operation, ShapedType, SSAValue, TypeCheck, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, in_range
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, integer, within

from ._regions import all_indices

SLICE_OPERANDS = "offsets*, sizes*, strides*"
SLICE_SYNTAX = "mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) mixed($strides, $static_strides)"


def mixed_dims(op: Operation, attribute: str) -> tuple[int | None, ...]:
    """A mixed list as the types see it: None where an operand gives the entry."""
    return tuple(None if entry == DYNAMIC else entry for entry in op.ints(attribute))


def check_mixed(check: TypeCheck, op: Operation, group: str, attribute: str, count: int) -> tuple[int | None, ...]:
    """Requires `count` entries, with an index operand for each dynamic one."""
    entries = mixed_dims(op, attribute)
    check.require(len(entries) == count, f"needs {count} entries in {attribute}, not {len(entries)}")
    check.require(entries.count(None) == len(op.group(group)), f"needs an operand for each dynamic entry of {group}")
    all_indices(check, op.group(group), f"its {group}")
    return entries


def scalars(run: Execution, names: Sequence[SSAValue]) -> list[Scalar]:
    return [value for value in map(run.value, names) if isinstance(value, Scalar)]


def mixed_terms(run: Execution, op: Operation, group: str, attribute: str) -> Index:
    """The entries of a mixed list. One that is poison is undefined."""
    dynamic = iter(run.indices(scalars(run, op.group(group))))
    return tuple(next(dynamic) if entry is None else integer(entry) for entry in mixed_dims(op, attribute))


def kept_dims(sizes: Sequence[Dim], reduced: Sequence[Dim]) -> tuple[int, ...]:
    """The positions of `sizes` that `reduced` keeps, if it is `sizes` without some ones. Early ones stay."""
    kept: list[int] = []
    for at, size in enumerate(sizes):
        wanted = reduced[len(kept) :]
        if wanted and (size != 1 or wanted[0] == 1 or len(wanted) == len(sizes) - at):
            kept.append(at)
    return tuple(kept)


def check_slice_lists(check: TypeCheck, op: Operation, rank: int) -> None:
    """The offsets, sizes and strides, without regard to the shapes."""
    offsets, sizes, _ = (
        check_mixed(check, op, name, f"static_{name}", rank) for name in ("offsets", "sizes", "strides")
    )
    check.require(all((entry or 0) >= 0 for entry in offsets + sizes), "needs offsets and sizes that are not negative")


def check_slice(check: TypeCheck, op: Operation, whole: ShapedType, part: ShapedType) -> None:
    """Requires `part` to have the slice's sizes, but for some ones, and a constant slice to end inside `whole`."""
    check_slice_lists(check, op, whole.rank)
    offsets, sizes, strides = (mixed_dims(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    check.same(whole.element, part.element, "the element types")
    kept = kept_dims(sizes, part.shape)
    dropped = [size for at, size in enumerate(sizes) if at not in kept]
    check.require(set(dropped) <= {1}, f"may drop only dimensions of size 1, but its slice is {part}")
    check.same_shape([sizes[at] for at in kept], part.shape, "its sizes and the slice's type")
    for dim, offset, size, stride in zip(whole.shape, offsets, sizes, strides, strict=True):
        if isinstance(dim, int | Extent) and offset is not None:
            last = offset if size is None or stride is None else offset + (size - 1) * stride
            check.require(check.extent(dim) > max(offset, last), f"has a slice that runs out of {whole}")


@dataclass(frozen=True, eq=False)
class Slice:
    """Some cells of a whole, seen as a part whose dimensions are those in `kept`."""

    offsets: Index
    sizes: Index
    strides: Index
    kept: tuple[int, ...]

    @property
    def shape(self) -> Index:
        return tuple([self.sizes[at] for at in self.kept])

    def cell(self, index: Index) -> Index:
        """Where an element of the part lies in the whole."""
        steps = dict(zip(self.kept, index, strict=True))
        return tuple([offset + steps.get(at, 0) * self.strides[at] for at, offset in enumerate(self.offsets)])

    def index(self, cell: Index) -> Index:
        """The inverse of `cell`, on the cells that the slice covers."""
        return tuple([(cell[at] - self.offsets[at]) // self.strides[at] for at in self.kept])

    def covers(self, cell: Index) -> Term:
        """Whether the slice holds this cell of the whole."""
        aligned = [
            at == offset if size.known == 1 else (at - offset) % stride == 0
            for at, offset, size, stride in zip(cell, self.offsets, self.sizes, self.strides, strict=True)
        ]
        return all_of(aligned) & in_range(self.index(cell), self.shape)

    def inside(self, shape: Index) -> Term:
        """Whether every cell is in range, as all those of an empty slice are."""
        return self.is_empty | all_of(self._ends_inside(shape))

    def overhangs(self, shape: Index) -> Term:
        """Whether it is out of range along a dimension in which it is not empty."""
        return any_of((size != 0) & ~fits for size, fits in zip(self.sizes, self._ends_inside(shape), strict=True))

    def _ends_inside(self, shape: Index) -> list[Term]:
        return [
            within(offset, dim) & within(offset + (size - 1) * stride, dim)
            if stride.low < 0
            else (offset >= 0) & (offset + (size - 1) * stride < dim)
            for offset, size, stride, dim in zip(self.offsets, self.sizes, self.strides, shape, strict=True)
        ]

    @property
    def is_empty(self) -> Term:
        return any_of(size == 0 for size in self.sizes)

    @property
    def repeats(self) -> Term:
        """Whether two elements of the part are one cell."""
        stands = [(stride == 0) & (size > 1) for size, stride in zip(self.sizes, self.strides, strict=True)]
        return any_of(stands) & ~self.is_empty


def slice_of(run: Execution, op: Operation, whole: Index, part: ShapedType) -> Slice:
    """The op's slice of a value whose shape is `whole`. One that is out of range is undefined."""
    offsets, sizes, strides = (mixed_terms(run, op, name, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    region = Slice(offsets, sizes, strides, kept_dims(mixed_dims(op, "static_sizes"), part.shape))
    run.boundable(*map(Scalar, (*offsets, *strides)))
    run.strided_by(strides)
    documented = isinstance(part, MemRefType)
    run.undefined_if(any_of(size < 0 for size in sizes), "a size is negative", documented=documented)
    run.undefined_if(~region.inside(whole), "the slice is out of range", documented=documented)
    if region.is_empty is TRUE:
        # MLIR's run-time checks judge each dimension alone.
        run.approximate_if(region.overhangs(whole), "an empty slice overhangs in another dimension")
    # Any other slice is no larger than the whole.
    with run.under(region.is_empty | region.repeats):
        if run.guard is not FALSE:
            run.require_sizes(sizes)
    return region


def require_same_shape(
    run: Execution, a: Index, b: Index, what: str = "the shapes", *, documented: bool = False
) -> None:
    run.undefined_if(any_of(x != y for x, y in zip(a, b, strict=True)), f"{what} disagree", documented=documented)


def require_one_element_type(op: Operation) -> None:
    """For an op that only moves elements, but whose verifier in MLIR lets their type change."""
    if element_of(op.operands[0].type) != element_of(op.type):
        raise Unsupported(f"{op.name} changes the element type", op.location, op.name)


def typed_shape(run: Execution, type: ShapedType, actual: Index) -> Index:
    """`actual` with the type's static sizes in it. Where those disagree with it, the run is undefined."""
    shape = run.shape(type, [size for size, dim in zip(actual, type.shape, strict=True) if dim is None])
    require_same_shape(run, shape, actual, "a run-time shape and its type")
    return shape


def insertion(run: Execution, op: Operation, source: Index, dest: Index) -> Slice:
    """Where a `tensor.insert_slice` or `tensor.parallel_insert_slice` writes, given the shapes of its operands.

    Element `cell` of the result is element `index(cell)` of the source wherever `covers(cell)`.
    """
    part = op.operand("source").type
    assert isinstance(part, ShapedType)
    region = slice_of(run, op, dest, part)
    require_same_shape(run, source, region.shape, "the source's shape and the slice's sizes")
    if not op.results:
        run.undefined_if(region.repeats, "a thread's stride of zero writes one element twice", documented=False)
    return region


def position(run: Execution, tensor: Tensor, indices: Sequence[Scalar]) -> Index:
    """The index of one element of a tensor."""
    index = run.indices(indices)
    run.undefined_if(~in_range(index, tensor.shape), "a tensor's index is out of range", documented=False)
    return index
