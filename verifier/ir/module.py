"""A parsed file: its functions and its symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.errors import InputError, Location, Unsupported
from verifier.ir.attributes import Attribute, DictAttr, SymbolRef, TypeAttr
from verifier.ir.operations import Operation, Region
from verifier.ir.parsing.tokens import STRING, symbol_name
from verifier.ir.printer import canonical_text
from verifier.ir.specs import OpSpec
from verifier.ir.types import FunctionType

MODULE = OpSpec(
    "builtin.module",
    results="",
    regions="body",
    attributes="sym_visibility",
    syntax="(symbol($sym_name))? attr-dict-with-keyword $body",
    no_terminator=True,
    isolated=True,
)

_SYMBOL = re.compile(rf"@(?:{STRING}|[A-Za-z_][\w$.]*)")
_REFERENCE = re.compile(rf"({STRING})|({_SYMBOL.pattern}(?: ?:: ?{_SYMBOL.pattern})*)")
# In an op of unknown syntax: a function somewhere inside, or a head like `my.kernel private @name(`.
_HOLDS_FUNCTION = re.compile(rf'\.func[ "]|^\S+ (?:\w+ )?{_SYMBOL.pattern} \(')


def _may_define_function(text: str) -> bool:
    """Whether an op of unknown syntax may hold a function's body. A declaration of the LLVM dialect holds none."""
    if not text.startswith("llvm.func "):
        return bool(_HOLDS_FUNCTION.search(text))
    depth, previous = 0, ""
    for token in re.findall(r'"(?:[^"\\]++|\\.)*+"|[@\w$.]+|\S', text):
        if token == "{" and depth == 0 and previous != "attributes":
            return True
        depth, previous = depth + (token in ("(", "{")) - (token in (")", "}")), token
    return depth != 0


@dataclass(frozen=True, eq=False)
class Function:
    """A function-like op, such as `func.func` or `gpu.func`: a definition or a declaration."""

    op: Operation
    name: str  # its key in `Module.functions`
    type: FunctionType
    problem: Unsupported | None = None  # why it could not be read; its body is then a stand-in

    @property
    def body(self) -> Region | None:
        """The function's region, or None for a declaration."""
        regions = self.op.regions
        return regions[0] if regions and (self.op.unread or any(each.blocks for each in regions)) else None

    @property
    def private(self) -> bool:
        return self.op.visibility == "private"

    @property
    def location(self) -> Location:
        return self.op.location


class Module:
    """A top-level module, with its symbol tables and the functions of all modules in it.

    It must not change: edit a `clone` of `op`, and make a new `Module` of that.
    """

    def __init__(self, op: Operation, text: str = "", file: str = "") -> None:
        self.op = op
        self.text = text
        self.file = file
        self.functions: dict[str, Function] = {}
        self.skipped: list[Unsupported] = []  # ops of unknown syntax outside all functions
        self._functions_by_op: dict[Operation, Function] = {}
        self._parents: dict[Operation, Operation] = {}
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self._initializers: dict[Operation, list[Operation]] = {}  # by module
        self._canonical: dict[Operation, str] = {}
        self._collect(op, "")

    def _collect(self, holder: Operation, prefix: str) -> None:
        table = self._tables[holder] = {}
        for op in (op for region in holder.regions for block in region.blocks for op in block.operations):
            self._parents[op] = holder
            name = op.symbol
            # The first symbol in an op of unknown syntax may be a use, so it gives way to a definition.
            if name is not None and (name not in table or table[name].unread):
                table[name] = op
            elif name is not None and not op.unread:
                raise InputError(f"the symbol @{name} is defined twice", op.location)
            if op.name.endswith(".initializer") or (name is None and "function_type" in op.all_attributes):
                self._initializers.setdefault(holder, []).append(op)
            is_script = op.name.startswith("transform.")
            is_function = name is not None and "function_type" in op.all_attributes
            if not is_script and (is_function or (op.unread and _may_define_function(op.unread.text))):
                self._add_function(op, prefix + (op.name if name is None else name))
            elif op.unread:
                self.skipped.append(op.unread.problem)
            elif op.regions and not is_script:
                self._collect(op, prefix if name is None else f"{prefix}{name}::")

    def _add_function(self, op: Operation, name: str) -> None:
        unique, copies = name, 1
        while unique in self.functions:
            copies += 1
            unique = f"{name}#{copies}"
        problem = op.unread.problem if op.unread else None
        signature = op.interface.get("function_type")
        if isinstance(signature, TypeAttr) and isinstance(signature.value, FunctionType):
            type = signature.value
        else:
            type = FunctionType((), ())
            problem = problem or Unsupported(f"the op '{op.name}' has no encoding", op.location, op.name)
        self.functions[unique] = self._functions_by_op[op] = Function(op, unique, type, problem)

    def function_of(self, op: Operation | None) -> Function | None:
        """The function that this op defines, if it is one."""
        return self._functions_by_op.get(op) if op else None

    def holders(self, op: Operation) -> Iterator[Operation]:
        """The modules around a function or another symbol, from the inside out."""
        while op in self._parents:
            op = self._parents[op]
            yield op

    def lookup(self, symbol: SymbolRef | str, from_function: Function) -> Operation | None:
        """Resolves a reference as MLIR does: in the nearest module around the function, and no further out."""
        path = symbol.path if isinstance(symbol, SymbolRef) else (symbol,)
        found, complete = self._descend(self._parents.get(from_function.op, self.op), path)
        return found if complete else None

    def _descend(self, holder: Operation, path: tuple[str, ...]) -> tuple[Operation | None, bool]:
        """The last op on the path that exists, and whether the path ends there."""
        found = None
        for name in path:
            inner = self._tables.get(found or holder, {}).get(name)
            if inner is None:
                return found, False
            found = inner
        return found, True

    def enclosing_attributes(self, op: Operation) -> list[tuple[str, Attribute]]:
        """The attributes of the modules around a symbol, but for their names and those meant for transform scripts."""
        return [
            (name, value)
            for holder in self.holders(op)
            for name, value in sorted(holder.all_attributes.items())
            if name != "sym_name" and not name.startswith("transform.")
        ]

    def _canonical_text(self, op: Operation) -> str:
        if op not in self._canonical:
            around = "".join(f"// in a module with {DictAttr((entry,))}\n" for entry in self.enclosing_attributes(op))
            self._canonical[op] = around + canonical_text(op)
        return self._canonical[op]

    def references(self, op: Operation) -> list[SymbolRef]:
        """Each mention of a symbol in a symbol's definition or on the modules around it, in any attribute or type.

        A string that spells another symbol's name counts, as opaque code may look it up.
        """
        found = []
        for string, mention in _REFERENCE.findall(self._canonical_text(op)):
            reference = SymbolRef(tuple(map(symbol_name, _SYMBOL.findall(mention or f"@{string}"))))
            if mention or any(symbol is not op for _, symbol in self.candidates(reference, op)):
                found.append(reference)
        return found

    def candidates(self, reference: SymbolRef, user: Operation) -> Iterator[tuple[int, Operation]]:
        """What a reference may mean, and how many modules out that is. Some ops look past the nearest module."""
        for distance, holder in enumerate(self.holders(user)):
            if found := self._descend(holder, reference.path)[0]:
                yield distance, found

    def _initializers_of(self, symbol: Operation) -> list[Operation]:
        """The nameless functions beside a global. They run when the module is loaded, and may write it."""
        if symbol.symbol is None or symbol in self._functions_by_op or symbol not in self._parents:
            return []
        return self._initializers.get(self._parents[symbol], [])

    def fingerprint(self, function: Function) -> str:
        """The canonical text of a function and of all that it refers to. Different functions never share one."""
        return self.fingerprint_of([function.op])

    def fingerprint_of(self, symbols: Sequence[Operation]) -> str:
        """The canonical text of some symbols, of all that they refer to, and of their modules' attributes."""
        reached, numbers, parts = list(symbols), {op: at for at, op in enumerate(symbols)}, []
        for op in reached:
            parts.append(self._canonical_text(op))
            for initializer in self._initializers_of(op):
                if initializer not in numbers:
                    numbers[initializer] = len(reached)
                    reached.append(initializer)
            for reference in dict.fromkeys(self.references(op)):
                for distance, target in self.candidates(reference, op):
                    if target not in numbers:
                        numbers[target] = len(reached)
                        reached.append(target)
                    parts.append(f"// {reference}, {distance} modules out, is symbol {numbers[target]}\n")
        return "".join(parts)
