"""Calling conventions: how the target is given the source's inputs, and how its outputs are read back.

Under one, both runs have the source's signature, so refinement and replay compare them like any others. A convention
is trusted, and is listed beside every verdict that rests on it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    DictAttr,
    Function,
    FunctionType,
    IntegerAttr,
    MemRefType,
    StringAttr,
    TensorType,
    Type,
)
from verifier.semantics.records import CLOCK, term_in
from verifier.semantics.representations import Copied, InBuffer, Representation, Supplier
from verifier.semantics.values import Struct, Tensor
from verifier.semantics.views import MemRef, Origin, Value
from verifier.terms import FALSE, TRUE, Term, all_of, any_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

# A step is proved even for poison in them. The steps after it take them as arguments, which hold none.
OUT_PARAMETERS = (
    "results are written to out-parameters, which overlap nothing, start with any values but poison, and are compared "
    "by their contents"
)
OWNERSHIP = (
    "by ownership, callees neither keep nor free a buffer and return fresh ones, and results are compared by contents"
)
PRINTS = "vector.print calls printI64, printNewline and their like in MLIR's runtime library"
POSITIVE_STRIDES = "no stride of a memref argument is negative, as addresses are computed without a sign"


@dataclass(frozen=True)
class Signature:
    """How one function of the target passes the arguments and results of the source's."""

    source: Function
    inputs: tuple[Representation, ...]
    results: tuple[Representation, ...]
    outs: tuple[int, ...] = ()  # the results that are trailing arguments instead. Each is an `InBuffer`
    packed: Type | None = None  # the struct in which the target returns several results

    def parts(self) -> list[Representation]:
        """Those that change something. An out-parameter is in a buffer even where the source has no tensor."""
        found = [part for each in (*self.inputs, *self.results) for part in each.chain() if part.name]
        has_tensors = any(isinstance(x, TensorType) for x in (*self.source.type.inputs, *self.source.type.results))
        return [part for part in found if has_tensors or not isinstance(part, InBuffer)]

    def enter(self, run: Execution, function: Function, names: Sequence[str], arguments: Sequence[Value]) -> list[Any]:
        """Call the target's function on the source's arguments."""
        given, copies = [], []
        for at, (how, name, value) in enumerate(zip(self.inputs, names, arguments, strict=True)):
            flag = attributes_at(self.source, at).get("bufferization.writable")
            given += how.lower(
                run, value, Supplier(name, writable=not isinstance(flag, IntegerAttr) or flag.value != 0)
            )
            if isinstance(how, Copied) and isinstance(value, MemRef):
                copies.append((how, value, given[-1]))
        outs = {}
        for at, how in self._outs():
            supplier = Supplier(f"result {at}")
            assert isinstance(how.source, TensorType)
            outs[at] = how.buffer(
                run, Tensor.splat(run.shape(how.source), run.uninitialised(how.source.element)), supplier
            )
            given += how.inner.lower(run, outs[at], supplier)
        returned: Any = run.call(function, given)
        for how, original, copy in copies:
            how.write_back(run, original, copy)
        left = iter(returned[0].fields if self.packed else returned)
        groups = [[] if at in outs else _take(left, how) for at, how in enumerate(self.results)]
        self.keep_aliases(run, [copy for *_, copy in copies], [next(iter(group), None) for group in groups])
        return [
            run.memory.read(outs[at]) if at in outs else _returned(run, how, groups[at])
            for at, how in enumerate(self.results)
        ]

    def keep_aliases(self, run: Execution, copied: Sequence[Any], results: Sequence[Any]) -> None:
        """A `Copied` result is compared by its contents. It must also be the buffer that the source's is.

        `copied` are one side's `Copied` arguments, and `results` has a value for each of the source's.
        """
        others = {f"copied argument {at}": view for at, view in enumerate(copied)}
        for at, view in ((at, results[at]) for at, how in enumerate(self.results) if isinstance(how, Copied)):
            is_global = any_of(place.when for place in view.places if place.buffer.origin is Origin.GLOBAL)
            _only_as_the_source(run, is_global, f"result {at} is a global")
            for name, other in others.items():
                _only_as_the_source(run, is_same := _share_a_buffer(view, other), f"result {at} is {name}")
                _only_as_the_source(run, ~is_same, f"result {at} is not {name}", usual=1)
            others[f"result {at}"] = view

    def call_from_target(self, run: Execution, values: Sequence[Value]) -> list[Value]:
        """Call the declared function on the target's operands, as the source would on its own."""
        left, time = iter(values), term_in(run.state, CLOCK)
        groups = [_take(left, how) for how in self.inputs]
        outs = {at: how.inner.lift(run, _take(left, how)) for at, how in self._outs()}
        self._require_apart(run, groups, list(outs.values()))
        results = self._call(run, [how.lift(run, group) for how, group in zip(self.inputs, groups, strict=True)])
        for at, (how, group) in enumerate(zip(self.inputs, groups, strict=True)):
            if isinstance(how, InBuffer) and self._access(at) in ("write", "read-write"):
                view = how.inner.lift(run, group)
                run.memory.write(view, run.memory.peek(view).poison_if(TRUE))
        returned = []
        for at, (how, value) in enumerate(zip(self.results, results, strict=True)):
            if at in outs:
                run.memory.write(outs[at], value)
            else:
                returned += how.lower(run, value, Supplier(f"@{self.source.name}#{at}", (time,), Origin.HEAP))
        return [run.zero(self.packed).rebuilt(iter(Struct(returned).parts))] if self.packed else returned

    def _require_apart(self, run: Execution, groups: Sequence[list[Any]], outs: Sequence[MemRef]) -> None:
        """The callee takes each buffer that it may write for one of its own, so nothing else may lead there."""
        views, private = [(view, True) for view in outs], list(outs)
        for at, (how, group) in enumerate(zip(self.inputs, groups, strict=True)):
            if isinstance(how, InBuffer) and self._access(at) != "none":
                views.append((how.inner.lift(run, group), self._access(at) != "read"))
                private.append(views[-1][0])
            elif isinstance(how.source, MemRefType) and not isinstance(how, Copied):
                views.append((how.lift(run, group), False))
        for place in (place for view in private for place in view.places if place.buffer.writable):
            has_escaped = place.when & (term_in(run.state, ("identity", place.buffer)) != 0)
            run.assume(~has_escaped, "a callee has no other way to the buffer of a tensor or of a result")
        for (a, writes_a), (b, writes_b) in combinations(views, 2):
            if writes_a or writes_b:
                run.assume(~run.memory.share_an_element(a, b), "a buffer that a callee may write overlaps no operand")

    def call_from_source(self, run: Execution, values: Sequence[Value]) -> list[Value]:
        time, results = term_in(run.state, CLOCK), self._call(run, values)
        for at in self.outs:
            if isinstance(type := self.source.type.results[at], MemRefType):
                supplier = Supplier(f"@{self.source.name}#{at}", (time,), Origin.HEAP)
                results[at] = run.outside.holding(results[at], type, supplier)
        return results

    def _call(self, run: Execution, operands: Sequence[Any]) -> list[Any]:
        seen = [
            value.poison_if(TRUE) if isinstance(how, InBuffer) and self._access(at) in ("write", "none") else value
            for at, (how, value) in enumerate(zip(self.inputs, operands, strict=True))
        ]
        type = replace(self.source.type, results=tuple(how.source for how in self.results))
        return call_as(run, self.source.name, type, seen)

    def _access(self, position: int) -> str:
        """What a declaration does with the buffer of a tensor."""
        access = attributes_at(self.source, position).get("bufferization.access")
        return access.value if isinstance(access, StringAttr) else "read-write"

    def _outs(self) -> Iterator[tuple[int, InBuffer]]:
        return ((at, how) for at, how in enumerate(self.results) if at in self.outs and isinstance(how, InBuffer))


def call_as(run: Execution, name: str, type: FunctionType, operands: Sequence[Value]) -> list[Any]:
    """An opaque call whose types are not those of the running op."""
    count = len(run.events)
    results = run.outside.call(f"@{name}", operands, type.results)
    run.events[count:] = [replace(event, signature=type) for event in run.events[count:]]
    return results


def attributes_at(function: Function, position: int, among: str = "arg_attrs") -> dict[str, Attribute]:
    """Those of one argument, or among "res_attrs" of one result."""
    entries = function.op.array(among, DictAttr) if function.op.has(among) else []
    return dict(entries[position].entries) if position < len(entries) else {}


def _returned(run: Execution, how: Representation, values: Sequence[Any]) -> Any:
    """A tensor keeps its value, which one in a mutable global would not: the next call may write there."""
    for place in how.inner.lift(run, values).places if isinstance(how, InBuffer) else ():
        is_mutable_global = place.buffer.origin is Origin.GLOBAL and place.buffer.writable
        run.assume(~(place.when & is_mutable_global), "no tensor is returned in a mutable global")
    return how.lift(run, values)


def _take(values: Iterator[Any], how: Representation) -> list[Any]:
    return list(islice(values, len(how.targets)))


@dataclass(frozen=True)
class Convention:
    """All the calling conventions of one pair. The default changes nothing."""

    entry: Signature | None = None
    callees: Mapping[str, Signature] = field(default_factory=dict)  # the declarations whose signature changed
    ownership: bool = False
    returns_owned: bool = False  # the target returns no argument or global, even where the source does
    lowers_memrefs: bool = False  # to pointers
    lowers_prints: bool = False  # to calls of MLIR's runtime library
    doubt: str = ""  # why it is a guess, under which a difference refutes nothing

    @property
    def threads(self) -> int:
        """How many run the function together."""
        return 1

    @property
    def signatures(self) -> list[Signature]:
        return [*filter(None, [self.entry]), *self.callees.values()]

    @property
    def listed(self) -> list[str]:
        texts = [part.text for each in self.signatures for part in each.parts()]
        texts += [OUT_PARAMETERS] * any(each.outs for each in self.signatures) + [OWNERSHIP] * self.ownership
        texts += [PRINTS] * self.lowers_prints
        return [f"calling convention: {text}" for text in dict.fromkeys(texts)]

    def copied(self, names: Sequence[str]) -> frozenset[str]:
        """Of the source's arguments, those that the target has a copy of."""
        inputs = self.entry.inputs if self.entry else ()
        return frozenset(name for name, how in zip(names, inputs, strict=False) if isinstance(how, Copied))

    def require_unseen_copies(self, run: Execution) -> None:
        has_copies = any(isinstance(part, Copied) for each in self.signatures for part in each.parts())
        for event in (event for event in run.events if event.state and has_copies):
            message = f"{event.op.name} could see a memref whose elements changed their type"
            raise Unsupported(message, event.op.location, "changed signature")

    def observed_type(self, function: Function) -> FunctionType:
        """The source's type, with a tensor for each memref that is compared by its contents."""
        type, outs = function.type, set[int]()
        if self.entry:
            copied = (at for at, how in enumerate(self.entry.results) if isinstance(how, Copied))
            type, outs = self.entry.source.type, {*self.entry.outs, *copied}
        results = [
            TensorType(x.shape, x.element) if isinstance(x, MemRefType) and (self.ownership or at in outs) else x
            for at, x in enumerate(type.results)
        ]
        return FunctionType(type.inputs, tuple(results))

    def run(self, run: Execution, function: Function, names: Sequence[str], arguments: Sequence[Value]) -> list[Value]:
        """Call one side's function on the source's arguments. The results are those of `observed_type`."""
        for text in self.listed:
            run.note(text)
        if self.doubt:
            run.approximate_if(TRUE, self.doubt)
        for view in (each for each in arguments if isinstance(each, MemRef) and self.lowers_memrefs):
            run.restrict(all_of(stride >= 0 for stride in view.strides if not stride.is_constant), POSITIVE_STRIDES)
        inputs = self.entry.inputs if self.entry else ()
        copied: list[Any] = [x for how, x in zip(inputs, arguments, strict=False) if isinstance(how, Copied)]
        for buffer in (place.buffer for view in copied for place in view.places if place.buffer.flat):
            run.restrict(buffer.shape[0] == buffer.elements, "a memref whose elements change type is all of its buffer")
        is_adapted = self.entry is not None and run.side == "target"
        results = (
            self.entry.enter(run, function, names, arguments)
            if self.entry and is_adapted
            else run.call(function, arguments)
        )
        if self.entry and not is_adapted:
            self.entry.keep_aliases(run, copied, results)
        views = {
            at: value
            for at, (value, type) in enumerate(zip(results, self.observed_type(function).results, strict=True))
            if isinstance(value, MemRef) and isinstance(type, TensorType)
        }
        if self.ownership:
            self._hand_over(run, views)
        return [_contents(run, views[at]) if at in views else value for at, value in enumerate(results)]

    def _hand_over(self, run: Execution, views: Mapping[int, MemRef]) -> None:
        """What comparing contents would miss: the caller will write each result, and free it."""
        for at, view in views.items():
            _only_as_the_source(run, view.poison | ~run.memory.sharing.is_live(view), f"result {at} is no live buffer")
            for buffer in dict.fromkeys(p.buffer for p in view.places if p.buffer.origin in _NOT_OWNED):
                is_it = ~view.poison & any_of(p.when for p in view.places if p.buffer is buffer)
                if self.returns_owned and run.side == "target":
                    run.undefined_if(is_it, f"result {at} is {buffer.name}, which the caller cannot own")
                else:
                    _only_as_the_source(run, is_it, f"result {at} is {buffer.name}")
        for (i, a), (j, b) in combinations(views.items(), 2):
            _only_as_the_source(run, _share_a_buffer(a, b), f"results {i} and {j} are one buffer")

    def print(self, run: Execution, what: str, *operands: tuple[Type, Value]) -> None:
        """Call one function of the runtime library, where prints are lowered."""
        call_as(run, f"print{what}", FunctionType(tuple(type for type, _ in operands), ()), [x for _, x in operands])

    def call(self, run: Execution, declaration: Function, operands: Sequence[Value]) -> list[Value]:
        """Call a function that has no body."""
        if (signature := self.callees.get(declaration.name)) is None:
            return run.outside.call(f"@{declaration.name}", operands, declaration.type.results)
        return (signature.call_from_source if run.side == "source" else signature.call_from_target)(run, operands)


_NOT_OWNED = (Origin.ARGUMENT, Origin.GLOBAL, Origin.FOREIGN, Origin.LENT)


def _share_a_buffer(a: MemRef, b: MemRef) -> Term:
    return any_of(p.when & q.when for p in a.places for q in b.places if p.buffer is q.buffer)


def _only_as_the_source(run: Execution, condition: Term, what: str, usual: int = 0) -> None:
    """The target may meet the condition only where the source does. An unknown says whether it does."""
    if condition is not FALSE:
        unless_allowed = condition & (run.env.unknown(f"in the source, {what}", low=0, high=1, usual=usual)() == 0)
        if run.side == "source":
            run.restrict(~unless_allowed)
        else:
            run.undefined_if(unless_allowed, f"{what}, unlike the source's")


def _contents(run: Execution, view: MemRef) -> Tensor:
    return run.memory.peek(view).poison_if(view.poison | ~run.memory.sharing.is_live(view))
