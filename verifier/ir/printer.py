"""Prints operations in generic form."""

import re
from collections.abc import Callable

from verifier.ir.attributes import Attribute, DenseElements, DictAttr, PackedElements, VerbatimAttr, quoted
from verifier.ir.operations import Block, Operation, Region, SSAValue
from verifier.ir.types import FunctionType

_LEGAL_NAME = re.compile(r"%([0-9]+|[A-Za-z_$.-][\w$.-]*)", re.ASCII)


def print_op(op: Operation, on_line: Callable[[Operation, int], object] | None = None) -> str:
    """The generic form of an op, with the user's names for values where they are unique in their function.

    `on_line` is told the line, from 1, on which each op starts.
    """
    return _Printer(keep_names=True, on_line=on_line).text(op)


def canonical_text(op: Operation) -> str:
    """A generic form that is the same for ops that differ only in locations and in the names of values and blocks."""
    return _Printer(keep_names=False).text(op)


def _hashed(attribute: Attribute) -> Attribute:
    if isinstance(attribute, DenseElements) and isinstance(attribute.values, PackedElements):
        return VerbatimAttr(f"dense<sha256_{attribute.values.digest}> : {attribute.type}")
    return attribute


class _Printer:
    def __init__(self, keep_names: bool, on_line: Callable[[Operation, int], object] | None = None) -> None:
        self._keep_names = keep_names
        self._on_line = on_line
        self._lines: list[str] = []
        self._names: dict[SSAValue, str] = {}
        self._labels: dict[Block, str] = {}

    def text(self, op: Operation) -> str:
        taken: set[str] = set()
        self._name_results(op, taken)
        self._name_inside(op, taken)
        self._print(op, "")
        return "\n".join(self._lines) + "\n"

    def _fresh(self, wanted: str, taken: set[str]) -> str:
        name = wanted if self._keep_names and _LEGAL_NAME.fullmatch(wanted) else f"%{len(taken)}"
        stem, suffix = re.sub(r"^%(?=\d)", "%v", name), len(taken)
        while name in taken:
            name, suffix = f"{stem}_{suffix}", suffix + 1
        taken.add(name)
        return name

    def _name_results(self, op: Operation, taken: set[str]) -> None:
        if op.results:
            stem = op.results[0].name.partition("#")[0]
            if len(op.results) > 1 and (not self._keep_names or any("#" in value.name for value in op.results)):
                stem = self._fresh(stem, taken)
                self._names.update((value, f"{stem}#{at}") for at, value in enumerate(op.results))
            else:
                self._names.update((value, self._fresh(value.name, taken)) for value in op.results)

    def _name_inside(self, op: Operation, taken: set[str]) -> None:
        inner_ops = []
        for region in op.regions:
            for at, block in enumerate(region.blocks):
                self._labels[block] = f"^bb{at}"
                self._names.update((value, self._fresh(value.name, taken)) for value in block.arguments)
                inner_ops += block.operations
        for inner in inner_ops:
            self._name_results(inner, taken)
        for inner in inner_ops:
            if inner.regions:
                self._name_inside(inner, set(taken) if op.is_module else taken)

    def _name(self, value: SSAValue) -> str:
        """A value from outside the printed op keeps its name; in canonical text it must not pass for an inner one."""
        return self._names.get(value) or (value.name if self._keep_names else f"%outer.{value.name[1:]}")

    def _print(self, op: Operation, indent: str) -> None:
        if self._on_line:
            self._on_line(op, len(self._lines) + 1)
        names = [self._names[value] for value in op.results]
        if names and "#" in names[0]:
            names = [f"{names[0].partition('#')[0]}:{len(names)}"]
        line = f"{indent}{', '.join(names)} = " if names else indent
        if op.unread:
            self._lines.append(line + op.unread.text)
            return
        line += f"{quoted(op.name)}({', '.join(map(self._name, op.operands))})"
        if op.successors:
            line += f"[{', '.join(self._labels.get(block, block.label) for block in op.successors)}]"
        # MLIR drops or refuses a property that the op lacks, but sorts out a dictionary by itself.
        loose = {name: value for name, value in op.attributes.items() if name in op.undeclared or "." in name}
        properties = {name: value for name, value in op.attributes.items() if name not in loose}
        loose |= op.discardable
        if not self._keep_names:
            # Custom form does not tell the two kinds apart.
            properties, loose = {}, {name: _hashed(value) for name, value in (loose | properties).items()}
        if properties:
            line += f" <{DictAttr.of(properties)}>"
        for at, region in enumerate(op.regions):
            self._lines.append(line + (", {" if at else " ({"))
            self._print_blocks(region, indent)
            line = indent + ("})" if at == len(op.regions) - 1 else "}")
        if loose:
            line += f" {DictAttr.of(loose)}"
        spelled = dict(op.mistyped)
        inputs = tuple(spelled.get(value, value.type) for value in op.operands)
        self._lines.append(f"{line} : {FunctionType(inputs, tuple(value.type for value in op.results))}")

    def _print_blocks(self, region: Region, indent: str) -> None:
        for at, block in enumerate(region.blocks):
            arguments = ", ".join(f"{self._names[value]}: {value.type}" for value in block.arguments)
            if at or arguments or not block.operations or len(region.blocks) > 1:
                self._lines.append(f"{indent}{self._labels[block]}{f'({arguments})' if arguments else ''}:")
            for op in block.operations:
                self._print(op, indent + "  ")
