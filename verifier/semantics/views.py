"""Buffers, and memrefs as views of them.

A buffer's cells have its own coordinates, so that a proof about `A[i, j]` needs no multiplication. Where a program
computes addresses, or arguments overlap, memory is flat: a cell is one address.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import count
from typing import NoReturn

from verifier.ir import IntegerType, MemRefType, StructType, Type
from verifier.semantics.values import (
    Index,
    Scalar,
    Struct,
    Tensor,
    choose_lazily,
    delinearize,
    known_values,
    row_major_strides,
    select_scalar,
)
from verifier.terms import FALSE, TRUE, Term, any_of, integer, ite, lift, signed, sum_of

Mapping = Callable[[Index], Index]


class NeedsFlatMemory(Exception):
    """The run must start again with flat memory."""


class Origin(Enum):
    """Where a buffer comes from."""

    ARGUMENT = "argument"
    GLOBAL = "global"
    HEAP = "heap"
    STACK = "stack"
    FOREIGN = "foreign"  # returned by opaque code
    LENT = "lent"  # by the caller, to hold a tensor or a result under a calling convention


@dataclass(eq=False)
class Buffer:
    """One allocation. Its contents are in the run's state, under the key `store`."""

    name: str
    origin: Origin
    element: Type
    shape: Index  # of its cells: one dimension where memory is flat
    flat: bool
    store: object  # the key of its contents; buffers that may overlap share one
    base: Term = field(default_factory=lambda: integer(0))  # where it starts in a shared store
    writable: bool = True
    elements: Term = field(default_factory=lambda: integer(0))  # of the memref that it came as; cells may be more
    layout: tuple[Index, Index] = (), ()  # the sizes and strides of that memref
    serial: int = field(default_factory=count(1).__next__)
    space: str = ""  # its memory space
    alignment: int = 1  # in bytes, as its allocation asked, and at least that of an element
    skew: Term = field(default_factory=lambda: integer(0))  # of a raw block from outside: the bytes by which it is not
    row_major: bool = True  # its coordinates, in row-major order, are its addresses
    repeats: bool = False  # its type gives several coordinates one address, so memory is flat
    may_be: tuple[Buffer, ...] = ()  # of a foreign one: the function's own buffers that opaque code may hand back
    number: int = 0  # among those of its run, from 1: the block of a pointer into it
    scope: tuple[Term, ...] = ()  # the indices of the loops in which it was made
    address_width: int = 0  # where there are pointers, addresses are in the normal form of integers of this width
    slack: Term | None = None  # of a block of raw bytes: those before its first cell
    tail: Term = field(default_factory=lambda: integer(0))  # and those after its last

    @property
    def is_external(self) -> bool:
        return self.origin in (Origin.ARGUMENT, Origin.GLOBAL, Origin.FOREIGN)

    @property
    def kind(self) -> str:
        """Buffers of one kind may overlap."""
        return f"{self.element}, {self.space}" if self.space else str(self.element)

    def meets(self, other: Buffer) -> Term:
        """Whether the two have memory in common."""
        return TRUE if other is self else self.overlaps(other) if other.store is self.store else FALSE

    def overlaps(self, other: Buffer) -> Term:
        """Of two buffers that share a store."""
        return (self.base < other.base + other.shape[0]) & (other.base < self.base + self.shape[0])


@dataclass(frozen=True, eq=False)
class Place:
    """A buffer that a memref may point into."""

    when: Term
    buffer: Buffer
    locate: Mapping  # from an index to a cell
    find: Mapping | None  # back again, for the cells in view; any index for the others
    raw: bool = False  # nothing says that the view stays inside the buffer
    shift: int = 0  # the cells before the start of the view, which its offset does not count
    read_only: bool = False  # the view was promised not to be written
    address: Callable[[Index], Term] | None = None  # of an index, where the layout is a map and has no strides


@dataclass(frozen=True, eq=False)
class MemRef:
    """A memref value: a strided view of a buffer, or of one among several, depending on conditions."""

    shape: Index
    strides: Index
    offset: Term
    places: tuple[Place, ...]
    poison: Term = FALSE

    @property
    def rank(self) -> int:
        return len(self.shape)

    def address(self, index: Index) -> Term:
        return self.offset + sum_of(at * stride for at, stride in zip(index, self.strides, strict=True))

    def cell(self, place: Place, index: Index) -> Index:
        if not (buffer := place.buffer).flat:
            return place.locate(index)
        address = place.shift + (place.address or self.address)(index)
        return (buffer.base + (signed(address, buffer.address_width) if buffer.address_width else address),)

    def reindexed(
        self, shape: Sequence[Term], strides: Sequence[Term], offset: Term, to_old: Mapping, to_new: Mapping | None
    ) -> MemRef:
        """Another view of some of these elements. The metadata must agree with `to_old`.

        `to_new` inverts `to_old` on the elements in the new view, and may give anything for the rest.
        """

        def compose(place: Place) -> Place:
            find = place.find
            inverse = None if find is None or to_new is None else lambda cell: to_new(find(cell))
            old = place.address
            address = None if old is None else lambda index: old(to_old(index))
            return replace(place, locate=lambda index: place.locate(to_old(index)), find=inverse, address=address)

        return MemRef(tuple(shape), tuple(strides), offset, tuple(map(compose, self.places)), self.poison)

    def reinterpreted(self, shape: Sequence[Term], strides: Sequence[Term], offset: Term | int) -> MemRef:
        """A view of the underlying buffer, by address. An access outside the buffer is undefined."""
        view = MemRef(tuple(shape), tuple(strides), lift(offset), (), self.poison)
        places = [
            replace(p, locate=_needs_flat, find=address_finder(view, p.buffer, p.shift), raw=True, address=None)
            for p in self.places
        ]
        return replace(view, places=tuple(places))


@dataclass(frozen=True, slots=True)
class PointerType(StructType):
    """The model of a dialect's pointer type. `POINTER` is the only one."""

    def __str__(self) -> str:
        return "pointer"


POINTER = PointerType((IntegerType(64), IntegerType(64)))


class Pointer(Struct):
    """A block, by the number of its buffer, and an offset in bytes. `run.memory.pointers` makes and follows them."""

    __slots__ = ()

    @staticmethod
    def into(block: Term, offset: Term, poison: Term = FALSE) -> Pointer:
        return Pointer((Scalar(block, poison), Scalar(offset, poison)))

    @property
    def block(self) -> Term:
        return self.parts[0].bits

    @property
    def offset(self) -> Term:
        return self.parts[1].bits

    @property
    def is_null(self) -> Term:
        return (self.block == 0) & (self.offset == 0)

    def rebuilt(self, parts: Iterator[Scalar]) -> Scalar:
        return Pointer((next(parts), next(parts)))


def _needs_flat(_: Index) -> NoReturn:
    raise NeedsFlatMemory


def address_finder(view: MemRef, buffer: Buffer, shift: int = 0) -> Mapping | None:
    """From a flat cell to its index, where the strides are known to nest."""
    start = buffer.base + shift + view.offset
    if all(a is b for a, b in zip(view.strides, row_major_strides(view.shape), strict=True)):
        return lambda cell: delinearize(cell[0] - start, view.shape)
    strides = known_values(view.strides)
    if strides is None:
        return None
    order = sorted((at for at in range(view.rank) if view.shape[at].high > 1), key=lambda at: strides[at])
    reach = integer(0)
    for at in order:
        if strides[at] <= reach.high:
            return None
        reach += (view.shape[at] - 1) * strides[at]

    def find(cell: Index) -> Index:
        index, rest = [integer(0)] * view.rank, cell[0] - start
        for at in reversed(order):
            index[at], rest = rest // strides[at], rest % strides[at]
        return tuple(index)

    return find


class BackedTensor(Tensor):
    """A tensor that may live in each of `homes`, where its condition holds. `reread` gives its present elements.

    `whole` is the memref that it was read from, with its type, if it is all of one.
    """

    __slots__ = ("contents", "homes", "reread", "whole")

    def __init__(
        self,
        contents: Tensor,
        reread: Callable[[], Tensor],
        homes: dict[MemRef, Term],
        whole: tuple[MemRef, MemRefType] | None = None,
    ) -> None:
        super().__init__(contents.shape, contents.at)
        self.contents, self.reread, self.homes, self.whole = contents, reread, homes, whole

    def current(self) -> BackedTensor:
        contents = self.reread()
        return self if contents is self.contents else BackedTensor(contents, self.reread, self.homes, self.whole)


def all_homes(several: Sequence[dict[MemRef, Term]]) -> dict[MemRef, Term]:
    """The homes of a tensor that may live in any of these."""
    return {home: any_of(each.get(home, FALSE) for each in several) for homes in several for home in homes}


def rearranged(tensor: Tensor, shape: Index, to_old: Mapping) -> Tensor:
    """Some of a tensor's elements in another shape. Like a view of a memref, it may live where the tensor does."""

    def of(whole: Tensor) -> Tensor:
        return Tensor(shape, lambda index: whole.at(to_old(index)))

    if not isinstance(tensor, BackedTensor):
        return of(tensor)
    first = of(tensor)
    return BackedTensor(first, lambda: first if (now := tensor.reread()) is tensor.contents else of(now), tensor.homes)


Value = Scalar | Tensor | MemRef


def select(condition: Term, then: Value, otherwise: Value) -> Value:
    """One of two whole values of one type."""
    if condition.is_constant or then is otherwise:
        return then if condition is TRUE else otherwise

    def merged(a: Index, b: Index) -> Index:
        return tuple([ite(condition, x, y) for x, y in zip(a, b, strict=True)])

    if isinstance(then, Scalar) and isinstance(otherwise, Scalar):
        return select_scalar(condition, then, otherwise)
    if isinstance(then, Tensor) and isinstance(otherwise, Tensor):
        return _select_tensor(condition, then, otherwise, merged(then.shape, otherwise.shape))
    assert isinstance(then, MemRef) and isinstance(otherwise, MemRef)
    arms = ((condition, then), (~condition, otherwise))
    return MemRef(
        merged(then.shape, otherwise.shape),
        merged(then.strides, otherwise.strides),
        ite(condition, then.offset, otherwise.offset),
        tuple([replace(place, when=taken & place.when) for taken, arm in arms for place in arm.places]),
        ite(condition, then.poison, otherwise.poison),
    )


def _select_tensor(condition: Term, then: Tensor, otherwise: Tensor, shape: Index) -> Tensor:
    def of(a: Tensor, b: Tensor) -> Tensor:
        return Tensor(shape, lambda at: choose_lazily(condition, lambda: a.at(at), lambda: b.at(at)))

    first, backed = of(then, otherwise), [arm for arm in (then, otherwise) if isinstance(arm, BackedTensor)]
    if not backed:
        return first

    def reread() -> Tensor:
        a, b = (arm.current() if isinstance(arm, BackedTensor) else arm for arm in (then, otherwise))
        return first if a is then and b is otherwise else of(a, b)

    whole, wholes = None, [arm.whole for arm in backed if arm.whole]
    if len(wholes) == 2 and wholes[0][1] == wholes[1][1]:
        view = select(condition, wholes[0][0], wholes[1][0])
        assert isinstance(view, MemRef)
        whole = view, wholes[0][1]
    arms = [
        (taken, arm) for taken, arm in ((condition, then), (~condition, otherwise)) if isinstance(arm, BackedTensor)
    ]
    homes = all_homes([{home: taken & when for home, when in arm.homes.items()} for taken, arm in arms])
    return BackedTensor(first, reread, homes, whole)
