"""A function together with the symbols that it refers to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.ir.attributes import SymbolRef
from verifier.ir.module import Function, Module
from verifier.ir.operations import Operation


@dataclass(frozen=True)
class Program:
    module: Module
    function: Function

    @property
    def argument_names(self) -> list[str]:
        body = self.function.body
        return [argument.name for argument in body.blocks[0].arguments] if body else []

    def symbols(self) -> list[Operation]:
        """The function, and the functions and globals that it refers to, however indirectly."""
        reached = [self.function.op]
        for symbol in reached:
            user = self.module.function_of(symbol)
            references = (
                value for op in symbol.walk() for value in op.attributes.values() if isinstance(value, SymbolRef)
            )
            for reference in references if user else ():
                if user and (found := self.module.lookup(reference, user)) is not None and found not in reached:
                    reached.append(found)
        return reached

    def functions(self) -> list[Function]:
        return list(filter(None, map(self.module.function_of, self.symbols())))

    def operations(self) -> Iterator[Operation]:
        return (op for symbol in self.symbols() for op in symbol.walk())

    def globals(self) -> dict[str, Operation]:
        return {str(op.attributes.get("sym_name")): op for op in self.symbols() if not self.module.function_of(op)}
