"""Sums of products: `matmul` and the convolutions. Their zero points are subtracted from the factors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from verifier.ir import FloatType, Operation, Type, TypeAttr, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, choose_lazily, in_range
from verifier.terms import TRUE, Term, all_of, integer, is_infinite, is_nan, ite

from .._casts import convert
from .._floats import FUSABLE, binary
from .layout import padded
from .reductions import total
from .rules import NUMBER, element, kind_of, require, require_rank, tosa, unsupported, zero_point

OPERANDS = "input, weight, bias, input_zp, weight_zp"
Factors = Callable[[Index], tuple[Scalar, Scalar]]


def accumulator(op: Operation, *types: Type) -> Type:
    """The type in which an op sums. It is of the same kind as these types."""
    type = op.attr("acc_type", TypeAttr).value
    if any(kind_of(type) != kind_of(other) for other in types):
        raise unsupported(op, f"on {', '.join(map(str, types))} that sums in {type}")
    return type


def centred(
    run: Execution, op: Operation, name: str, tensor: Tensor, zero: Tensor, sums_in: Type, edges: Sequence[int] = ()
) -> Tensor:
    """An operand less its zero point, as the accumulator takes it, and padded with zeros by `edges`."""
    type = element(op, f"{name} {name}_zp", [kind_of(sums_in) or ""])
    offset = zero_point(run, zero, type)
    if edges:
        tensor = padded(tensor, edges, run.zero(type) if isinstance(type, FloatType) else Scalar(offset))
    if isinstance(type, FloatType):
        return (
            tensor
            if type == sums_in
            else run.tabulate(tensor.shape, lambda index: convert(run, tensor.at(index), type, sums_in))
        )
    return tensor.map(lambda value: Scalar(value.bits - offset, value.poison))


def dot(run: Execution, type: Type, shape: Sequence[Term], factors: Factors, bias: Scalar | None = None) -> Scalar:
    """The sum of products of elements of the op's first two operands."""

    def product(index: Index) -> Scalar:
        a, b = factors(index)
        if isinstance(type, FloatType):
            return binary(run, "mulf", a, b, type, FUSABLE)
        return Scalar(run.wrap(a.bits * b.bits, type), a.poison | b.poison)

    bits = sum(run.width(element_of(operand.type)) for operand in run.op.operands[:2])
    return total(run, type, shape, product, bits, bias)


@tosa("matmul", "a, b, a_zp, b_zp")
def matmul(run: Execution, op: Operation, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Tensor:
    type = element(op, "result", NUMBER)
    require_rank(op, 3, a, b)
    require(run, (a.shape[0] == b.shape[0]) & (a.shape[2] == b.shape[1]), "the shapes do not match")
    left, right = centred(run, op, "a", a, a_zp, type), centred(run, op, "b", b, b_zp, type)

    def at(index: Index) -> Scalar:
        n, row, column = index
        return dot(run, type, a.shape[2:], lambda k: (left.at((n, row, *k)), right.at((n, *k, column))))

    return run.tabulate((*a.shape[:2], b.shape[2]), at)


def integers(op: Operation, name: str, count: int, least: float) -> tuple[int, ...]:
    values = op.ints(name)
    if len(values) != count or min(values) < least:
        raise unsupported(op, f"with {name} out of range")
    return values


class Window:
    """How a kernel moves over the dimensions of an input between its first and its last."""

    def __init__(self, run: Execution, op: Operation, shape: Index, kernel: Sequence[Term]) -> None:
        self.kernel, rank = tuple(kernel), len(kernel)
        self.edges = (0, 0, *integers(op, "pad", 2 * rank, 0), 0, 0)
        self.strides = integers(op, "stride", rank, 1)
        self.dilations = (1,) * rank if op.has("kernel") else integers(op, "dilation", rank, 1)
        spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, self.dilations, strict=True)]
        room = [shape[dim] + sum(self.edges[2 * dim :][:2]) - span for dim, span in enumerate(spans, 1)]
        moves = list(zip(room, self.strides, strict=True))
        require(run, all_of((x >= 0) & (x % stride == 0) for x, stride in moves), "the windows do not cover the input")
        self.positions = tuple([x // stride + 1 for x, stride in moves])

    def at(self, position: Index, offset: Index) -> Index:
        """In the padded input."""
        steps = zip(position, self.strides, offset, self.dilations, strict=True)
        return tuple([at * stride + k * dilation for at, stride, k, dilation in steps])


class Convolution:
    """The operands of a convolution, as its accumulator takes them."""

    def __init__(self, run: Execution, op: Operation, rank: int, operands: Sequence[Tensor]) -> None:
        input, weight, self._bias, input_zp, weight_zp = operands
        require_rank(op, rank, input, weight)
        require_rank(op, 1, self._bias)
        self._run, self._result = run, element(op, "bias result", NUMBER)
        self._type = accumulator(op, self._result)
        if not isinstance(self._type, FloatType) and self._type != self._result:
            raise unsupported(op, f"to {self._result} that sums in {self._type}")
        self.zero = run.zero(self._type)
        self.shape, self.input = input.shape, partial(centred, run, op, "input", input, input_zp, self._type)
        self.weight = centred(run, op, "weight", weight, weight_zp, self._type)

    def result(
        self, shape: Index, summed: Index, factors: Callable[[Index], Factors], bias_first: bool = True
    ) -> Tensor:
        """TOSA counts the bias among the terms of a float sum, whose order it leaves open."""
        run, biases = self._run, self._bias.shape[0]
        require(run, (biases == shape[-1]) | (biases == 1), "the bias has the wrong size")
        run.require_sizes(shape)
        is_padded = not run.op.has("pad") or any(run.op.ints("pad"))
        if isinstance(self._type, FloatType):
            run.note(f"{run.op.name} multiplies its padding too, and adds its bias {'first' if bias_first else 'last'}")

        def at(index: Index) -> Scalar:
            def checked(k: Index) -> tuple[Scalar, Scalar]:
                value, weight = factors(index)(k)
                may_be_padding = isinstance(self._type, FloatType) and is_padded and value.bits is self.zero.bits
                if may_be_padding and is_nan(weight.bits) | is_infinite(weight.bits) is TRUE:
                    run.approximate_if(
                        TRUE, "TOSA leaves open whether padding is multiplied by a weight that is not finite"
                    )
                return value, weight

            bias = self._bias.at([ite(biases == 1, 0, index[-1])])
            if bias_first or not isinstance(self._type, FloatType):
                start = convert(run, bias, self._result, self._type)
                return convert(run, dot(run, self._type, summed, checked, start), self._type, self._result)
            products = convert(run, dot(run, self._type, summed, checked), self._type, self._result)
            return binary(run, "addf", products, bias, self._result)

        return run.tabulate(shape, at)


def convolution(name: str, rank: int) -> None:
    @tosa(name, OPERANDS, attributes="pad, stride, dilation, acc_type, local_bound")
    def meaning(run: Execution, op: Operation, *operands: Tensor) -> Tensor:
        conv = Convolution(run, op, rank, operands)
        filters, *kernel, channels = conv.weight.shape
        require(run, channels == conv.shape[-1], "the counts of channels differ")
        window = Window(run, op, conv.shape, kernel)
        input = conv.input(window.edges)

        def factors(index: Index) -> Factors:
            n, position, filter = index[0], index[1:-1], index[-1]
            return lambda k: (input.at((n, *window.at(position, k[:-1]), k[-1])), conv.weight.at((filter, *k)))

        return conv.result((input.shape[0], *window.positions, filters), (*kernel, channels), factors)


convolution("conv2d", 4)
convolution("conv3d", 5)


@tosa("depthwise_conv2d", OPERANDS, attributes="pad, stride, dilation, acc_type, local_bound")
def depthwise_conv2d(run: Execution, op: Operation, *operands: Tensor) -> Tensor:
    conv = Convolution(run, op, 4, operands)
    *kernel, channels, multiplier = conv.weight.shape
    require(run, channels == conv.shape[-1], "the counts of channels differ")
    window = Window(run, op, conv.shape, kernel)
    input = conv.input(window.edges)

    def factors(index: Index) -> Factors:
        n, position, channel, copy = index[0], index[1:-1], index[-1] // multiplier, index[-1] % multiplier
        return lambda k: (input.at((n, *window.at(position, k), channel)), conv.weight.at((*k, channel, copy)))

    return conv.result(
        (input.shape[0], *window.positions, channels * multiplier), window.kernel, factors, bias_first=False
    )


@tosa("transpose_conv2d", OPERANDS, attributes="out_pad, stride, acc_type, local_bound")
def transpose_conv2d(run: Execution, op: Operation, *operands: Tensor) -> Tensor:
    conv = Convolution(run, op, 4, operands)
    input = conv.input()
    (batch, *sizes, given), (filters, *kernel, channels) = conv.shape, conv.weight.shape
    edges, strides = integers(op, "out_pad", 4, -(1 << 31)), integers(op, "stride", 2, 1)
    require(run, channels == given, "the counts of channels differ")
    require(
        run, all_of(integer(edge) + kernel[at // 2] > 0 for at, edge in enumerate(edges)), "the padding is too negative"
    )
    positions = [(sizes[d] - 1) * strides[d] + edges[2 * d] + edges[2 * d + 1] + kernel[d] for d in range(2)]
    require(run, all_of(size > 0 for size in positions), "the result is empty")

    def factors(index: Index) -> Factors:
        def at(k: Index) -> tuple[Scalar, Scalar]:
            spread = [index[1 + d] - edges[2 * d] - k[d] for d in range(2)]
            place = [spread[d] // strides[d] for d in range(2)]
            is_inside = in_range(place, sizes) & all_of(spread[d] % strides[d] == 0 for d in range(2))
            value = choose_lazily(is_inside, lambda: input.at((index[0], *place, k[2])), lambda: conv.zero)
            return value, conv.weight.at((index[-1], *k))

        return at

    return conv.result((batch, *positions, filters), (*kernel, channels), factors)
