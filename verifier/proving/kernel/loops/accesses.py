"""A run as a list of stores and reads, each with its place in the nest, as in the polyhedral model.

Memory is logged, and never changed. What a read sees is an uninterpreted function of its iteration and its cell.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.ir import Type
from verifier.results import Unknown
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, terms_of, with_terms
from verifier.semantics.execution import GiveUp
from verifier.semantics.memory import Lane, Memory
from verifier.semantics.records import Access, Scope
from verifier.semantics.views import Buffer, Mapping, Origin, Place
from verifier.terms import BOOL, Symbol, Term, all_of, local_like, substitute_all, within

Name = tuple[object, ...]  # of a buffer: the same on both sides only if its layout and first contents are


@dataclass(frozen=True, eq=False)
class Version:
    """What a buffer holds at one point of the program, as functions of the indices around it and of a cell."""

    symbols: tuple[Symbol, ...]  # for the bits and the poison of each part of an element
    zero: Scalar

    @staticmethod
    def of(run: Execution, buffer: Buffer, where: str) -> Version:
        env, symbols = run.env, list[Symbol]()

        def part(type: Type, at: int | None) -> Scalar:
            name = str(Unknown(f"{buffer.name}@{where}", position=at))
            symbols.append(Symbol(name, env.sort(type), *env.range(type), local=True))
            symbols.append(Symbol(f"poison.{name}", BOOL, local=True))
            return run.zero(type)

        zero = env.build(buffer.element, part)
        return Version(tuple(symbols), zero)

    def at(self, arguments: Sequence[Term]) -> Scalar:
        return with_terms(self.zero, [symbol(*arguments) for symbol in self.symbols])


@dataclass(frozen=True, eq=False)
class Statement(Access):
    """An access in the text: a store has a value, and a load has a version.

    A bulk read is a version with no cell, and another statement for its lanes. `cell` is in the buffer's own
    coordinates, also where memory is flat.
    """

    array: Name = ()
    order: int = 0  # in the text
    value: Scalar | None = None
    version: Version | None = None
    touches: bool = True
    line: int = 0

    @property
    def indices(self) -> Index:
        return tuple([index() for index, _ in self.scope])

    def at(self, indices: Index) -> Instance:
        return Instance(self, indices, Instance(self, indices, ()).terms(self.cell))

    def elsewhere(self) -> Instance:
        """In an iteration that has nothing to do with any other."""
        return self.at(tuple([local_like(index)() for index, _ in self.scope]))


@dataclass(frozen=True, eq=False)
class Instance:
    """A statement in one iteration of the loops around it."""

    statement: Statement
    indices: Index
    cell: Index

    def terms(self, terms: Sequence[Term]) -> Index:
        given = zip(self.statement.scope, self.indices, strict=True)
        moved = {index: at for (index, _), at in given if at is not index()}
        return tuple(substitute_all(terms, moved))

    def substituted(self, replacements: dict[Symbol, Term]) -> Instance:
        terms = substitute_all([*self.indices, *self.cell], replacements)
        return Instance(self.statement, tuple(terms[: len(self.indices)]), tuple(terms[len(self.indices) :]))

    def inside(self, depth: int) -> Term:
        """Whether the first `depth` indices are in range."""
        return all_of(map(within, self.indices, self.terms([count for _, count in self.statement.scope[:depth]])))

    @property
    def value(self) -> Scalar:
        assert self.statement.value is not None
        return with_terms(self.statement.value, self.terms(terms_of(self.statement.value)))

    @property
    def seen(self) -> Scalar:
        assert self.statement.version is not None
        return self.statement.version.at([*self.indices, *self.cell])

    @property
    def happens(self) -> Term:
        return self.inside(len(self.indices)) & self.terms([self.statement.when])[0]


class AccessLog(Memory):
    """Memory that records accesses. `written` names what either side writes, and is None until that is known."""

    by_element = True

    def __init__(self, run: Execution, written: set[Name] | None) -> None:
        super().__init__(run)
        self._written, self._count = written, 0
        self._names: dict[Buffer, Name] = {}
        self.store_names: dict[object, Name] = {}

    def add(self, buffer: Buffer, shape: Index, strides: Index, offset: Term, identity: Term) -> MemRef:
        if not self._run.scope:
            layout = (buffer.element, buffer.writable, *[term.id for term in (*shape, *strides, offset)])
            is_fresh = buffer.origin not in (Origin.ARGUMENT, Origin.GLOBAL)
            alike = sum(name[1:] == layout and isinstance(name[0], int) for name in self._names.values())
            self._names[buffer] = (alike if is_fresh else buffer.name, *layout)
            self.store_names.setdefault(buffer.store, self._names[buffer])
        return super().add(buffer, shape, strides, offset, identity)

    def _changes(self, view: MemRef) -> bool:
        if len(view.places) != 1 or view.places[0].buffer not in self._names or view.places[0].raw:
            raise GiveUp("a memref is not a plain view of one buffer")
        if view.places[0].buffer.repeats:
            raise GiveUp("a layout gives several elements one address")
        return self._written is None or self.store_names[view.places[0].buffer.store] in self._written

    def _log(self, view: MemRef, index: Index | None, value: Scalar | None, version: Version | None) -> None:
        run, place = self._run, view.places[0]
        self._count += 1
        cell, when = () if index is None else place.locate(index), run.guard & place.when
        access = (place.buffer.store, cell, when, value is not None, False, run.scope)
        name, line = self._names[place.buffer], run.op.location.line
        run.accesses.append(Statement(*access, name, self._count, value, version, index is not None, line))

    def _touch(self, view: MemRef, index: Index, *, writes: bool, atomic: bool = False) -> None:
        if atomic:
            raise GiveUp("an access is atomic")
        super()._touch(view, index, writes=writes)
        if self._changes(view) and not writes:
            self._log(view, index, None, None)

    def load(self, view: MemRef, index: Sequence[Term], *, atomic: bool = False) -> Scalar:
        value, accesses = super().load(view, index, atomic=atomic), self._run.accesses
        if self._changes(view):
            touch, whole = accesses[-2:]
            assert isinstance(touch, Statement) and isinstance(whole, Statement)
            accesses[-2:] = [replace(touch, version=whole.version)]
        return value

    def peek(self, view: MemRef) -> Tensor:
        if not self._changes(view):
            return super().peek(view)
        place, around = view.places[0], [index() for index, _ in self._run.scope]
        version = Version.of(self._run, place.buffer, str(self._run.op.location.line))
        self._log(view, None, None, version)
        return Tensor(view.shape, lambda index: version.at([*around, *place.locate(index)]))

    def free(self, view: MemRef) -> None:
        if self._run.parallel:
            raise GiveUp("a parallel loop frees a buffer")
        super().free(view)

    def _put(self, view: MemRef, index: Index, value: Scalar) -> None:
        self._run.require_effects_allowed()
        if not self._changes(view) or not view.places[0].buffer.writable:
            raise GiveUp("a store was not foreseen, or is to a constant")
        self._log(view, index, value, None)
        self.sharing.written(view.places[0].buffer.store, view.places[0].buffer.meets)

    def _set(self, place: Place, contents: Tensor) -> None:
        raise GiveUp("a buffer is changed other than by stores")

    def scatter(self, view: MemRef, lanes: Index, lane: Lane, lane_of: Mapping | None = None) -> None:
        def store(at: Index, _: object) -> list[Scalar]:
            enabled, index, value = lane(at)
            with self._run.under(enabled):
                self.store(view, index, value)
            return []

        self._run.nest(lanes, [], store)


def encloses(outer: Scope, inner: Scope) -> bool:
    return len(outer) <= len(inner) and all(a is b for (a, _), (b, _) in zip(outer, inner, strict=False))


def statements_of(run: Execution) -> list[Statement]:
    return [access for access in run.accesses if isinstance(access, Statement)]


def stores_written(run: Execution) -> set[Name]:
    """Gives up where pairing stores cannot help."""
    assert isinstance(run.memory, AccessLog)
    if run.events:
        raise GiveUp("there are opaque calls")
    if not (stores := {run.memory.store_names[each.store] for each in statements_of(run) if each.writes}):
        raise GiveUp("nothing is stored")
    return stores
