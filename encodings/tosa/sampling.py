"""The ops that read elements at computed positions: `gather` and `resize`."""

from __future__ import annotations

from verifier.ir import Operation, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, known_values
from verifier.terms import Term, all_of, integer, ite, maximum, minimum, sum_of, within

from .rules import INTEGER, NUMBER, choice, element, exact, require, require_rank, tosa, unsupported

LARGEST_IMAGE, LARGEST_NUMERATOR, LARGEST_RATIO = 16383, 2048, 16


@tosa("gather", "values, indices")
def gather(run: Execution, op: Operation, values: Tensor, indices: Tensor) -> Tensor:
    element(op, "values result")
    element(op, "indices", [INTEGER])
    require_rank(op, 3, values)
    require_rank(op, 2, indices)
    require(run, values.shape[0] == indices.shape[0], "the batches differ")

    def at(index: Index) -> Scalar:
        row = run.defined(indices.at(index[:2]))
        require(run, within(row, values.shape[1]), "an index is out of range")
        return values.at((index[0], row, index[2]))

    return run.tabulate((*indices.shape, values.shape[2]), at)


class Axis:
    """Where the positions of a resized image lie in the original: `unit` steps apart from one pixel to the next."""

    def __init__(self, run: Execution, pixels: Term, unit: int, step: int, offset: int, border: int) -> None:
        self.pixels, self.unit, self.step, self.offset = pixels, unit, step, offset
        span = (pixels - 1) * unit - offset + border
        self.size = span // step + 1
        require(run, (span >= 0) & (span % step == 0), "the scale does not divide the image")
        require(run, all_of(size <= LARGEST_IMAGE for size in (pixels, self.size)), "the image is too large")

    def neighbours(self, position: Term) -> list[tuple[Term, Term]]:
        """The pixel on either side, each with its weight."""
        place = position * self.step + self.offset
        pixel, rest = place // self.unit, place % self.unit
        return [(maximum(pixel, integer(0)), self.unit - rest), (minimum(pixel + 1, self.pixels - 1), rest)]

    def nearest(self, position: Term) -> Term:
        (before, _), (after, weight) = self.neighbours(position)
        return ite(2 * weight >= self.unit, after, before)


@tosa("resize", "input, scale, offset, border", attributes="mode")
def resize(run: Execution, op: Operation, input: Tensor, scale: Tensor, offset: Tensor, border: Tensor) -> Tensor:
    """Bilinear floats are left out, as the specification only bounds their error."""

    def constants(shape: Tensor, count: int) -> tuple[int, ...]:
        is_whole = known_values(shape.shape) == (count,)
        if not is_whole or (found := known_values(run.indices([shape.at([at]) for at in range(count)]))) is None:
            raise unsupported(op, "with a scale, offset or border that is not constant")
        return found

    require_rank(op, 4, input)
    scales, axes = constants(scale, 4), []
    for at, (first, last) in enumerate(zip(constants(offset, 2), constants(border, 2), strict=True)):
        unit, step = scales[2 * at : 2 * at + 2]
        most = LARGEST_RATIO * unit
        if not (0 < unit <= LARGEST_NUMERATOR and 0 < step < most and -unit <= first < most and -most <= last < unit):
            raise unsupported(op, "with a scale, offset or border out of range")
        axes.append(Axis(run, input.shape[1 + at], unit, step, first, last))
    rows, columns = axes

    def nearest(index: Index) -> Scalar:
        return input.at((index[0], rows.nearest(index[1]), columns.nearest(index[2]), index[3]))

    def bilinear(index: Index) -> Scalar:
        corners = [
            (input.at((index[0], y, x, index[3])), weight * other)
            for y, weight in rows.neighbours(index[1])
            for x, other in columns.neighbours(index[2])
        ]
        total = sum_of(value.bits * weight for value, weight in corners)
        return exact(run, total, run.width(element_of(op.type)), *[value for value, _ in corners])

    if choice(op, "mode", "NEAREST_NEIGHBOR", "BILINEAR") == "BILINEAR":
        element(op, "input", [INTEGER])
        element(op, "result", [INTEGER])
    else:
        element(op, "input result", NUMBER)
    shape = input.shape[0], rows.size, columns.size, input.shape[3]
    return run.tabulate(shape, bilinear if op.keyword("mode") == "BILINEAR" else nearest)
