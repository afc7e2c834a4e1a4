"""The calling convention of arguments that are lists of bytes, and that both sides see only through `memref.view`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verifier.ir import FloatType, Function, FunctionType, IntegerType, MemRefType, Program, Type, element_of
from verifier.semantics.conventions import Convention


@dataclass(frozen=True)
class ViewedBytes(Convention):
    """Each such argument is held in the one element type of its views. Bytes after the last element are never seen."""

    held: tuple[tuple[int, str, MemRefType], ...] = ()  # the position and the name of each, and how it is held

    @staticmethod
    def of(before: Program, after: Program) -> ViewedBytes | None:
        """None also where other bytes are held in another type, as those of two types could not overlap."""
        held = []
        for at, (name, type) in enumerate(zip(before.argument_names, before.function.type.inputs, strict=False)):
            if not (isinstance(type, MemRefType) and _is_bytes(type) and type.rank == 1):
                continue
            element, *others = (_viewed_as(before, at) or {None}) | _viewed_as(after, at)
            if not others and isinstance(element, IntegerType | FloatType) and element.width in (16, 32, 64):
                shape = tuple(size // (element.width // 8) if isinstance(size, int) else None for size in type.shape)
                held.append((at, name, replace(type, shape=shape, element=element)))
        is_alone = len({type.element for _, _, type in held}) == 1 and all(
            sum(map(_is_bytes, _from_outside(program))) == len(held) for program in (before, after)
        )
        return ViewedBytes(held=tuple(held)) if is_alone else None

    @property
    def listed(self) -> list[str]:
        return [f"calling convention: the bytes of {name} are a {type}" for _, name, type in self.held]

    def observed_type(self, function: Function) -> FunctionType:
        held = {at: type for at, _, type in self.held}
        return replace(function.type, inputs=tuple(held.get(at, x) for at, x in enumerate(function.type.inputs)))


def _is_bytes(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.element == IntegerType(8)


def _from_outside(program: Program) -> list[Type]:
    """The types of its arguments, and of what ops give it that take no bytes and allocate none."""
    ops = (op for op in program.operations() if op.name not in ("memref.alloc", "memref.alloca"))
    sources = (op for op in ops if not any(_is_bytes(each.type) for each in op.operands))
    return [*program.function.type.inputs, *[each.type for op in sources for each in op.results]]


def _viewed_as(program: Program, position: int) -> set[Type | None]:
    """The element types of an argument's views, and None for any other use."""
    function = program.function
    if not function.body or function in program.callees():
        return {None}
    argument = function.body.blocks[0].arguments[position]
    users = (op for op in function.op.walk() if argument in op.operands)
    return {element_of(op.type) if op.name == "memref.view" else None for op in users}
