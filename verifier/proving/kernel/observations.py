"""Observable behaviour, as pairs of the source's and the target's values. Proofs and replays both compare these."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.errors import Unsupported
from verifier.ir import Type
from verifier.semantics import MemRef, Scalar, Tensor, Value, delinearize, same_index
from verifier.semantics.records import Event, State, contents_in, term_in
from verifier.semantics.views import Buffer
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, implies, integer, ite, product_of


@dataclass(frozen=True, eq=False)
class Observation:
    """One observable value on both sides. Where `when` holds, the target's must refine the source's."""

    what: str  # such as "result 0", or "the shape of result 0"
    when: Term
    source: Scalar | Tensor
    target: Scalar | Tensor  # a tensor is compared within the source's shape
    position: int | None = None  # of the result or operand
    buffer: Buffer | None = None  # the source's, for memory
    type: Type | None = None  # of the scalars, where they are the program's own
    is_liveness: bool = False


def _equal(what: str, when: Term, source: Term, target: Term) -> Observation:
    return Observation(what, when, Scalar(source), Scalar(target))


def _shapes(what: str, when: Term, source: Sequence[Term], target: Sequence[Term]) -> Iterator[Observation]:
    for at, (a, b) in enumerate(zip(source, target, strict=True)):
        yield _equal(f"dimension {at} of {what}", when, a, b)


def _identity(state: State, view: MemRef) -> Term:
    identity = integer(0)
    for place in view.places:
        identity = ite(place.when, term_in(state, ("identity", place.buffer)), identity)
    return identity


def _of_value(what: str, source: Value, target: Value, states: tuple[State, State]) -> Iterator[Observation]:
    if isinstance(source, Scalar) and isinstance(target, Scalar):
        yield Observation(what, TRUE, source, target)
    elif isinstance(source, Tensor) and isinstance(target, Tensor) and source.rank != target.rank:  # both unranked
        yield _equal(f"the rank of {what}", TRUE, integer(source.rank), integer(target.rank))
    elif isinstance(source, Tensor) and isinstance(target, Tensor):
        yield from _shapes(what, TRUE, source.shape, target.shape)
        yield Observation(what, TRUE, source, target)
    else:
        assert isinstance(source, MemRef) and isinstance(target, MemRef)
        identities = (
            Scalar(_identity(states[0], source), source.poison),
            Scalar(_identity(states[1], target), target.poison),
        )
        yield Observation(f"the buffer of {what}", TRUE, *identities)
        if source.rank != target.rank:  # of unranked memrefs
            yield _equal(f"the rank of {what}", ~source.poison, integer(source.rank), integer(target.rank))
            return
        yield from _shapes(what, ~source.poison, source.shape, target.shape)
        filled = ~source.poison & all_of(dim > 0 for dim in source.shape)
        yield _equal(f"the offset of {what}", filled, source.offset, target.offset)
        for at, (dim, a, b) in enumerate(zip(source.shape, source.strides, target.strides, strict=True)):
            yield _equal(f"stride {at} of {what}", filled & (dim > 1), a, b)


def of_values(
    noun: str, source: Sequence[Value], target: Sequence[Value], types: Sequence[Type], states: tuple[State, State]
) -> Iterator[Observation]:
    for at, (a, b) in enumerate(zip(source, target, strict=True)):
        for seen in _of_value(f"{noun} {at}", a, b, states):
            yield replace(seen, position=at, type=types[at] if seen.source is a else None)


def _escaped(state: State) -> list[tuple[Buffer, Term]]:
    buffers = [(owner, term_in(state, (kind, owner))) for kind, owner in state if kind == "identity"]
    return [(buffer, identity) for buffer, identity in buffers if isinstance(buffer, Buffer) and identity.known != 0]


def _cells(state: State, buffer: Buffer, by_address: bool) -> Tensor:
    contents = contents_in(state, buffer.store)
    if buffer.base.known != 0:
        return Tensor(buffer.shape, lambda cell: contents.at([buffer.base + cell[0]]))
    if by_address:
        return Tensor([product_of(buffer.shape)], lambda cell: contents.at(delinearize(cell[0], buffer.shape)))
    return (
        contents
        if all(a is b for a, b in zip(contents.shape, buffer.shape, strict=True))
        else Tensor(buffer.shape, contents.at)
    )


def of_memory(source: State, target: State, may_leak: bool = False) -> Iterator[Observation]:
    """The buffers that have escaped, paired by identity. With `may_leak`, one that the source frees may stay live."""
    others = _escaped(target)
    constants = {b.name for _, b in target if isinstance(b, Buffer) and not b.writable}
    for a, identity in _escaped(source):
        if a.writable and a.name in constants:
            yield replace(_equal(f"whether {a.name} is writable", TRUE, TRUE, FALSE), buffer=a)
        for b, other_identity in others:
            if (paired := (identity != 0) & (identity == other_identity)) is FALSE:
                continue
            live, what = term_in(source, ("live", a)), f"the buffer {a.name}"
            if a.element != b.element and (a.slack is not None or b.slack is not None):
                message = f"bytes that escape are held as {a.element} in the source and as {b.element} in the target"
                raise Unsupported(message, subject="memory accessed with two types")
            if a.element != b.element or (a.writable and not b.writable):
                yield replace(_equal(f"the kind of {what}", paired, TRUE, FALSE), buffer=a)
                continue
            counts = paired & live if may_leak else paired
            liveness = _equal(f"the liveness of {what}", counts, live, term_in(target, ("live", b)))
            yield replace(liveness, buffer=a, is_liveness=True)
            if a.alignment > b.alignment:
                aligned = _equal(f"the alignment of {what}", paired & live, integer(a.alignment), integer(b.alignment))
                yield replace(aligned, buffer=a)
            alike = len(a.shape) == len(b.shape) and same_index(a.shape, b.shape) is TRUE
            cells, other_cells = _cells(source, a, not alike), _cells(target, b, not alike)
            size, other_size = product_of(cells.shape), product_of(other_cells.shape)
            # Room to spare cannot be seen, as the source's observer may not reach for it.
            yield replace(
                _equal(f"the size of {what}", paired & live & (other_size < size), size, other_size), buffer=a
            )
            yield Observation(what, paired & live, cells, other_cells, buffer=a, type=a.element)


def same_callee(source: Event, target: Event) -> bool:
    return source.callee == target.callee and [*source.operand_types] == [*target.operand_types]


def of_call(source: Event, target: Event, may_leak: bool) -> Iterator[Observation]:
    yield from of_values(
        "operand", source.operands, target.operands, source.operand_types, (source.state, target.state)
    )
    yield from of_memory(source.state, target.state, may_leak)


def keeps_order(source: Event, target: Event) -> Term:
    """Whether each parallel loop around the target's call is one of the source's, with the same calls in an iteration.

    Calls are matched by their times, so it is enough that the loop and the iteration start and end at the same times.
    """
    return all_of(
        implies(span[1] > 1, any_of(same_index(span, other) for other in source.unordered if len(other) == len(span)))
        for span in target.unordered
    )
