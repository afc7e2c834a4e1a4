"""A function and all that it refers to, made fit to link: fresh names, and a call in place of each opaque op."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from verifier.ir import (
    DictAttr,
    FunctionType,
    IntegerAttr,
    MemRefType,
    Operation,
    Program,
    StringAttr,
    SymbolRef,
    Type,
    TypeAttr,
    UnitAttr,
    clone,
    print_op,
)
from verifier.reproducer.assembly import Assembly, NotRunnable
from verifier.reproducer.lowering import has_lowering
from verifier.semantics.dialects import Dialects
from verifier.semantics.libm import math_op_of
from verifier.semantics.records import Event, Step

INPUT_OPS = ("test.with_bounds",)  # have no lowering, and give what they gave in the replay's trace
_OPAQUE_OPS = ("vector.print", "test.value_with_bounds", *INPUT_OPS)
_OF_FUNCTIONS = ("sym_name", "function_type")
_C_LIBRARY = ("malloc", "aligned_alloc", "free")


@dataclass(frozen=True)
class Stub:
    """A function that the harness defines in place of a declaration or an opaque op."""

    symbol: str
    type: FunctionType
    is_input: bool = False  # it stands for one of INPUT_OPS


def in_main_memory(type: Type) -> Type:
    """The type without memory spaces, as the host processor has only one."""
    if isinstance(type, FunctionType):
        return FunctionType(tuple(map(in_main_memory, type.inputs)), tuple(map(in_main_memory, type.results)))
    return replace(type, space=None) if isinstance(type, MemRefType) else type


def signature(op: Operation) -> FunctionType:
    return FunctionType(tuple(value.type for value in op.operands), tuple(value.type for value in op.results))


def callee_of(made: Event | Step) -> str:
    if isinstance(made, Event) and made.callee.startswith("@"):
        return made.callee
    return str(made.op.attributes["callee"]) if made.op.name == "func.call" else _description(made.op)


def _description(op: Operation) -> str:
    attributes = {**op.attributes, **op.discardable}
    return f"{op.name} {DictAttr.of(attributes)} : {signature(op)}" if attributes else f"{op.name} : {signature(op)}"


def renamed(program: Program, symbol: Operation, names: Mapping[Operation, str]) -> Operation:
    """A copy of one of the program's symbols, for a module in which all of them have these names."""
    copy, user = clone(symbol), program.module.function_of(symbol)
    (copy.discardable if "sym_name" in copy.discardable else copy.attributes)["sym_name"] = StringAttr(names[symbol])
    for op in copy.walk() if user else ():
        for name, value in op.attributes.items():
            if user and isinstance(value, SymbolRef) and (target := program.module.lookup(value, user)):
                op.attributes[name] = SymbolRef((names[target],))
    return copy


class Subject:
    """The program under test, copied into an assembly.

    `moved` names the globals that live in the harness's memory, so that they can overlap an argument.
    """

    def __init__(self, assembly: Assembly, program: Program, dialects: Dialects, moved: frozenset[str]) -> None:
        self._assembly, self._dialects = assembly, dialects
        self.stubs: dict[str, Stub] = {}  # by `callee_of`
        self.globals: dict[str, tuple[str, Type]] = {}  # by name: the symbol, and the memref's type
        names = {op: assembly.fresh(f"program.{symbol_name(op)}")[1:] for op in program.symbols()}
        library = [op for op in names if op.name == "llvm.func" and op.symbol in _C_LIBRARY and not _has_body(op)]
        names.update({op: op.string("sym_name") for op in library})
        self._moved = {SymbolRef((names[op],)) for op in program.globals().values() if symbol_name(op) in moved}
        self.entry = f"@{names[program.function.op]}"
        for op, name in names.items():
            function, copy = program.module.function_of(op), clone(renamed(program, op, names), in_main_memory)
            if op in library:
                copy.attributes = {key: copy.attributes[key] for key in _OF_FUNCTIONS}
                assembly.declare(print_op(copy))
                continue
            if op.name.startswith("llvm.") and op is not program.function.op:
                self._adapt_llvm_symbol(op, copy)
            elif function is None:
                self.globals[symbol_name(op)] = f"@{name}", copy.attr("type", TypeAttr).value
                if symbol_name(op) in moved:
                    continue
            elif math_op_of(function):
                raise NotRunnable(f"the harness cannot stand in for @{function.name} of C's math library")
            elif function.body is None:
                self.stubs[f"@{function.name}"] = Stub(f"@{name}", _function_type(function.type))
                continue
            else:
                self._adapt_function(op, copy)
            assembly.parts.append(print_op(copy))

    def _adapt_llvm_symbol(self, symbol: Operation, copy: Operation) -> None:
        """It stays in its dialect, as do the ops that refer to it."""
        if not (_has_body(symbol) if symbol.name == "llvm.func" else symbol.has("constant")):
            raise NotRunnable(f"the harness cannot stand in for {symbol.name} {symbol_name(symbol)}")
        for original, op in list(zip(symbol.walk(), copy.walk(), strict=True))[1:]:
            self._adapt(original, op)

    def _adapt_function(self, function: Operation, copy: Operation) -> None:
        dialect = function.name.rpartition(".")[0]
        for original, op in list(zip(function.walk(), copy.walk(), strict=True))[1:]:
            if op.name in (f"{dialect}.return", f"{dialect}.call") and op.name != "llvm.call":
                op.name = op.name.replace(dialect, "func", 1)
            else:
                self._adapt(original, op)
        for end in (block.operations[-1] for region in function.regions for block in region.blocks):
            if self._dialects.encoding(end.name) is None:
                raise NotRunnable(f"the harness cannot stand in for the terminator {end.name}")
        kept = {name: value for name, value in copy.interface.items() if name in _OF_FUNCTIONS}
        copy.name, copy.attributes, copy.discardable = "func.func", kept, {}

    def _adapt(self, original: Operation, op: Operation) -> None:
        if op.name == "test.constant":
            op.name = "arith.constant"
            if isinstance(value := op.attributes.get("value"), IntegerAttr):
                op.attributes["value"] = IntegerAttr(value.value, op.type)
        elif op.name == "bufferization.to_tensor" and not op.has("restrict"):
            # One-shot bufferization insists on `restrict`, which changes nothing for a tensor that it may not write.
            op.attributes = {"restrict": UnitAttr()}
        elif op.name in _OPAQUE_OPS or (self._dialects.encoding(op.name) is None and not op.regions):
            key = _description(original)
            if key not in self.stubs:
                self.stubs[key] = Stub(self._assembly.fresh(f"opaque.{op.name}"), signature(op), op.name in INPUT_OPS)
            _call_instead(op, self.stubs[key].symbol)
        elif op.name == "test.reflect_bounds" or (op.name == "test.reify_bound" and not op.has("dim")):
            op.name, op.attributes = "builtin.unrealized_conversion_cast", {}
        elif (global_ := op.attributes.get("name")) in self._moved:
            _call_instead(op, str(global_))
        elif not has_lowering(op.name):
            raise NotRunnable(f"no independent lowering of {op.name} is known")


def _has_body(function: Operation) -> bool:
    return any(region.blocks for region in function.regions)


def _call_instead(op: Operation, symbol: str) -> None:
    op.name, op.attributes, op.discardable = "func.call", {"callee": SymbolRef((symbol[1:],))}, {}


def _function_type(type: FunctionType) -> FunctionType:
    adapted = in_main_memory(type)
    assert isinstance(adapted, FunctionType)
    return adapted


def symbol_name(symbol: Operation) -> str:
    name = symbol.attributes.get("sym_name") or symbol.discardable.get("sym_name")
    return name.value if isinstance(name, StringAttr) else symbol.name
