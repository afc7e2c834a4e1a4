"""Cut points: between two ops, each large term of a run is replaced by a symbol that is defined as that term.

The run means what it did, as a symbol equals its definition. But no term nests more than one op's work.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verifier.ir import Function, Operation, SSAValue
from verifier.proving.kernel.choices import FUSABLE, FreeTerms
from verifier.proving.kernel.loops.equations import Loop
from verifier.proving.kernel.loops.substitution import supposing
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, in_range, terms_of, with_terms
from verifier.semantics.control_flow import Jumps
from verifier.semantics.records import CLOCK, State, term_in
from verifier.semantics.values import Patched
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Replacement,
    Symbol,
    Term,
    all_of,
    float_add,
    implies,
    ite,
    postorder,
    substitute,
    substitute_all,
    transform,
    with_fastmath,
    within,
)
from verifier.terms.fastmath import may_be_reassociated, reassociated_op

LONGEST_DESCRIPTOR = 19  # that of a memref of rank 8
IsLarge = Callable[[Term, bool], bool]  # whether to name a term, given also whether it is a tensor's element


@dataclass(eq=False)
class Definition:
    """A named term: `symbol(cells)` is `body` where each cell is in its symbol's range, and unknown elsewhere."""

    symbol: Symbol
    cells: tuple[Symbol, ...]
    body: Term
    op: Operation
    position: int  # it uses only earlier ones
    is_free: bool  # the body has a `fastmath` term
    is_private: bool = True  # nothing else depends on the ops that made those, but through the symbol


@dataclass(eq=False)
class Cut:
    """One part of a value that an op gave or stored. Dimensions of size 1 are left out."""

    op: Operation
    cells: tuple[Symbol, ...]
    shape: Index
    bits: Term
    poison: Term
    time: Term
    definitions: list[Definition] = field(default_factory=list)  # that were made for it


class Definitions(dict[Symbol, Definition]):
    """The definitions of both runs, by symbol."""

    def __init__(self) -> None:
        self.free = FreeTerms()
        self._axioms: dict[Symbol, Callable[[Term], Term] | None] = {}  # of recurrences
        self._cells: dict[tuple[int, float], Symbol] = {}

    def cells(self, shape: Index) -> tuple[Symbol, ...]:
        """The same symbols for every tensor of a shape, so that equal elements are one term."""
        keys = [(axis, dim.high - 1) for axis, dim in enumerate(shape)]
        return tuple([self._cells.setdefault(key, Symbol(f"c{key[0]}", INT, 0, key[1], local=True)) for key in keys])

    def used_by(self, *terms: Term) -> list[Symbol]:
        return list(dict.fromkeys(t.data for t in postorder(terms) if t.op == "apply" and t.data in self))

    def unfolded(self, terms: Sequence[Term], symbols: Collection[Symbol]) -> list[Term]:
        """Equal terms, in which these symbols have given way to their definitions."""
        bodies: dict[Symbol, Replacement] = {}
        for each in sorted((self[symbol] for symbol in symbols), key=lambda each: each.position):
            bodies[each.symbol] = partial(_applied, each, substitute(each.body, bodies) if bodies else each.body)
        return substitute_all(terms, bodies) if bodies else list(terms)

    def hide(self, nest: Sequence[Loop]) -> None:
        """Make the recurrences of a nest arbitrary, so that no query about a later piece unfolds them."""
        for symbol in (each.recurrence for loop in nest for each in loop.variables if each.recurrence):
            self._axioms[symbol], symbol.axiom = symbol.axiom, None

    def reveal(self, but: Collection[Symbol]) -> None:
        """From now on the solver may unfold the definitions and the recurrences."""
        for symbol, axiom in self._axioms.items():
            symbol.axiom = axiom
        for symbol, each in self.items():
            symbol.axiom = None if symbol in but else partial(_axiom, each)


def _in_range(definition: Definition, args: Sequence[Term]) -> Term:
    return all_of(within(arg, int(cell.high) + 1) for cell, arg in zip(definition.cells, args, strict=True))


def _at(definition: Definition, body: Term, args: Sequence[Term]) -> Term:
    moved = {cell: arg for cell, arg in zip(definition.cells, args, strict=True) if arg is not cell()}
    return substitute(body, moved)


def _applied(definition: Definition, body: Term, *args: Term) -> Term:
    # The body was folded for cells in range, and only there has the range of the symbol.
    return ite(_in_range(definition, args), _at(definition, body, args), definition.symbol(*args))


def _axiom(definition: Definition, application: Term) -> Term:
    args = application.args
    return implies(_in_range(definition, args), application == _at(definition, definition.body, args))


def _fusing(product: Definition, term: Term) -> Term:
    """A sum with `contract`, in which the product is written out as one that may be fused."""

    def written_out(operand: Term) -> Term:
        if operand.data is product.symbol and (made := _at(product, product.body, operand.args)).op == "float_mul":
            return with_fastmath(FUSABLE.name, FUSABLE.flags, made.args, made)
        return operand

    if term.op != "fastmath" or term.data.name != "float_add" or "contract" not in term.data.flags:
        return term
    operands = list(map(written_out, term.args[:-1]))
    if term.args[-1] is not float_add(*term.args[:-1]):
        return term
    return with_fastmath("float_add", term.data.flags, operands, float_add(*operands))


def _is_descriptor(run: Execution, contents: Value) -> bool:
    """Whether it may be the sizes or pointers of a lowered memref. Loops and accesses must see through those."""
    if run.env.block_types is None or not isinstance(contents, Patched) or contents.rank != 1:
        return False
    is_short = contents.shape[0].high <= LONGEST_DESCRIPTOR
    return is_short and all(part.bits.sort is INT for _, value in contents.writes() for part in value.parts)


class CutPoints:
    """Runs the ops of one program that are in no summarised loop, and names what they make."""

    def __init__(self, definitions: Definitions, loops: list[Loop], is_large: IsLarge) -> None:
        self._definitions, self._loops, self._is_large = definitions, loops, is_large
        self.pieces: list[Cut | list[Loop]] = []  # in order; a nest has its outermost loop last
        self._by_body: dict[tuple[int, ...], Definition] = {}
        self._counted: dict[Function, Counter[SSAValue]] = {}
        self._state: State = {}
        self._marks = 0, 0, 0, 0
        self._has_leaked = False  # some value has a `fastmath` term of an earlier op in it

    def __call__(self, run: Execution, meaning: Callable[[], list[Value] | Jumps]) -> list[Value] | Jumps:
        self._has_leaked |= run.fastmath.count > self._marks[0]
        self.cut(run, [])  # what branches between blocks did
        results = meaning()
        if run.op.results and isinstance(results, list):
            return self.cut(run, results)
        self._has_leaked |= bool(results) and run.fastmath.count > self._marks[0]
        self.cut(run, [])
        return results

    def cut(self, run: Execution, results: list[Value]) -> list[Value]:
        """The results with names in them. What the state has gained since the last cut is named too."""
        count, hazards, events, loops = self._marks
        self._marks = run.fastmath.count, len(run.hazards), len(run.events), len(self._loops)
        start = loops
        for end, loop in enumerate(self._loops[loops:], loops + 1):
            if loop.parent is None:
                self.pieces.append(self._loops[start:end])
                self._definitions.hide(self._loops[start:end])
                start = end
        made: list[Definition] = []
        name = partial(self._named, run, made, run.fastmath.count > count)
        if run.state != self._state:
            for slot in [slot for slot, value in run.state.items() if value is not self._state.get(slot)]:
                may_name = slot[0] == "contents" and not _is_descriptor(run, run.state[slot])
                run.state[slot] = name(run.state[slot], may_name)  # type: ignore[assignment]
            self._state = dict(run.state)
        results = [
            name(x, True) if self._uses(run)[ssa] else x for ssa, x in zip(run.op.results, results, strict=False)
        ]
        if free := [each for each in made if each.is_free]:
            seen = [term for h in run.hazards[hazards:] for term in (h.condition, *[n for _, n in h.scope])]
            is_hidden = any(each.recurring or each.again is not None for each in self._loops[loops:])
            is_seen = is_hidden or len(run.events) > events or any(term in self._definitions.free for term in seen)
            for each in free:
                each.is_private &= len(free) == 1 and not (is_seen or self._has_leaked)
        return results

    def _named(self, run: Execution, made: list[Definition], is_free: bool, value: Value, may_name: bool) -> Value:
        if not (isinstance(value, Scalar) or type(value) in (Tensor, Patched)):
            self._has_leaked |= is_free
            return value
        whole = value.shape if isinstance(value, Tensor) else ()
        axes = [axis for axis, dim in enumerate(whole) if dim.high > 1]
        shape = tuple([whole[axis] for axis in axes])
        cells = self._definitions.cells(shape)
        at = {axis: cell() for axis, cell in zip(axes, cells, strict=True)}
        element: Any = value.at([at.get(axis, 0) for axis in range(len(whole))]) if isinstance(value, Tensor) else value
        old, new, time = terms_of(element), [], term_in(run.state, CLOCK)
        # No element outside the shape is ever seen.
        old = tuple(supposing(in_range([cell() for cell in cells], shape), list(old)))
        if run.op in run.fastmath.reductions:
            old = tuple([self._with_product(run, term) for term in old])
        for part in zip(old[::2], old[1::2], strict=True) if may_name else ():
            cut = Cut(run.op, cells, shape, TRUE, FALSE, time)
            cut.bits, cut.poison = (self._symbol_for(term, cut, made) for term in part)
            self.pieces.append(cut)
            new += [cut.bits, cut.poison]
        self._has_leaked |= is_free and any(term in self._definitions.free for term in (*(new or old), *whole))
        if all(a is b for a, b in zip(terms_of(element), new, strict=False)):
            return value

        def named(index: Index) -> Scalar:
            return with_terms(element, substitute_all(new, {c: index[a] for c, a in zip(cells, axes, strict=True)}))

        return Tensor(whole, named) if isinstance(value, Tensor) else named(())

    def _uses(self, run: Execution) -> Counter[SSAValue]:
        if (function := run.calls[-1]) not in self._counted:
            self._counted[function] = Counter(operand for op in function.op.walk() for operand in op.operands)
        return self._counted[function]

    def _with_product(self, run: Execution, term: Term) -> Term:
        """A reduction may fuse its sum with a product that feeds only it, also one that the op before it made."""
        for each in map(self._definitions.__getitem__, self._definitions.used_by(term)):
            feeds = [x in run.op.operands and self._uses(run)[x] == 1 for x in each.op.results]
            if each.body.op == "float_mul" and not each.is_free and feeds == [True]:
                (fused,) = transform([term], partial(_fusing, each))
                term = term if each.symbol in self._definitions.used_by(fused) else fused
        return term

    def _symbol_for(self, term: Term, cut: Cut, made: list[Definition]) -> Term:
        if term.is_constant or not self._is_large(term, bool(cut.cells)):
            return term
        key = (term.id, *[dim.id for dim in cut.shape])
        if key not in self._by_body:
            definitions = self._definitions
            name = f"{cut.op.results[0].name if cut.op.results else cut.op.name}@{cut.op.location.line}"
            sum_or_product = reassociated_op(term) or ("a hidden op" if may_be_reassociated(term) else None)
            symbol = Symbol(name, term.sort, term.low, term.high, reassociated=sum_or_product)
            definition = Definition(symbol, cut.cells, term, cut.op, len(definitions), term in definitions.free)
            self._by_body[key] = definitions[symbol] = definition
            cut.definitions.append(definition)
        made.append(self._by_body[key])
        return made[-1].symbol(*[cell() for cell in cut.cells])
