"""The `_mlir_ciface_` function that the lowering to `llvm` adds beside one with `llvm.emit_c_interface`."""

from __future__ import annotations

import re

from verifier.ir import Function, MemRefType, Module, Operation, SSAValue, SymbolRef, TensorType, Type, UnrankedType

PREFIX = "_mlir_ciface_"
Field = tuple[SSAValue, tuple[int, ...] | None]  # an argument, or a position in the descriptor that it points to


def only_forwards(wrapper: Function, source: Module) -> bool:
    """Whether it only loads each descriptor, calls the function that asked for it, and hands on the result."""
    wrapped = source.functions.get(wrapper.name.removeprefix(PREFIX))
    if not (wrapped and wrapped.body and wrapper.body and "llvm.emit_c_interface" in wrapper.op.interface):
        return False
    block, *others = wrapper.body.blocks
    *body, end = block.operations
    arguments, returned = list(block.arguments), list(end.operands)
    if len(body) > 1 and _is_plain(body[-1], "llvm.store") and not returned and body[-1].operands[1:] == arguments[:1]:
        arguments, returned = arguments[1:], body.pop().operands[:1]
    types = list(wrapped.type.inputs)
    if len(arguments) > len(types):  # the results have become out-parameters
        types += [each for each in wrapped.type.results if isinstance(each, MemRefType | TensorType)]
    if others or not body or end.name != "llvm.return" or len(arguments) != len(types):
        return False
    call, inputs = body.pop(), dict(zip(arguments, types, strict=True))
    if any(str(each.type).startswith("!llvm.struct") for each in call.results) != (arguments != list(block.arguments)):
        return False  # a struct is returned through a pointer, and nothing else is
    fields: dict[SSAValue, Field] = {each: (each, None) for each in arguments}
    for op in body:
        origin, position = next((fields[x] for x in op.operands if x in fields), (None, None))
        if origin and position is None and _is_plain(op, "llvm.load") and _is_descriptor(op.type, inputs[origin]):
            fields[op.results[0]] = origin, ()
        elif origin and position == () and op.name == "llvm.extractvalue":
            fields[op.results[0]] = origin, op.ints("position")
        else:
            return False
    expected = [(x, at) for x, type in inputs.items() for at in _positions(type)]
    is_that_call = call.name == "llvm.call" and call.attributes.get("callee") == SymbolRef((wrapped.name,))
    return is_that_call and list(call.results) == returned and list(map(fields.get, call.operands)) == expected


def _is_plain(op: Operation, name: str) -> bool:
    is_atomic = op.has("ordering") and op.int("ordering") != 0
    return op.name == name and op.all_attributes.keys() <= {"ordering"} and not is_atomic


def _is_descriptor(loaded: Type, of: Type) -> bool:
    """The call fixes the types of the fields that it is given. The lengths of the arrays fix where they lie."""
    rank = of.rank if isinstance(of, MemRefType | TensorType) else 0
    return re.findall(r"array<(\d+)", str(loaded)) == [str(rank)] * 2 * bool(rank)


def _positions(type: Type) -> list[tuple[int, ...] | None]:
    if isinstance(type, MemRefType | TensorType):
        return [(0,), (1,), (2,), *[(part, dim) for part in (3, 4) for dim in range(type.rank)]]
    return [(0,), (1,)] if isinstance(type, UnrankedType) else [None]
