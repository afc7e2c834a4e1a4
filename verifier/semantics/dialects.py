"""`@op`, and the plug-ins that use it: the bundled `encodings/`, a dialect at a time, and the user's files."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from verifier.errors import Location, Unsupported
from verifier.ir import Module, OpaqueType, Operation, OpSpec, Type, parse
from verifier.semantics.control_flow import Jumps
from verifier.semantics.views import Value

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

Meaning = TypeVar("Meaning", bound=Callable[..., object])
TypeModel = Callable[[OpaqueType], Type]
BUNDLED = "mlir_verify_encodings"  # the package that the bundled folder is loaded as


@dataclass(frozen=True, eq=False)
class Encoding:
    """One op's syntax, type rule and meaning."""

    spec: OpSpec
    meaning: Callable[..., Any]
    speculatable: bool
    unranked: bool

    def run(self, run: Execution, op: Operation) -> list[Value] | Jumps:
        spec = self.spec
        if not spec.attribute_names.issuperset(op.attributes):
            name = min(op.attributes.keys() - spec.attribute_names)
            raise Unsupported(
                f"the attribute {name} of {op.name} has no encoding", op.location, f"{op.name} {{{name}}}"
            )
        operands = spec.grouped(op, list(map(run.value, op.operands)))
        results = self.meaning(run, op, *operands)
        if isinstance(results, Jumps):
            return results
        return [] if results is None else list(results) if isinstance(results, (list, tuple)) else [results]


# By the top-level module that defined them, so that one user's plug-in never serves another check.
_encodings: dict[str, dict[str, Encoding]] = {}
_type_models: dict[str, dict[str, TypeModel]] = {}
_loading: list[str] = []


def _owner(function: Callable[..., object]) -> str:
    return _loading[-1] if _loading else function.__module__.partition(".")[0]


def op(name: str, *, speculatable: bool = False, unranked: bool = False, **spec: Any) -> Callable[[Meaning], Meaning]:
    """Give an op its syntax, type rule and meaning. The keywords are those of `OpSpec`.

    The meaning takes the Execution, the Operation, and one argument for each operand group: a value, a list for `*`,
    a value or None for `?`. It returns a value, a list of them, or nothing; a terminator returns what it yields, or
    `Jumps`. `speculatable` marks an op that can be undefined although MLIR lets passes hoist it, and `unranked` one
    that may be given an `Unranked`, or give an unranked result.
    """

    def register(meaning: Meaning) -> Meaning:
        _encodings.setdefault(_owner(meaning), {})[name] = Encoding(
            OpSpec(name, **spec), meaning, speculatable, unranked
        )
        return meaning

    return register


def type_model(name: str) -> Callable[[TypeModel], TypeModel]:
    """Give a type such as "!gpu.mma_matrix" its semantics, as those of a builtin type or a `StructType`.

    Its arbitrary and poison values, refinement and JSON all follow from the model. Without one, values are tokens.
    """

    def register(model: TypeModel) -> TypeModel:
        _type_models.setdefault(_owner(model), {})[name] = model
        return model

    return register


def bundled_folder(name: str) -> Path:
    """`encodings` or `rewrites`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / f"_{name}" if (package / f"_{name}").is_dir() else package.parent / name


@cache
def _bundled_dialects() -> frozenset[str]:
    package = sys.modules[BUNDLED] = ModuleType(BUNDLED)
    package.__path__ = [str(bundled_folder("encodings"))]
    return frozenset(
        path.stem for path in bundled_folder("encodings").iterdir() if not path.name.startswith(("_", "."))
    )


class PlugIn(NamedTuple):
    """A user's file of encodings, as it was when it was read."""

    file: str
    code: bytes | None  # None if it cannot be read

    @staticmethod
    def read(file: str) -> PlugIn:
        try:
            return PlugIn(file, Path(file).read_bytes())
        except OSError:
            return PlugIn(file, None)


class Dialects:
    """The bundled encodings, and above them those of the user's files."""

    def __init__(self, plug_ins: tuple[PlugIn, ...]) -> None:
        self.plug_ins = plug_ins
        self.problems: list[Unsupported] = []  # a plug-in that fails costs only the functions that need it
        self._owners = [BUNDLED]
        self._found: dict[str, Encoding | None] = {}
        for plug_in in plug_ins:
            self._load_plug_in(plug_in)

    @staticmethod
    def load(files: tuple[str, ...] = ()) -> Dialects:
        """The same object for as long as the files hold the same code."""
        return _dialects_with(tuple(map(PlugIn.read, files)))

    def _load_plug_in(self, plug_in: PlugIn) -> None:
        name, file = f"mlir_verify_plugin_{len(_encodings)}", plug_in.file
        _encodings[name] = {}
        _loading.append(name)
        try:
            if plug_in.code is None:
                raise ImportError("the file cannot be read")
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = os.path.abspath(file)
            # Not through `import`, whose bytecode cache misses an edit within the same second.
            exec(compile(plug_in.code, module.__file__, "exec", dont_inherit=True), vars(module))
            self._owners.insert(0, name)
        except (Exception, SystemExit) as error:
            message = f"the plug-in failed to load: {type(error).__name__}: {error}"
            self.problems.append(Unsupported(message, _place_of(error, file) or Location(file), file))
        finally:
            _loading.pop()

    def _load_dialect(self, dialect: str) -> None:
        if dialect in _bundled_dialects() and f"{BUNDLED}.{dialect}" not in sys.modules:
            _loading.append(BUNDLED)
            try:
                importlib.import_module(f"{BUNDLED}.{dialect}")
            finally:
                _loading.pop()

    def encoding(self, name: str) -> Encoding | None:
        if name not in self._found:
            self._load_dialect(name.partition(".")[0])
            tables = (_encodings.get(owner, {}) for owner in self._owners)
            self._found[name] = next((table[name] for table in tables if name in table), None)
        return self._found[name]

    def spec(self, name: str) -> OpSpec | None:
        encoding = self.encoding(name)
        return encoding.spec if encoding else None

    def type_model(self, type: OpaqueType) -> Type:
        self._load_dialect(type.name.lstrip("!").partition(".")[0])
        tables = (_type_models.get(owner, {}) for owner in self._owners)
        return next((table[type.name](type) for table in tables if type.name in table), type)

    def __iter__(self) -> Iterator[Encoding]:
        """Every encoding, by name."""
        for dialect in _bundled_dialects():
            self._load_dialect(dialect)
        names = sorted({name for owner in self._owners for name in _encodings.get(owner, {})})
        return filter(None, map(self.encoding, names))

    def parse(self, text: str, file: str, **settings: Any) -> Module:
        return parse(text, file, self.spec, **settings)

    def failure(self, op: Operation, error: Exception) -> Unsupported:
        """An encoding that raises costs the functions that use it."""
        encoding = self.encoding(op.name)
        file = getattr(getattr(encoding and encoding.meaning, "__code__", None), "co_filename", "")
        place = _place_of(error, file)
        where = f" ({Path(place.file).name}, line {place.line})" if place else ""
        return Unsupported(
            f"the encoding of {op.name}{where} failed: {type(error).__name__}: {error}", op.location, op.name
        )


@cache
def _dialects_with(plug_ins: tuple[PlugIn, ...]) -> Dialects:
    return Dialects(plug_ins)


def _place_of(error: BaseException, file: str) -> Location | None:
    if isinstance(error, SyntaxError):
        return Location(file, error.lineno or 1, error.offset or 1)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).resolve() == Path(file).resolve()
    ]
    return Location(file, frames[-1].lineno or 1) if frames else None
