"""What a proof has to show, in the few lines that a textbook would give it. For people only: no verdict rests on it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.proving.kernel.observations import Observation, of_memory, of_values
from verifier.proving.kernel.proof import Proof
from verifier.proving.pair import Pair
from verifier.results import Role
from verifier.semantics import Scalar, Tensor
from verifier.semantics.records import Ending, Event, Hazard, Scope
from verifier.smt import Solver
from verifier.terms import FALSE, TRUE, Notation, Term, all_of, conjuncts, fits_signed, postorder, substitute_all
from verifier.terms.integers import linear_parts

MOST_LINES = 11  # a rule's `when` is one more
MOST_QUERIES, QUERY_SECONDS = 8, 0.1
_CONDITIONS_IN_A_LINE = 4
_COORDINATES = "ijlmpq"
_SOURCE, _TARGET = "    // source", "    // target"

Line = tuple[str | Term, ...]


def summary_of(proof: Proof, pair: Pair, solver: Solver) -> tuple[str, ...]:
    """The conditions, a line for each thing that is compared, and then definedness and poison."""
    source, target = proof.source, proof.target
    [required] = _without_poison([source.precondition])
    given: list[Line] = [("given  ", ", ".join(pair.required))] if pair.required else []
    if required is not TRUE and re.search(r"(?<![\w%!@#])[A-Z]", " ".join(pair.required)):
        given.append(("       that is, ", required))
    compared: list[Line] = []
    poisoned = []
    if source.results is not None and target.results is not None:
        states = source.run.state, target.run.state
        results = of_values("result", source.results, target.results, source.signature.results, states)
        for seen in (*results, *of_memory(*states)):
            what, (a, b) = _name(seen, proof), (_parts(each, proof) for each in (seen.source, seen.target))
            before, after = (_listed([part.bits for part in side]) for side in (a, b))
            is_same = all(x.bits is y.bits for x, y in zip(a, b, strict=True))
            if seen.type and not (
                is_same and seen.buffer and all(_is_input(part.bits, seen.buffer.name) for part in a)
            ):
                compared += [(f"       {what} = ", *before, _SOURCE), (f"       {what} = ", *after, _TARGET)]
            elif not is_same:
                compared.append((f"       {what}: ", *after, " == ", *before))
            if any(y.poison is not FALSE and x.poison is not y.poison for x, y in zip(a, b, strict=True)):
                poisoned.append(seen.what)
    compared += _calls(source.run.events, target.run.events, proof)
    rest = list(_definedness(source.run.hazards, target.run.hazards, required, solver))
    if poisoned:
        rest.append((f"       the target gives no poison in {', '.join(poisoned)} but where the source does",))
    shown = [*compared, *rest] or [("       nothing that is observed differs",)]
    shown[0] = (f"show   {str(shown[0][0])[7:]}", *shown[0][1:])
    scopes = [each.scope for each in target.run.events] + [each.scope for each in target.run.hazards]
    counts = [count for scope in scopes for _, count in scope]
    trips = {count: "trips" for count in _without_poison(counts[:1]) if not count.locals}
    return _fitted([*given, *shown], trips, required, solver)


def _is_input(term: Term, name: str) -> bool:
    """An element as it came in, at the place where it is compared."""
    return (
        term.op == "apply"
        and term.data.name == name
        and all(
            arg.op == "apply" and arg.data.role is Role.CELL and arg.data.unknown.position == at
            for at, arg in enumerate(term.args)
        )
    )


def _without_poison(terms: Sequence[Term]) -> list[Term]:
    flags = [term.data for term in postorder(terms) if term.op == "apply" and term.data.role is Role.POISON]
    return substitute_all(terms, dict.fromkeys(flags, FALSE))


def _parts(value: object, proof: Proof) -> Sequence[Scalar]:
    if isinstance(value, Tensor):
        return value.at(proof.refinement.cell(value.shape)).parts
    return value.parts if isinstance(value, Scalar) else ()


def _name(seen: Observation, proof: Proof) -> str:
    rank = seen.source.rank if isinstance(seen.source, Tensor) else 0
    return seen.what + (f"[{', '.join(map(_coordinate, range(rank)))}]" if rank else "")


def _coordinate(at: int) -> str:
    return _COORDINATES[at] if at < len(_COORDINATES) else f"i{at}"


def _listed(terms: Sequence[Term]) -> Line:
    return tuple(part for term in _without_poison(terms) for part in (", ", term))[1:]


def _for_all(scope: Scope) -> Line:
    return tuple(part for index, count in scope for part in ("for ", index(), " in [0, ", *_listed([count]), "): "))


def _calls(source: Sequence[Event], target: Sequence[Event], proof: Proof) -> Iterator[Line]:
    for side, events in ((_SOURCE, source), (_TARGET, target)):
        for event in events:
            operands = [part.bits for operand in event.operands for part in _parts(operand, proof)]
            [when] = _without_poison([event.when])
            call = ("call ", *_listed([event.time]), f" is {event.callee.split()[0]}(", *_listed(operands), ")")
            yield ("       ", *_for_all(event.scope), *call, *(() if when is TRUE else (" if ", when)), side)


def _definedness(source: Sequence[Hazard], target: Sequence[Hazard], required: Term, solver: Solver) -> Iterator[Line]:
    """What the target must meet, unless the conditions imply it or the source requires it in so many words."""

    def conditions(hazards: Sequence[Hazard]) -> dict[str, tuple[Scope, Term]]:
        counted = [each for each in hazards if each.ending not in (Ending.LARGE, Ending.ABORTED, Ending.RACE)]
        plain = _without_poison([~each.condition for each in counted])
        found = [(each.scope, part) for each, term in zip(counted, plain, strict=True) for part in conjuncts(term)]
        notation = Notation([part for _, part in found], longest=None)
        return {notation[part]: (scope if part.locals else (), part) for scope, part in found}

    known = conditions(source)
    needed = [each for text, each in conditions(target).items() if text not in known]
    plain = [part for scope, part in needed if not scope]
    if required is not TRUE:
        plain = [
            x
            for at, x in enumerate(plain)
            if at >= MOST_QUERIES or not solver.impossible([required, ~x], QUERY_SECONDS)
        ]
    for start in range(0, len(plain), _CONDITIONS_IN_A_LINE):
        yield ("       the target is defined: ", all_of(plain[start : start + _CONDITIONS_IN_A_LINE]))
    yield from (("       the target is defined: ", *_for_all(scope), part) for scope, part in needed if scope)


def _fitted(lines: list[Line], names: dict[Term, str], required: Term, solver: Solver) -> tuple[str, ...]:
    """As many of the lines as fit with the definitions that they use."""
    terms = [part for line in lines[: 2 * MOST_LINES] for part in line if isinstance(part, Term)]
    facts = _facts(terms, required, solver)
    for count in range(min(len(lines), 2 * MOST_LINES), 0, -1):
        notation = _Textbook([part for line in lines[:count] for part in line if isinstance(part, Term)], names, facts)
        spelt = ["".join(x if isinstance(x, str) else notation[x] for x in line) for line in lines[:count]]
        texts = _merged(spelt) + [f"       and {len(lines) - count} more in the full formula"] * (count < len(lines))
        texts += [f"{'' if at else 'where':7}{text}" for at, text in enumerate(notation.definitions)]
        if len(texts) <= MOST_LINES:
            return tuple(texts)
    return ("it is too long for a few lines",)


def _merged(lines: list[str]) -> list[str]:
    """A line that both sides have is said once."""
    targets = {line[7:].removesuffix(_TARGET) for line in lines if line.endswith(_TARGET)}
    both = {line[7:].removesuffix(_SOURCE) for line in lines if line.endswith(_SOURCE)} & targets
    kept = [line for line in lines if line[7:].removesuffix(_TARGET) not in both]
    return [line.replace(_SOURCE, "    // both") if line[7:].removesuffix(_SOURCE) in both else line for line in kept]


def _facts(terms: Sequence[Term], required: Term, solver: Solver) -> set[Term]:
    """The wraps that change nothing under the conditions, and the divisions by a positive number."""
    claims = {
        term: fits_signed(term.args[0], term.data) if term.op == "wrap" else term.args[1] > 0
        for term in postorder(terms)
        if term.op in ("wrap", "div") and not term.locals and required is not TRUE
    }
    asked = list(claims.items())[:MOST_QUERIES]
    return {term for term, claim in asked if solver.impossible([required, ~claim], QUERY_SECONDS)}


class _Textbook(Notation):
    """Subscripts for elements, letters for coordinates, and words for a loop that overwrites."""

    def __init__(self, terms: Sequence[Term], names: dict[Term, str], facts: set[Term]) -> None:
        self._facts = facts
        super().__init__(terms, names, longest=240)

    def _operand(self, term: Term) -> str:
        is_idle = self._is_idle(term) and term not in self._named
        return self._operand(term.args[-1]) if is_idle else super()._operand(term)

    def _is_idle(self, term: Term) -> bool:
        """Whether it is shown as its last argument. Float freedoms are left to the assumptions and the full formula."""
        return term.op in ("fastmath", "fence") or (term.op == "wrap" and term in self._facts)

    def _variable(self, name: str) -> str:
        return re.sub(r"^acc\d+_1$", "acc", re.sub(r"^k1$", "k", name))

    def _binder(self, term: Term) -> str:
        if term.op == "fold" and len(term.data) == 2:
            (count, first, step), writes = term.args, []
            while (
                step.op == "ite"
                and step.args[2].locals >= {term.data[1]}
                and term.data[1] not in step.args[0].locals | step.args[1].locals
            ):
                writes.append(f"{self[step.args[1]]} where {self[step.args[0]]}")
                step = step.args[2]
            if writes and step is term.data[1]():
                span = f"{self._variable(term.data[0].name)} in [0, {self[count]})"
                return f"({self[first]}, overwritten for {span} by {', then by '.join(reversed(writes))})"
        return super()._binder(term)

    def _spell(self, term: Term) -> str:
        if self._is_idle(term):
            return self[term.args[-1]]
        if term.op == "div" and term in self._facts and term.args[1].known is None:
            offset, parts = linear_parts(term.args[0] - term.args[1] + 1)
            if offset == 0 and len(parts) < len(linear_parts(term.args[0])[1]):
                return f"ceil(({self._sum(0, parts)}) / {self._operand(term.args[1])})"
        if term.op != "apply":
            return super()._spell(term)
        unknown, name = term.data.unknown, self._variable(term.data.name.partition(": ")[0])
        if unknown and unknown.role is Role.CELL:
            return _coordinate(unknown.position)
        if unknown and unknown.role is Role.VALUE and (extent := re.fullmatch(r"([A-Z]\w*?)(\d+)", name)):
            return f"!{extent[1]}.dim{extent[2]}"
        index = ", ".join(self[arg] for arg in term.args)
        return name if not term.args else f"{name}[{index}]" if name.startswith("%") else f"{name}({index})"
