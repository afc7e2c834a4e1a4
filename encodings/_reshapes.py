"""Reassociation: the groups of an expanded shape's dimensions that `collapse_shape` joins and `expand_shape` splits."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.ir import MemRefType, Operation, ShapedType, TypeCheck
from verifier.semantics import Execution, Index, delinearize, linearize
from verifier.terms import any_of, integer, product_of

from ._slices import check_mixed, mixed_terms, require_same_shape, typed_shape

COLLAPSE_SYNTAX = "$src $reassociation attr-dict : type($src) into type($result)"
EXPAND_OPERANDS = "src, output_shape*"
EXPAND_SYNTAX = (
    "$src $reassociation output_shape mixed($output_shape, $static_output_shape) attr-dict"
    " : type($src) into type($result)"
)


def check_reassociation(check: TypeCheck, op: Operation, expanded: ShapedType, collapsed: ShapedType) -> None:
    groups = op.int_lists("reassociation")
    check.same(expanded.element, collapsed.element, "the element types")
    check.require(len(groups) == collapsed.rank, "needs a group for each collapsed dimension")
    if not groups:
        if isinstance(expanded, MemRefType):
            check.same_shape(expanded.shape, [1] * expanded.rank, "a shape that collapses to rank 0 and ones")
        return
    in_order = all(groups) and [at for group in groups for at in group] == list(range(expanded.rank))
    check.require(in_order, "needs groups that list the expanded dimensions in order")
    for group, dim in zip(groups, collapsed.shape, strict=True):
        dims = [expanded.shape[at] for at in group]
        check.require((dim is None) == (None in dims), "needs a collapsed dimension to be dynamic just if its group is")
        if dim is not None:
            check.require(product_of(map(check.extent, dims)) == check.extent(dim), "needs each group to keep its size")


def check_output_shape(check: TypeCheck, op: Operation, expanded: ShapedType) -> None:
    sizes = check_mixed(check, op, "output_shape", "static_output_shape", expanded.rank)
    for size, dim in zip(sizes, expanded.shape, strict=True):
        if dim is not None and isinstance(expanded, MemRefType):  # a tensor's is left to run time
            check.same_dim(size, dim, "its output shape and its result type")


@dataclass(frozen=True, eq=False)
class Reassociation:
    groups: tuple[tuple[int, ...], ...]
    expanded: Index  # a shape

    @property
    def collapsed(self) -> Index:
        return tuple([product_of(self._of(group, self.expanded)) for group in self.groups])

    def collapse(self, index: Index) -> Index:
        """From an index of the expanded shape to the same element's in the collapsed one."""
        return tuple([linearize(self._of(group, index), self._of(group, self.expanded)) for group in self.groups])

    def expand(self, index: Index) -> Index:
        parts = [delinearize(at, self._of(group, self.expanded)) for at, group in zip(index, self.groups, strict=True)]
        return tuple([at for part in parts for at in part]) or (integer(0),) * len(self.expanded)

    def require_ones(self, run: Execution) -> None:
        if not self.groups:
            run.undefined_if(
                any_of(size != 1 for size in self.expanded), "rank 0 holds exactly one element", documented=False
            )

    @staticmethod
    def _of(group: tuple[int, ...], terms: Index) -> Index:
        return tuple([terms[at] for at in group])


def collapsing(run: Execution, op: Operation, shape: Index) -> Reassociation:
    """What a `collapse_shape` does to a value of this shape."""
    reassociation = Reassociation(op.int_lists("reassociation"), shape)
    reassociation.require_ones(run)
    if len(reassociation.groups) > 1:  # beside an empty dimension, a group may be huge
        run.require_sizes(reassociation.collapsed)
    return reassociation


def expanding(run: Execution, op: Operation, shape: Index) -> Reassociation:
    """What an `expand_shape` does to a value of this shape. Sizes that do not multiply to it are undefined."""
    assert isinstance(op.type, ShapedType)
    sizes = typed_shape(run, op.type, mixed_terms(run, op, "output_shape", "static_output_shape"))
    reassociation = Reassociation(op.int_lists("reassociation"), sizes)
    require_same_shape(
        run,
        reassociation.collapsed,
        shape,
        "the output shape and the source's sizes",
        documented=isinstance(op.type, MemRefType),
    )
    reassociation.require_ones(run)
    run.require_sizes(sizes)
    return reassociation
