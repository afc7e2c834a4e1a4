"""MLIR that builds the inputs of replays at run time. A row is one input, or one opaque call."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from verifier.ir import INDEX, MemRefType, ShapedType, TensorType, Type, VectorType, element_of
from verifier.reproducer.assembly import Bits, Body, NotRunnable, any_view, flat, width_of
from verifier.reproducer.printing import lanes_of
from verifier.results import Witness
from verifier.semantics.records import State, contents_in
from verifier.semantics.values import Scalar, Tensor, known_values
from verifier.semantics.views import Buffer, MemRef, Value
from verifier.terms import FALSE, TRUE, FloatFormat, Term, integer

MOST_LISTED = 4096  # of a larger value, the elements that the replay never read are fed as zeros
MOST_CELLS = 1 << 24


@dataclass(frozen=True)
class Image:
    """Consecutive cells of memory. Those that are not listed hold `rest`."""

    size: int = 0
    cells: dict[int, Bits] = field(default_factory=dict)
    rest: Bits = 0


@dataclass(frozen=True)
class Layout:
    """A strided layout whose numbers are all known."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def compact(shape: Sequence[int]) -> Layout:
        return Layout(tuple(shape), tuple(math.prod(shape[at + 1 :]) for at in range(len(shape))))

    @staticmethod
    def of(value: Tensor | MemRef) -> Layout:
        if isinstance(value, Tensor):
            return Layout.compact(numbers(value.shape))
        return Layout(numbers(value.shape), numbers(value.strides), *numbers([value.offset]))

    def address(self, index: Sequence[int]) -> int:
        return self.offset + sum(at * stride for at, stride in zip(index, self.strides, strict=True))

    @property
    def reach(self) -> int:
        last = [size - 1 if stride > 0 else 0 for size, stride in zip(self.shape, self.strides, strict=True)]
        return 0 if 0 in self.shape else self.address(last) + 1


def numbers(terms: Sequence[Term]) -> tuple[int, ...]:
    known = known_values(terms)
    if known is None:
        raise NotRunnable("the replay left a size open")
    return known


def bits_of(value: Value | None) -> Bits:
    """The bit pattern of each part of an element. Poison may be anything, so it is zero."""
    return tuple(map(_pattern, value.parts)) if isinstance(value, Scalar | Tensor) else 0


def _pattern(value: Scalar) -> int:
    if value.poison is not FALSE or not value.bits.is_constant:
        return 0
    sort = value.bits.sort
    return sort.to_bits(value.bits.data) if isinstance(sort, FloatFormat) else int(value.bits.data)


def buffer_of(view: MemRef) -> Buffer | None:
    return next((place.buffer for place in view.places if place.when is TRUE), None)


def is_live(state: State, buffer: Buffer | None) -> bool:
    live = state.get(("live", buffer))
    return isinstance(live, Scalar) and live.bits is TRUE


def listed(shape: Sequence[int], witness: Witness, start: int = 0) -> Iterable[tuple[int, ...]]:
    """Every index of a small shape. Of a large one, those at which the replay may have read an input."""
    if math.prod(shape) <= MOST_LISTED:
        return itertools.product(*map(range, shape)) if 0 not in shape else ()
    keys = {key[-len(shape) :] for table in witness.tables.values() for key in table if len(key) >= len(shape)}
    indices = (tuple(int(at) - start for at in key) for key in keys if not any(isinstance(at, str) for at in key))
    return sorted(index for index in indices if all(0 <= at < size for at, size in zip(index, shape, strict=True)))


def image_of(tensor: Tensor, layout: Layout, witness: Witness) -> Image:
    cells = {index: bits_of(tensor.at(index)) for index in listed(layout.shape, witness)}
    others = (index for index in itertools.product(*map(range, layout.shape)) if index not in cells)
    rest = next((bits_of(tensor.at(index)) for index in others), 0) if witness.on_arrays else 0
    return Image(layout.reach, {layout.address(index): bits for index, bits in cells.items()}, rest)


def image_under(views: Sequence[MemRef], state: State, witness: Witness) -> Image:
    """The memory of buffers that overlap, from the lowest base on."""
    buffers = [place.buffer for view in views for place in view.places]
    contents = contents_in(state, buffers[0].store)
    if not buffers[0].flat:
        return image_of(contents, Layout.of(views[0]), witness)
    start = min(numbers([buffer.base for buffer in buffers]))
    size = max(numbers([buffer.base + buffer.shape[0] for buffer in buffers])) - start
    if witness.on_arrays and not start:
        return image_of(contents, Layout.compact([size]), witness)
    return Image(size, {at: bits_of(contents.at([integer(start + at)])) for (at,) in listed([size], witness, start)})


def allocate(body: Body, element: Type, images: Sequence[Image], starts: Sequence[int], hint: str) -> list[str]:
    """Heap memory that holds the image, as a memref from each of `starts` on. The first start is 0."""
    if (largest := max((image.size for image in images), default=0)) > MOST_CELLS:
        raise NotRunnable(f"{hint} would take {largest} elements of memory")
    size = body.pick([image.size for image in images])
    if not any(starts):
        memories = [body.let(f"memref.alloc({size}) {{alignment = 64}} : {flat(element)}", "memory")] * len(starts)
    else:
        if len(set(parts := body.assembly.scalars(element))) > 1 or len(parts).bit_count() > 1:
            raise NotRunnable(f"memrefs of {element} cannot be made to overlap")
        each = len(parts) << ((width_of(parts[0]) - 1) // 8).bit_length()
        raw = body.let(f"memref.alloc({body.index(largest * each)}) {{alignment = 64}} : memref<?xi8>", "bytes")
        memories = [
            body.let(
                f"memref.view {raw}[{body.index(start * each)}][{body.index(largest - start)}]"
                f" : memref<?xi8> to {flat(element)}",
                "memory",
            )
            for start in starts
        ]
    fill(body, memories[0], element, images, hint)
    return memories


def fill(body: Body, memory: str, element: Type, images: Sequence[Image], hint: str) -> None:
    sparse = any(image.size > MOST_LISTED for image in images)
    if sparse:
        rest = body.pick([image.rest for image in images], element)
        with body.loop(body.pick([image.size for image in images])) as at:
            body.do(f"memref.store {rest}, {memory}[{at}] : {flat(element)}")
    rows = [sorted(image.cells) if sparse else range(image.size) for image in images]
    if not any(rows):
        return
    values = [image.cells.get(at, 0) for image, row in zip(images, rows, strict=True) for at in row]
    first = body.pick([0, *itertools.accumulate(map(len, rows))][:-1])
    with body.loop(body.pick([len(row) for row in rows])) as at:
        entry = at if first == body.index(0) else body.let(f"arith.addi {first}, {at} : index")
        cell = body.lookup([at for row in rows for at in row], INDEX, entry, "cell") if sparse else at
        value = body.lookup(values, element, entry, f"{hint}_element")
        body.do(f"memref.store {value}, {memory}[{cell}] : {flat(element)}")


def cells_of(body: Body, start: str, type: Type, size: str) -> str:
    """A 1-D memref of the first `size` elements of the buffer under the memref `start`."""
    layout = f"offset: [0], sizes: [{size}], strides: [1]"
    return body.let(f"memref.reinterpret_cast {start} to {layout} : {type} to {flat(element_of(type))}", "memory")


def view_of(body: Body, memory: str, element: Type, layouts: Sequence[Layout]) -> str:
    """A view of `memory` with the current row's layout, of the type `any_view`."""

    def picked(rows: Iterable[Sequence[int]]) -> str:
        return ", ".join(body.pick(column) for column in zip(*rows, strict=True))

    offset = picked([layout.offset] for layout in layouts)
    sizes, strides = picked(layout.shape for layout in layouts), picked(layout.strides for layout in layouts)
    return body.let(
        f"memref.reinterpret_cast {memory} to offset: [{offset}], sizes: [{sizes}], strides: [{strides}]"
        f" : {flat(element)} to {any_view(len(layouts[0].shape), element)}",
        "view",
    )


def feed(body: Body, type: Type, rows: Sequence[tuple[Value, State, Witness] | None], hint: str) -> str:
    """Builds the current row's value; a memref gets a fresh buffer. In a row that is None, any value will do."""
    if not isinstance(type, ShapedType):
        return body.pick([bits_of(row and row[0]) for row in rows], type, hint)
    if isinstance(type, VectorType):
        return _vector(body, type, [row and row[0] for row in rows], hint)
    body.assembly.scalars(type.element)
    layouts, images = [], []
    for row in rows or [None]:
        if row is None or isinstance(row[0], Scalar):
            layouts.append(Layout.compact([size if isinstance(size, int) else 0 for size in type.shape]))
            images.append(Image(layouts[-1].reach))
        else:
            value, state, witness = row[0], row[1], row[2]
            layouts.append(Layout.of(value))
            if isinstance(value, Tensor):
                images.append(image_of(value, layouts[-1], witness))
            else:
                images.append(image_under([value], state, witness))
    view = view_of(body, allocate(body, type.element, images, [0], hint)[0], type.element, layouts)
    if not isinstance(type, TensorType):
        return body.cast(view, any_view(type.rank, type.element), type, hint)
    buffer = MemRefType(type.shape, type.element)
    view = body.cast(view, any_view(type.rank, type.element), buffer)
    return body.let(f"bufferization.to_tensor {view} restrict writable : {buffer} to {type}", hint)


def _vector(body: Body, type: VectorType, rows: Sequence[Value | None], hint: str) -> str:
    lanes = lanes_of(type)
    indices = list(itertools.product(*map(range, type.shape)))
    values = [bits_of(row.at(index) if isinstance(row, Tensor) else None) for row in rows for index in indices]
    first = body.pick([row * len(indices) for row in range(len(rows))])

    def insert(at: str, vector: str) -> str:
        value = body.lookup(values, type.element, body.let(f"arith.addi {first}, {at} : index"), f"{hint}_element")
        return body.let(f"vector.insert {value}, {vector}[{at}] : {type.element} into {lanes}")

    zeros = body.let(f"vector.broadcast {body.constant(0, type.element)} : {type.element} to {lanes}")
    line = body.fold(body.index(len(indices)), zeros, lanes, insert)
    return line if lanes == type else body.let(f"vector.shape_cast {line} : {lanes} to {type}", hint)
