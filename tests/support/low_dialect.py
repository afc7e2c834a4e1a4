"""A plug-in: the ops of the `llvm` dialect that memrefs are lowered to, under the name `low`, in generic form."""

import re

from verifier.ir import FloatType, IntegerType, StructType, parse_attribute
from verifier.semantics import POINTER, Scalar, Struct, op, type_model
from verifier.terms import FALSE, fits_signed, integer, signed, unsigned

DYNAMIC = -(1 << 31)


def _field(text):
    if text == "ptr":
        return POINTER
    if array := re.fullmatch(r"array<(\d+) x (.*)>", text):
        return StructType((_field(array[2]),) * int(array[1]))
    if text.startswith("struct<("):
        return StructType(tuple(map(_field, re.findall(r"struct<\(.*?\)>|array<.*?>|\w+", text[8:-2]))))
    return parse_attribute(text).value


type_model("!low.ptr")(lambda type: POINTER)
type_model("!low.struct")(lambda type: _field(f"struct<{type.body}>"))
type_model("!low.array")(lambda type: _field(f"array<{type.body}>"))


def size_of(run, type):
    model = run.env.model(type)
    if isinstance(model, IntegerType | FloatType):
        return model.width // 8
    return 8 if model == POINTER else sum(size_of(run, field) for field in model.fields)


def arithmetic(name, exact):
    @op(f"low.{name}", operands="lhs, rhs", attributes="overflowFlags")
    def meaning(run, op, a, b):
        flags = op.int("overflowFlags") if op.has("overflowFlags") else 0
        result = exact(a.bits, b.bits)
        poison = ~fits_signed(result, 64) if flags & 1 else FALSE
        if flags & 2:  # only ever with nsw, where this is nuw but for a zero or one as a factor
            poison |= (result < 0) & ((a.bits < 0) & (b.bits < 0) if name == "add" else (a.bits != 1) & (b.bits != 1))
        return Scalar(result if flags & 1 else signed(result, 64), a.poison | b.poison | poison)


arithmetic("add", lambda a, b: a + b)
arithmetic("sub", lambda a, b: a - b)
arithmetic("mul", lambda a, b: a * b)
arithmetic("urem", lambda a, b: unsigned(a, 64) % unsigned(b, 64))
op("low.mlir.constant", attributes="value")(lambda run, op: run.constant(op.attributes["value"]))
op("low.mlir.poison")(lambda run, op: run.poison(op.type))
op("low.mlir.zero")(lambda run, op: run.zero(op.type))
op("low.malloc", operands="size")(lambda run, op, size: run.memory.pointers.malloc(size))
op("low.free", operands="pointer", results="")(lambda run, op, pointer: run.memory.pointers.free(pointer))
op("low.ptrtoint", operands="pointer")(lambda run, op, pointer: run.memory.pointers.to_integer(pointer))
op("low.inttoptr", operands="address")(lambda run, op, address: run.memory.pointers.from_integer(address))
op("low.equal", operands="lhs, rhs")(lambda run, op, a, b: run.memory.pointers.equal(a, b))


@op("low.extractvalue", operands="whole", attributes="position")
def extract(run, op, whole):
    for at in op.ints("position"):
        whole = whole.fields[at]
    return whole


@op("low.insertvalue", operands="whole, value", attributes="position")
def insert(run, op, whole, value):
    def into(outer, position):
        if not position:
            return value
        return Struct(into(x, position[1:]) if at == position[0] else x for at, x in enumerate(outer.fields))

    return into(whole, op.ints("position"))


@op("low.getelementptr", operands="base, indices*", attributes="elem_type, noWrapFlags, rawConstantIndices")
def element_pointer(run, op, base, indices):
    type, dynamic, distance = op.attributes["elem_type"].value, iter(indices), Scalar(integer(0))
    for at, constant in enumerate(op.ints("rawConstantIndices")):
        type = run.env.model(type).fields[0] if at else type
        index = next(dynamic) if constant == DYNAMIC else Scalar(integer(constant))
        distance = Scalar(distance.bits + index.bits * size_of(run, type), distance.poison | index.poison)
    flags = op.int("noWrapFlags")
    moved = run.memory.pointers.advanced(base, distance, inbounds=bool(flags & 1))
    return moved.poison_if(distance.bits < 0) if flags & 4 else moved


@op("low.alloca", operands="count", attributes="elem_type, alignment")
def alloca(run, op, count):
    size = Scalar(count.bits * size_of(run, op.attributes["elem_type"].value), count.poison)
    return run.memory.pointers.alloca(size, op.int("alignment") if op.has("alignment") else 8)


@op("low.load", operands="pointer", attributes="ordering")
def load(run, op, pointer):
    return run.memory.pointers.load(pointer, op.type)


@op("low.store", operands="value, pointer", results="", attributes="ordering")
def store(run, op, value, pointer):
    run.memory.pointers.store(pointer, value, op.operands[0].type)


@op("low.intr.memcpy", operands="target, source, size", results="", attributes="isVolatile")
def memcpy(run, op, target, source, size):
    run.memory.pointers.memcpy(target, source, size)
