"""The part of a memref or tensor that a vector access covers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verifier.semantics import (
    Execution,
    Index,
    MemRef,
    Scalar,
    Tensor,
    bytes_of,
    choose_lazily,
    in_range,
    linearize,
    same_index,
)
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, integer, product_of, within

Source = MemRef | Tensor
OVERRUN = "a vector access is out of bounds"


def undefined_outside(
    run: Execution, base: Source, index: Index, when: Term, *, by_address: bool, documented: bool
) -> None:
    """An access out of range is undefined.

    Some ops are lowered to plain addresses, and MLIR's own rewrites let those run on into the next row. Its manual
    promises nothing there, so that refutes nothing.
    """
    outside = when & ~in_range(index, base.shape)
    if by_address and outside is not FALSE:
        if isinstance(base, Tensor):
            lands = within(linearize(index, base.shape), product_of(base.shape))
        else:
            lands = run.memory.lands_in_buffer(base, index)
        run.approximate_if(outside & lands, "a vector access leaves its row, but not its buffer")
    run.undefined_if(outside, OVERRUN, documented=documented)


def require_whole_bytes(run: Execution, base: MemRef, lanes: Index) -> None:
    """A vector of such elements as i1 is lowered to packed bits, while a memref gives each its own bytes."""
    for place in base.places:
        element, owner = place.buffer.element, place.buffer.name if place.buffer.is_external else "an allocation"
        if (size := bytes_of(run.env, element)) is not None and run.width(element) != 8 * size:
            packs = run.env.unknown(f"vectors of {element} are packed in {owner}", low=0, high=1, usual=0)() == 1
            text = f"a vector of {element} lies in memory as a memref's elements do, and is not packed otherwise"
            run.assume(~(place.when & packs & (product_of(lanes) > 1)), text)


@dataclass(frozen=True, eq=False)
class Window:
    """Lanes that run from `start` along the dimensions `walked` of `base`, in ascending order of dimension."""

    base: Source
    start: Index
    walked: Sequence[int]
    sizes: Index
    mask: Tensor | None = None
    clipped: frozenset[int] = frozenset()  # along these dimensions, a lane past the end is switched off
    by_address: bool = False
    documented: bool = False  # that a lane out of range is undefined

    def index(self, lane: Index) -> Index:
        index = list(self.start)
        for dim, at in zip(self.walked, lane, strict=True):
            index[dim] += at
        return tuple(index)

    def lane(self, index: Index) -> Index:
        return tuple([index[dim] - self.start[dim] for dim in self.walked])

    def enabled(self, lane: Index) -> Term:
        index = self.index(lane)
        before_end = all_of(index[dim] < self.base.shape[dim] for dim in sorted(self.clipped))
        return before_end if self.mask is None else before_end & self.mask.at(lane).truth

    def read(self, run: Execution, fallback: Callable[[Index], Scalar] | None = None) -> Tensor:
        """`fallback` gives the lanes that are switched off."""
        self._require_in_range(run)
        if isinstance(self.base, Tensor):
            base = self.base
            found = Tensor(self.sizes, lambda lane: base.at(self.index(lane)))
        else:
            view = self._view(self.base)
            found = run.memory.read(view, None if self._all_enabled else self.enabled)
        if fallback is None:
            return found
        return Tensor(
            self.sizes, lambda lane: choose_lazily(self.enabled(lane), lambda: found.at(lane), lambda: fallback(lane))
        )

    def write(self, run: Execution, value: Tensor) -> list[Tensor]:
        """The new tensor, or nothing for a memref."""
        self._require_in_range(run)
        base = self.base
        if isinstance(base, MemRef):
            run.memory.scatter(
                self._view(base), self.sizes, lambda lane: (self.enabled(lane), lane, value.at(lane)), lambda at: at
            )
            return []

        def element(index: Index) -> Scalar:
            lane = self.lane(index)
            covered = in_range(lane, self.sizes) & same_index(self.index(lane), index)
            return choose_lazily(covered & self._unmasked(lane), lambda: value.at(lane), lambda: base.at(index))

        return [Tensor(base.shape, element)]

    def _unmasked(self, lane: Index) -> Term:
        return TRUE if self.mask is None else self.mask.at(lane).truth

    @property
    def _last(self) -> Index:
        return tuple([size - 1 for size in self.sizes])

    @property
    def _all_enabled(self) -> bool:
        return self.mask is None and self.enabled(self._last) is TRUE

    def _view(self, base: MemRef) -> MemRef:
        strides = [base.strides[dim] for dim in self.walked]
        return base.reindexed(self.sizes, strides, base.address(self.start), self.index, self.lane)

    def _require_in_range(self, run: Execution) -> None:
        """Only enabled lanes count. Clipping guards the upper end alone, as in MLIR's lowerings."""
        mask = self.mask
        if mask is not None or self.clipped:  # the start may then lie anywhere
            run.boundable(*map(Scalar, self.start))
        if isinstance(self.base, MemRef):
            require_whole_bytes(run, self.base, self.sizes[-1:])
        if len(self.clipped) > 1:
            # Lowering to rows tests one dimension at a time, whatever the others switch off.
            is_past = any_of(self.start[dim] >= self.base.shape[dim] for dim in sorted(self.clipped))
            below = is_past & any_of(self.start[dim] < 0 for dim in sorted(self.clipped))
            run.assume(~below, "no transfer of the source starts below zero, even with all its lanes past the end")
        if mask is not None:

            def check(lane: Index) -> None:
                run.defined(mask.at(lane), "a lane of the mask")
                self._undefined_outside(run, lane, self.enabled(lane))

            run.for_all(self.sizes, check)
            return
        first = (integer(0),) * len(self.sizes)
        if self.clipped:  # the other dimensions are promised, even where no lane is on
            promised = [dim for dim in range(self.base.rank) if dim not in self.clipped]
            inside = (
                within(at[dim], self.base.shape[dim]) for at in (self.start, self.index(self._last)) for dim in promised
            )
            run.undefined_if(~all_of(inside), OVERRUN, documented=False)
        far = tuple(integer(0) if dim in self.clipped else at for dim, at in zip(self.walked, self._last, strict=True))
        for lane in (first, far):
            self._undefined_outside(run, lane, self.enabled(first))

    def _undefined_outside(self, run: Execution, lane: Index, when: Term) -> None:
        undefined_outside(
            run, self.base, self.index(lane), when, by_address=self.by_address, documented=self.documented
        )
