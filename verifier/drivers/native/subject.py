"""A function and all that it refers to, made fit to link: fresh names, and a call in place of each opaque op."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verifier.drivers.native.assembly import Assembly
from verifier.ir import (
    DictAttr,
    FunctionType,
    MemRefType,
    Operation,
    StringAttr,
    SymbolRef,
    Type,
    TypeAttr,
    clone,
    print_op,
)
from verifier.semantics.dialects import Dialects
from verifier.semantics.entry import Program
from verifier.semantics.records import Event


@dataclass(frozen=True)
class Stub:
    """A function that has to be defined."""

    symbol: str
    type: FunctionType


def in_main_memory(type: Type) -> Type:
    """The processor that runs the program has one memory space."""
    if isinstance(type, FunctionType):
        return FunctionType(tuple(map(in_main_memory, type.inputs)), tuple(map(in_main_memory, type.results)))
    return replace(type, space=None) if isinstance(type, MemRefType) else type


def signature(op: Operation) -> FunctionType:
    return FunctionType(tuple(value.type for value in op.operands), tuple(value.type for value in op.results))


def callee_of(event: Event) -> str:
    return event.callee if event.callee.startswith("@") else _description(event.op)


def _description(op: Operation) -> str:
    attributes = {**op.attributes, **op.discardable}
    return f"{op.name} {DictAttr.of(attributes)} : {signature(op)}" if attributes else f"{op.name} : {signature(op)}"


class Subject:
    """`moved` names the globals that live in memory of the caller's, so that they can overlap an argument."""

    def __init__(self, assembly: Assembly, program: Program, dialects: Dialects, moved: frozenset[str]) -> None:
        self._assembly, self._program, self._dialects = assembly, program, dialects
        self.stubs: dict[str, Stub] = {}  # by `callee_of`
        self.globals: dict[str, tuple[str, Type]] = {}  # by name: the symbol, and the memref's type
        self._symbols = {op: assembly.fresh(f"program.{_name(op)}") for op in program.symbols()}
        self._moved = {op for op in program.globals().values() if _name(op) in moved}
        self.entry = self._symbols[program.function.op]
        for op, symbol in self._symbols.items():
            function = program.module.function_of(op)
            copy = clone(op, in_main_memory)
            copy.attributes["sym_name"] = StringAttr(symbol[1:])
            if function is None:
                self.globals[_name(op)] = symbol, copy.attr("type", TypeAttr).value
                copy.attributes["sym_visibility"] = StringAttr("private")
                if op in self._moved:
                    continue
            elif function.body is None:
                self.stubs[f"@{function.name}"] = Stub(symbol, _function_type(function.type))
                continue
            else:
                self._adapt_function(op, copy)
            assembly.parts.append(print_op(copy))

    def _adapt_function(self, function: Operation, copy: Operation) -> None:
        for original, op in list(zip(function.walk(), copy.walk(), strict=True))[1:]:
            self._adapt(original, op, function)
        kept = {name: value for name, value in (copy.discardable | copy.attributes).items() if name in _OF_FUNCTIONS}
        copy.name, copy.attributes, copy.discardable = "func.func", kept, {}

    def _adapt(self, original: Operation, op: Operation, function: Operation) -> None:
        module = self._program.module
        user = module.function_of(function)
        assert user is not None
        if op.name == function.name.rpartition(".")[0] + ".return":
            op.name = "func.return"
        elif op.name == "vector.print" or (self._dialects.encoding(op.name) is None and not op.regions):
            key = _description(original)
            if key not in self.stubs:
                self.stubs[key] = Stub(self._assembly.fresh(f"opaque.{op.name}"), signature(op))
            _call_instead(op, self.stubs[key].symbol)
        else:
            for name, value in original.attributes.items():
                if isinstance(value, SymbolRef) and (target := module.lookup(value, user)) is not None:
                    op.attributes[name] = SymbolRef((self._symbols[target][1:],))
                    if target in self._moved:
                        _call_instead(op, self._symbols[target])


_OF_FUNCTIONS = ("sym_name", "function_type")


def _call_instead(op: Operation, symbol: str) -> None:
    op.name, op.attributes, op.discardable = "func.call", {"callee": SymbolRef((symbol[1:],))}, {}


def _function_type(type: FunctionType) -> FunctionType:
    adapted = in_main_memory(type)
    assert isinstance(adapted, FunctionType)
    return adapted


def _name(symbol: Operation) -> str:
    name = symbol.attributes.get("sym_name") or symbol.discardable.get("sym_name")
    return name.value if isinstance(name, StringAttr) else symbol.name
