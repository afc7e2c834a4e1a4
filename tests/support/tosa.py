"""A function for each TOSA op, with its variants."""

import re
from dataclasses import dataclass

IGNORE = "nan_mode = #tosa.nan_mode<IGNORE>"


@dataclass(frozen=True)
class Sample:
    """`operands` are types without `tensor<>`, which become arguments; `VALUE:TYPE` for a constant; or a shape."""

    op: str
    operands: str
    result: str
    attributes: str = ""

    def __str__(self):
        return re.sub(r"\W+", "-", f"{self.op} {self.operands} {self.result} {'ignore' * (IGNORE in self.attributes)}")

    @property
    def arguments(self):
        return [each for each in self.operands.split() if not re.search(r"[:\[]", each)]

    def text(self, name="main"):
        lines, arguments, types = [], [], []
        for at, operand in enumerate(self.operands.split()):
            value, _, type = operand.rpartition(":")
            if type.startswith("["):
                rank = type.count(",") + 1
                types.append(f"!tosa.shape<{rank}>")
                values = f"dense<{type}> : tensor<{rank}xindex>"
                lines.append(f'%v{at} = "tosa.const_shape"() <{{values = {values}}}> : () -> {types[-1]}')
                continue
            types.append(f"tensor<{type}>")
            if value:
                lines.append(f'%v{at} = "tosa.const"() <{{values = dense<{value}> : {types[-1]}}}> : () -> {types[-1]}')
            else:
                arguments.append(f"%v{at}: {types[-1]}")
        operands, result = ", ".join(f"%v{at}" for at in range(len(types))), f"tensor<{self.result}>"
        properties = self.attributes and f"<{{{self.attributes}}}>"
        lines += [f'%r = "tosa.{self.op}"({operands}) {properties} : ({", ".join(types)}) -> {result}']
        body = "".join(f"  {line}\n" for line in (*lines, f"return %r : {result}"))
        return f"func.func @{name}({', '.join(arguments)}) -> {result} {{\n{body}}}\n"


def _binary(names, types, attributes="", result=None):
    return [
        Sample(name, f"2x1x{type} 2x3x{type}", f"2x3x{result or type}", attributes)
        for name in names.split()
        for type in types.split()
    ]


def _unary(names, types, attributes=""):
    return [Sample(name, f"4x{type}", f"4x{type}", attributes) for name in names.split() for type in types.split()]


def _reductions(names, types, attributes=()):
    return [
        Sample(f"reduce_{name}", f"2x3x{type}", f"2x1x{type}", ", ".join(["axis = 1 : i32", *attributes]))
        for name in names.split()
        for type in types.split()
    ]


def _rescale(source, scales, target, rounding="SINGLE", input_unsigned=False, output_unsigned=False):
    flags = {"scale32": "xi32" in scales.split()[0], "per_channel": "[" in scales}
    flags |= {"input_unsigned": input_unsigned, "output_unsigned": output_unsigned}
    attributes = [f"{name} = {str(value).lower()}" for name, value in flags.items()]
    attributes.append(f"rounding_mode = #tosa.rounding_mode<{rounding}_ROUND>")
    return Sample("rescale", f"2x2x{source} {scales}", f"2x2x{target}", ", ".join(attributes))


def _window(pad, stride, other):
    return f"pad = array<i64: {pad}>, stride = array<i64: {stride}>, {other}"


_NEAREST = "mode = #tosa.resize_mode<NEAREST_NEIGHBOR>"
_ZEROS = "0.0:1xf32 0.0:1xf32"
_POINTS = "3:1xi8 -5:1xi8"
_POOL = _window("1, 0, 1, 1", "2, 1", "kernel = array<i64: 2, 3>")
_CONV = _window("1, 0, 0, 1", "2, 1", "dilation = array<i64: 1, 2>")
_TRANSPOSED = "out_pad = array<i64: 1, 0, -1, 1>, stride = array<i64: 2, 1>"
_CASTS = "i1 i8, i8 i1, i8 i32, i32 i8, i16 f32, i32 f32, i32 f16, f32 i8, f32 i32, f16 i16, f16 i32, f32 f16, f16 f32"

SAMPLES = [
    *_binary("add sub maximum minimum", "i32 f32"),
    *_binary("maximum minimum", "f32", IGNORE),
    *_binary("pow", "f32"),
    *_binary("intdiv", "i32"),
    *_binary("bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift", "i8"),
    *_binary("arithmetic_right_shift", "i8", "round = true"),
    *_binary("arithmetic_right_shift", "i16", "round = false"),
    *_binary("logical_and logical_or logical_xor", "i1"),
    *_binary("equal greater greater_equal", "i32 f32", result="i1"),
    *_unary("abs", "i32 f32"),
    *_unary("bitwise_not clz identity", "i32"),
    *_unary("logical_not", "i1"),
    *_unary("ceil floor cos sin exp log erf tanh sigmoid reciprocal rsqrt", "f32"),
    *_unary("clamp", "i8", "min_val = -3 : i8, max_val = 5 : i8"),
    *_unary("clamp", "f32", "min_val = 0.0 : f32, max_val = 6.0 : f32"),
    *_unary("clamp", "f32", f"min_val = -1.0 : f32, max_val = 2.0 : f32, {IGNORE}"),
    Sample("mul", "4xf32 4xf32 0:1xi8", "4xf32"),
    Sample("mul", "4xi8 1xi8 0:1xi8", "4xi32"),
    Sample("mul", "4xi32 4xi32 0:1xi8", "4xi32"),
    Sample("mul", "4xi32 4xi32 3:1xi8", "4xi32"),
    Sample("negate", f"4xf32 {_ZEROS}", "4xf32"),
    Sample("negate", f"4xi8 {_POINTS}", "4xi8"),
    Sample("negate", "4xi32 0:1xi32 0:1xi32", "4xi32"),
    Sample("select", "2x1xi1 2x2xf32 1x2xf32", "2x2xf32"),
    Sample("table", "4xi8 256xi8", "4xi8"),
    Sample("table", "4xi16 513xi16", "4xi32"),
    *[Sample("cast", *[f"4x{type}" for type in pair.split()]) for pair in _CASTS.split(",")],
    _rescale("i32", "1518500250:1xi32 35:1xi8 0:1xi32 -7:1xi8", "i8", "DOUBLE"),
    _rescale("i8", "[1073741824,1300000000]:2xi32 [29,31]:2xi8 4:1xi8 0:1xi16", "i16"),
    _rescale("i16", "20000:1xi16 13:1xi8 0:1xi16 0:1xi32", "i32"),
    _rescale("i8", "1073741824:1xi32 30:1xi8 -128:1xi8 0:1xi8", "i8", input_unsigned=True),
    _rescale("i8", "1073741824:1xi32 29:1xi8 0:1xi8 -100:1xi8", "i8", output_unsigned=True),
    Sample("reshape", "2x3xi32 [3,2]", "3x2xi32"),
    Sample("transpose", "2x3x1xi32", "3x1x2xi32", "perms = array<i32: 1, 2, 0>"),
    Sample("reverse", "2x3xi32", "2x3xi32", "axis = 1 : i32"),
    Sample("slice", "3x3xi32 [1,0] [2,2]", "2x2xi32"),
    Sample("tile", "2x2xi32 [1,3]", "2x6xi32"),
    Sample("pad", "2x2xi32 [1,0,0,2] 7:1xi32", "3x4xi32"),
    Sample("concat", "2x1xi32 2x2xi32 2x1xi32", "2x4xi32", "axis = 1 : i32"),
    Sample("gather", "2x3x2xi32 [[2,0],[1,1]]:2x2xi32", "2x2x2xi32"),
    Sample("resize", "1x3x2x1xi8 [4,2,4,2] [-1,0] [1,0]", "1x6x3x1xi8", _NEAREST),
    Sample("resize", "1x2x3x1xf32 [3,1,2,1] [0,-1] [0,1]", "1x4x7x1xf32", _NEAREST),
    Sample("resize", "1x3x2x1xi8 [4,2,3,1] [-1,0] [1,0]", "1x6x4x1xi32", "mode = #tosa.resize_mode<BILINEAR>"),
    *_reductions("all any", "i1"),
    *_reductions("max min sum", "i32 f32"),
    *_reductions("max min", "f32", [IGNORE]),
    *_reductions("product", "f32"),
    Sample("argmax", "2x3xi8", "2xi32", "axis = 1 : i32"),
    Sample("argmax", "2x3xf32", "2xi32", "axis = 1 : i32"),
    Sample("argmax", "3x2xf32", "2xi32", f"axis = 0 : i32, {IGNORE}"),
    Sample("matmul", f"2x2x3xf32 2x3x1xf32 {_ZEROS}", "2x2x1xf32"),
    Sample("matmul", f"1x2x3xi8 1x3x2xi8 {_POINTS}", "1x2x2xi32"),
    Sample("max_pool2d", "1x3x2x1xi8", "1x2x2x1xi8", _POOL),
    Sample("max_pool2d", "1x3x2x1xf32", "1x2x2x1xf32", _POOL),
    Sample("max_pool2d", "1x3x2x1xf32", "1x2x2x1xf32", f"{_POOL}, {IGNORE}"),
    Sample("avg_pool2d", f"1x3x3x1xf32 {_ZEROS}", "1x2x3x1xf32", f"{_POOL}, acc_type = f32"),
    Sample("avg_pool2d", f"1x3x3x1xi8 {_POINTS}", "1x2x3x1xi8", f"{_POOL}, acc_type = i32"),
    Sample("conv2d", f"1x3x3x2xf32 2x2x2x2xf32 2xf32 {_ZEROS}", "1x2x2x2xf32", f"{_CONV}, acc_type = f32"),
    Sample("conv2d", f"1x3x3x2xi8 2x2x2x2xi8 1xi32 {_POINTS}", "1x2x2x2xi32", f"{_CONV}, acc_type = i32"),
    Sample("depthwise_conv2d", f"1x3x3x2xi8 2x2x2x2xi8 4xi32 {_POINTS}", "1x2x2x4xi32", f"{_CONV}, acc_type = i32"),
    Sample("depthwise_conv2d", f"1x3x3x2xf32 2x2x2x1xf32 2xf32 {_ZEROS}", "1x2x2x2xf32", f"{_CONV}, acc_type = f32"),
    Sample(
        "conv3d",
        f"1x2x2x2x1xi8 1x2x1x2x1xi8 1xi32 {_POINTS}",
        "1x2x2x1x1xi32",
        _window("1, 0, 0, 0, 0, 0", "1, 1, 1", "dilation = array<i64: 1, 1, 1>, acc_type = i32"),
    ),
    Sample(
        "transpose_conv2d", f"1x2x2x2xi8 1x2x2x2xi8 1xi32 {_POINTS}", "1x5x3x1xi32", f"{_TRANSPOSED}, acc_type = i32"
    ),
]
