"""Builders for the MLIR text of a test harness.

One function can serve many rows (inputs, or calls): what differs between them is read from a table.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from verifier.ir import (
    I1,
    INDEX,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    OpaqueType,
    StridedLayout,
    StructType,
    Type,
    VectorType,
)
from verifier.ir.attributes import quoted
from verifier.reproducer.lowering import has_lowering


class NotRunnable(Exception):
    """Stock MLIR cannot execute this. The message completes "It cannot be executed: ..."."""


Bits = int | tuple[int, ...]  # of a scalar, or of each part of a struct or vector; 0 is all zeros of any type


def any_view(rank: int, element: Type) -> MemRefType:
    """The type that every memref of this rank can be cast to."""
    return MemRefType((None,) * rank, element, StridedLayout((None,) * rank, None))


def flat(element: Type) -> MemRefType:
    return MemRefType((None,), element)


def width_of(type: Type) -> int:
    if not isinstance(type, IntegerType | FloatType | IndexType):
        raise NotRunnable(f"a value of type {type} cannot be made or printed")
    return 64 if isinstance(type, IndexType) else type.width


def literal(bits: int, type: Type) -> str:
    """The text of a constant. `bits` is an integer's signed value, or a float's pattern."""
    if isinstance(type, FloatType):
        return FloatAttr(bits % (1 << type.width), type).spelling
    if type == I1:
        return "true" if bits else "false"
    return str(bits % (1 << width_of(type)) if getattr(type, "signedness", "") == "u" else bits)


class Assembly:
    """The text of a module under construction, with unique names for its symbols."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.model: Callable[[Type], Type] = lambda type: type  # of a dialect's type
        self._support: list[str] = []
        self._shared: dict[object, str] = {}
        self._taken = {"main", "printf", "fflush", "exit", "_exit", "fork", "waitpid", "setitimer"}

    def fields(self, type: Type) -> Sequence[Type]:
        """Those of a struct, or the lanes of a vector. A scalar has none."""
        if isinstance(type, VectorType) and not type.scalable:
            return [type.element] * math.prod(type.shape)
        is_lowered = isinstance(type, OpaqueType) and has_lowering(f"{type.name.lstrip('!')}.")
        return model.fields if is_lowered and isinstance(model := self.model(type), StructType) else ()

    def scalars(self, type: Type) -> list[Type]:
        """The type of each part of an element."""
        if not (fields := self.fields(type)):
            width_of(type)
            return [type]
        return [part for field in fields for part in self.scalars(field)]

    def fresh(self, hint: str) -> str:
        return "@" + _unique(hint, self._taken)

    def shared(self, key: object, hint: str, define: Callable[[str], str]) -> str:
        """The symbol of something that is defined at its first use."""
        if key not in self._shared:
            name = self._shared[key] = self.fresh(hint)
            self._support.append(define(name))
        return self._shared[key]

    def declare(self, declaration: str) -> None:
        if declaration not in self._shared:
            self._shared[declaration] = ""
            self._support.append(declaration)

    def variable(self, hint: str, type: Type, initial: str = "uninitialized") -> str:
        name = self.fresh(hint)
        self._support.append(f'memref.global "private" {name} : memref<{type}> = {initial}')
        return name

    def text(self) -> str:
        support = sorted(self._support, key=lambda part: part.partition(".")[0], reverse=True)
        return "\n\n".join([*map(str.rstrip, self.parts), "// Data, and printing.\n" + "\n".join(support)]) + "\n"


class Body:
    """The text of one function under construction. Each method appends ops, and returns the names of their results."""

    def __init__(self, assembly: Assembly, parameters: Sequence[tuple[str, object]] = ()) -> None:
        self.assembly = assembly
        self.row = ""  # the index value that selects from tables
        self._taken: set[str] = set()
        self.parameters = [self._name(hint) for hint, _ in parameters]
        self._signature = ", ".join(
            f"{name}: {type}" for name, (_, type) in zip(self.parameters, parameters, strict=True)
        )
        self._indices: dict[int, str] = {}
        self._lines: list[str] = []
        self._depth = 1

    def _name(self, hint: str) -> str:
        return "%" + _unique(hint, self._taken)

    def do(self, text: str) -> None:
        self._lines.append("  " * self._depth + text)

    def let(self, text: str, hint: str = "v") -> str:
        return self.let_all(text, [hint])[0]

    def let_all(self, text: str, hints: Sequence[str]) -> list[str]:
        names = [self._name(hint) for hint in hints]
        self.do(f"{', '.join(names)} = {text}" if names else text)
        return names

    def function(self, name: str, results: Sequence[tuple[str, Type]] = ()) -> str:
        types = ", ".join(str(type) for _, type in results)
        head = f"func.func {'' if name == '@main' else 'private '}{name}({self._signature})"
        lines = [
            f"{head} -> ({types}) {{" if results else f"{head} {{",
            *(f"  {constant} = arith.constant {value} : index" for value, constant in sorted(self._indices.items())),
            *self._lines,
            f"  return {', '.join(value for value, _ in results)} : {types}" if results else "  return",
        ]
        return "\n".join(lines) + "\n}"

    def index(self, value: int) -> str:
        if value not in self._indices:
            self._indices[value] = self._name(f"c{value}")
        return self._indices[value]

    def constant(self, bits: int, type: Type, hint: str = "v") -> str:
        if self.assembly.fields(type):
            return self.lookup([bits], type, "", hint)
        if type == INDEX and hint == "v":
            return self.index(bits)
        if isinstance(type, IntegerType) and type.signedness:
            signless = IntegerType(type.width)
            value = self.constant(bits, signless)
            return self.let(f"builtin.unrealized_conversion_cast {value} : {signless} to {type}", hint)
        return self.let(f"arith.constant {literal(bits, type)}{'' if type == I1 else f' : {type}'}", hint)

    def lookup(self, table: Sequence[Bits], type: Type, at: str, hint: str = "v") -> str:
        parts = self.assembly.scalars(type)
        columns = [[row if isinstance(row, int) else row[k] for row in table] for k in range(len(parts))]
        return self._packed(iter([self._lookup(*each, at, hint) for each in zip(columns, parts, strict=True)]), type)

    def _packed(self, parts: Iterator[str], type: Type) -> str:
        """A struct is made as the LLVM struct that its type is lowered to."""
        if not (fields := self.assembly.fields(type)):
            return next(parts)
        values = [self._packed(parts, field) for field in fields]
        if isinstance(type, VectorType):
            return self.let(f"vector.from_elements {', '.join(values)} : {type}")
        whole = self.let(f"llvm.mlir.poison : {_struct(fields)}")
        for at, value in enumerate(values):
            whole = self.let(f"llvm.insertvalue {value}, {whole}[{at}] : {_struct(fields)}")
        return self.let(f"builtin.unrealized_conversion_cast {whole} : {_struct(fields)} to {type}")

    def unpacked(self, value: str, type: Type) -> list[str]:
        """Each part of an element."""
        if not (fields := self.assembly.fields(type)):
            return [value]
        if isinstance(type, VectorType):
            lanes = map(list, itertools.product(*map(range, type.shape)))
            return [self.let(f"vector.extract {value}{lane} : {type.element} from {type}") for lane in lanes]
        whole = self.let(f"builtin.unrealized_conversion_cast {value} : {type} to {_struct(fields)}")
        values = [self.let(f"llvm.extractvalue {whole}[{at}] : {_struct(fields)}") for at in range(len(fields))]
        return [part for each in zip(values, fields, strict=True) for part in self.unpacked(*each)]

    def _lookup(self, table: Sequence[int], type: Type, at: str, hint: str) -> str:
        if len(set(table)) <= 1:
            return self.constant(table[0] if table else 0, type, hint)
        shaped = f"memref<{len(table)}x{type}>"
        elements = ", ".join(literal(bits, type) for bits in table)
        name = self.assembly.shared(
            (shaped, elements),
            "table" if hint == "v" else f"values_of_{hint}",
            lambda name: f'memref.global "private" constant {name} : {shaped} = dense<[{elements}]>',
        )
        values = self.let(f"memref.get_global {name} : {shaped}", "table")
        return self.let(f"memref.load {values}[{at}] : {shaped}", hint)

    def pick(self, rows: Sequence[Bits], type: Type = INDEX, hint: str = "v") -> str:
        """The entry of `rows` for the current row, which is chosen at run time."""
        return self.lookup(rows, type, self.row, hint)

    def load(self, variable: str, type: Type, hint: str = "v") -> str:
        return self.let(f"memref.load {self._address(variable, type)}[] : memref<{type}>", hint)

    def store(self, variable: str, type: Type, value: str) -> None:
        self.do(f"memref.store {value}, {self._address(variable, type)}[] : memref<{type}>")

    def _address(self, variable: str, type: Type) -> str:
        return self.let(f"memref.get_global {variable} : memref<{type}>", "variable")

    def string(self, text: str) -> str:
        name = self.assembly.shared(
            ("string", text), "text", lambda name: f"llvm.mlir.global private constant {name}({quoted(text + chr(0))})"
        )
        return self.let(f"llvm.mlir.addressof {name} : !llvm.ptr", "text")

    def cast(self, value: str, source: Type, target: Type, hint: str = "v") -> str:
        return value if source == target else self.let(f"memref.cast {value} : {source} to {target}", hint)

    @contextmanager
    def nested(self, head: str) -> Iterator[None]:
        self.do(head + " {")
        self._depth += 1
        yield
        self._depth -= 1
        self.do("}")

    @contextmanager
    def loop(self, count: str, hint: str = "i") -> Iterator[str]:
        at = self._name(hint)
        with self.nested(f"scf.for {at} = {self.index(0)} to {count} step {self.index(1)}"):
            yield at

    def fold(self, count: str, initial: str, type: Type, step: Callable[[str, str], str]) -> str:
        """A loop that carries one value."""
        at, carried, result = self._name("i"), self._name("so_far"), self._name("v")
        bounds = f"{self.index(0)} to {count} step {self.index(1)}"
        with self.nested(f"{result} = scf.for {at} = {bounds} iter_args({carried} = {initial}) -> ({type})"):
            self.do(f"scf.yield {step(at, carried)} : {type}")
        return result


def _struct(fields: Sequence[Type]) -> str:
    return f"!llvm.struct<({', '.join(map(str, fields))})>"


def _unique(hint: str, taken: set[str]) -> str:
    stem = re.sub(r"[^\w.]", "_", hint.lstrip("%@"), flags=re.ASCII)[:60]
    name = stem = stem if stem[:1].isalpha() else f"v{stem}"
    suffix = len(taken)
    while name in taken:
        name, suffix = f"{stem}_{suffix}", suffix + 1
    taken.add(name)
    return name
