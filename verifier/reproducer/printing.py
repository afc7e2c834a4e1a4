"""MLIR that prints values exactly, one element a line: `result 0[1, 2] = 0.5`.

It calls `printf`, as `vector.print` shows six digits of a float and 64 bits of an integer.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from verifier.ir import I1, I64, INDEX, FloatType, IntegerType, MemRefType, ShapedType, TensorType, Type, VectorType
from verifier.reproducer.assembly import Body, NotRunnable, any_view, width_of

DIGITS = {"f16": 5, "bf16": 4, "f32": 9, "f64": 17}  # enough to tell any two apart; other floats print their bits
_POINTER = "!llvm.ptr"


def printf(body: Body, format: str, *arguments: tuple[str, object]) -> None:
    """Emits a call of C's `printf`. `format` is the SSA name of a pointer to the format."""
    body.assembly.declare(f"llvm.func @printf({_POINTER}, ...) -> i32")
    values = ", ".join([format, *(value for value, _ in arguments)])
    types = ", ".join([_POINTER, *(str(type) for _, type in arguments)])
    body.let(f"llvm.call @printf({values}) vararg(!llvm.func<i32 (ptr, ...)>) : ({types}) -> i32", "printed")


def print_indices(body: Body, format: str, indices: Sequence[str]) -> None:
    printf(body, format, *((body.let(f"arith.index_cast {at} : index to i64"), I64) for at in indices))


def flush(body: Body) -> None:
    """Emits a flush of the output, so that a later crash loses nothing."""
    body.assembly.declare(f"llvm.func @fflush({_POINTER}) -> i32")
    everything = body.let(f"llvm.mlir.zero : {_POINTER}", "all")
    body.let(f"llvm.call @fflush({everything}) : ({_POINTER}) -> i32", "flushed")


def show(body: Body, label: str, value: str, type: Type) -> None:
    """Emits code that prints a value. `label` is a format, in which `%ld` is the current row."""
    if isinstance(type, TensorType | MemRefType):
        view = any_view(type.rank, type.element)
        if isinstance(type, TensorType):
            buffer = MemRefType(type.shape, type.element, view.layout)
            value, type = body.let(f"bufferization.to_buffer {value} read_only : {type} to {buffer}"), buffer
        value, type = body.cast(value, type, view), view

    def define(name: str) -> str:
        printer = Body(body.assembly, [("label", _POINTER), ("row", INDEX), ("value", type)])
        _print_value(printer, type)
        return printer.function(name)

    name = body.assembly.shared(("print", type), f"print_{_hint(type)}", define)
    body.do(f"func.call {name}({body.string(label)}, {body.row}, {value}) : ({_POINTER}, index, {type}) -> ()")


def parts_of(body: Body, value: str, type: MemRefType) -> list[str]:
    """The start of the buffer, the offset, and then each stride."""
    types = ", ".join([f"memref<{type.element}>", *["index"] * (1 + 2 * type.rank)])
    hints = ["base", "offset", *["size"] * type.rank, *["stride"] * type.rank]
    parts = body.let_all(f"memref.extract_strided_metadata {value} : {type} -> {types}", hints)
    return [*parts[:2], *parts[2 + type.rank :]]


def points_alike(body: Body, *memrefs: tuple[str, Type]) -> str:
    a, b = (body.let(f"memref.extract_aligned_pointer_as_index {value} : {type} -> index") for value, type in memrefs)
    return body.let(f"arith.cmpi eq, {a}, {b} : index")


def _hint(type: Type) -> str:
    return f"{type.rank}d_{type.element}" if isinstance(type, ShapedType) else str(type)


def _print_value(body: Body, type: Type) -> None:
    label, row, value = body.parameters
    body.row = row
    if not isinstance(type, ShapedType):
        if body.assembly.fields(type):
            _print_element(body, value, type, [(label, [row])])
        else:
            print_indices(body, label, [row])
            _print_scalar(body, value, type)
        return
    sizes, element = _vector(body, value, type) if isinstance(type, VectorType) else _memref(body, value, type)
    numbers = f"[{', '.join(['%ld'] * type.rank)}]"
    if isinstance(type, MemRefType):
        print_indices(body, label, [row])
        print_indices(body, body.string(f" has shape = {numbers}\n"), sizes)
    with ExitStack() as loops:
        index = [loops.enter_context(body.loop(size)) for size in sizes]
        _print_element(body, element(index), type.element, [(label, [row]), (body.string(numbers), index)])


def _print_element(body: Body, value: str, type: Type, label: Sequence[tuple[str, list[str]]]) -> None:
    """A line for each part, which starts with the formats of `label`."""
    types = body.assembly.scalars(type)
    for at, (part, part_type) in enumerate(zip(body.unpacked(value, type), types, strict=True)):
        for format, indices in label:
            print_indices(body, format, indices)
        show(body, part_label(at, len(types)), part, part_type)


def part_label(at: int, count: int) -> str:
    return f".part{at}" if count > 1 else ""


def _memref(body: Body, value: str, type: ShapedType) -> tuple[list[str], Callable[[list[str]], str]]:
    sizes = [body.let(f"memref.dim {value}, {body.index(at)} : {type}", "size") for at in range(type.rank)]
    return sizes, lambda index: body.let(f"memref.load {value}[{', '.join(index)}] : {type}")


def lanes_of(type: VectorType) -> VectorType:
    """The same elements in one dimension, which alone can be indexed at run time."""
    if type.scalable:
        raise NotRunnable(f"{type} needs a processor with scalable vectors")
    return VectorType((math.prod(type.shape),), type.element)


def _vector(body: Body, value: str, type: VectorType) -> tuple[list[str], Callable[[list[str]], str]]:
    lanes = lanes_of(type)
    line = value if lanes == type else body.let(f"vector.shape_cast {value} : {type} to {lanes}")

    def element(index: list[str]) -> str:
        lane = body.index(0)
        for at, size in zip(index, type.shape, strict=True):
            lane = body.let(f"arith.addi {body.let(f'arith.muli {lane}, {body.index(size)} : index')}, {at} : index")
        return body.let(f"vector.extract {line}[{lane}] : {type.element} from {lanes}")

    return [body.index(size) for size in type.shape], element


def _print_scalar(body: Body, value: str, type: Type) -> None:
    if type == INDEX:
        print_indices(body, body.string(" = %ld\n"), [value])
    elif isinstance(type, FloatType) and type.name in DIGITS:
        # In the LLVM dialect, as the lowering of small floats rewrites all of arith's float ops, and fails on f64.
        wide = value if type.width == 64 else body.let(f"llvm.fpext {value} : {type} to f64")
        is_nan = body.let(f'llvm.fcmp "uno" {wide}, {wide} : f64')
        nan, number = body.string(" = nan\n"), body.string(f" = %.{DIGITS[type.name]}g\n")
        printf(body, body.let(f"llvm.select {is_nan}, {nan}, {number} : i1, {_POINTER}"), (wide, "f64"))
    else:
        _print_bits(body, value, type)


def _print_bits(body: Body, value: str, type: Type) -> None:
    bits = IntegerType(width_of(type))
    if type != bits:
        cast = "arith.bitcast" if isinstance(type, FloatType) else "builtin.unrealized_conversion_cast"
        value = body.let(f"{cast} {value} : {type} to {bits}")
    decimal = isinstance(type, IntegerType) and type.width <= 64
    signed = decimal and type != I1 and getattr(type, "signedness", "") != "u"
    wide = IntegerType(-(-bits.width // 64) * 64)
    if wide != bits:
        value = body.let(f"arith.ext{'s' if signed else 'u'}i {value} : {bits} to {wide}")
    words = [value]
    if wide != I64:
        shifts = [body.constant(shift, wide) for shift in reversed(range(0, wide.width, 64))]
        shifted = [body.let(f"arith.shrui {value}, {shift} : {wide}") for shift in shifts]
        words = [body.let(f"arith.trunci {each} : {wide} to i64") for each in shifted]
    format = "%ld" if signed else "%lu" if decimal else "0x%lx" + "%016lx" * (len(words) - 1)
    printf(body, body.string(f" = {format}\n"), *((word, I64) for word in words))
