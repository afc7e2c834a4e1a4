"""A function together with the symbols that it refers to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.ir.attributes import SymbolRef
from verifier.ir.module import Function, Module
from verifier.ir.operations import Operation


@dataclass(frozen=True)
class Program:
    """One side of a check: a function, and the module in which its symbol references are resolved."""

    module: Module
    function: Function

    @property
    def argument_names(self) -> list[str]:
        body = self.function.body
        return [argument.name for argument in body.blocks[0].arguments] if body and body.blocks else []

    def symbols(self) -> list[Operation]:
        """The function, and the functions and globals that inherent attributes refer to, however indirectly."""
        reached, seen = [self.function.op], {self.function.op}
        for symbol in reached:
            fresh = [found for found in self._used_by(symbol) if found not in seen]
            reached += fresh
            seen.update(fresh)
        return reached

    def _used_by(self, symbol: Operation) -> list[Operation]:
        user = self.module.function_of(symbol)
        if user is None:
            return []
        references = (value for op in symbol.walk() for value in op.attributes.values() if isinstance(value, SymbolRef))
        return list(dict.fromkeys(filter(None, (self.module.lookup(reference, user) for reference in references))))

    def functions(self) -> list[Function]:
        return list(filter(None, map(self.module.function_of, self.symbols())))

    def callees(self) -> list[Function]:
        """The functions that are referred to. The function itself is one only if it is recursive."""
        used = dict.fromkeys(found for symbol in self.symbols() for found in self._used_by(symbol))
        return list(filter(None, map(self.module.function_of, used)))

    def operations(self) -> Iterator[Operation]:
        return (op for symbol in self.symbols() for op in symbol.walk())

    def globals(self) -> dict[str, Operation]:
        return {str(op.attributes.get("sym_name")): op for op in self.symbols() if not self.module.function_of(op)}
