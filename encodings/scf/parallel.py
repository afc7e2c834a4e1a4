"""Loops whose iterations have no order. Each interprets its own terminator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import DYNAMIC, INDEX, ArrayAttr, DenseArray, Operation, OpParser, SSAValue, TensorType, TypeCheck
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, choose_lazily, op, same_index
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, boolean, integer

from .._control import Range, parallel_nest
from .._floats import COMBINING
from .._order import depends_on_order, is_order_free, regroups_itself
from .._regions import all_indices, ending, inside
from .._slices import check_mixed, insertion, mixed_terms
from .._uses import uses_in

# The operand group and the attribute of each of a forall's mixed lists.
BOUNDS = tuple((f"dynamic{name}", f"static{name}") for name in ("LowerBound", "UpperBound", "Step"))
INSERT = "tensor.parallel_insert_slice"


def forall_syntax(p: OpParser) -> None:
    inductions = p.delimited("(", lambda: p.argument(INDEX))
    lower, upper, step = BOUNDS
    if p.accept("in"):
        p.mixed(*upper, "(")
        p.op.attributes[lower[1]] = DenseArray((0,) * len(inductions))
        p.op.attributes[step[1]] = DenseArray((1,) * len(inductions))
    else:
        for word, names in zip(("=", "to", "step"), BOUNDS, strict=True):
            p.expect(word)
            p.mixed(*names, "(")
    shared, outputs = p.assignments("outputs") if p.accept("shared_outs") else ([], [])
    types = p.arrow_types()
    p.typed(outputs, types)
    p.results(types)
    p.region([*inductions, *p.declare(shared, types)])


def forall_types(check: TypeCheck, op: Operation) -> None:
    rank = len(op.ints("staticLowerBound"))
    for names in BOUNDS:
        check_mixed(check, op, *names, rank)
    for output in op.group("outputs"):
        check.expect(output, TensorType, "a shared output")
    check.same(op.group("outputs"), op.results, "its shared outputs and results")
    ending(check, 0, [*[INDEX] * rank, *op.results], "scf.forall.in_parallel")
    if op.has("mapping") and (mapping := op.attr("mapping", ArrayAttr).values):
        dimensions = [entry for entry in mapping if not str(entry).startswith("#gpu.mask")]
        check.require(len(dimensions) == rank, "needs a mapping for each dimension")


def forall_bounds(run: Execution, op: Operation, attribute: str, operands: list[Scalar]) -> Index:
    dynamic = (run.decided(value, "a bound or step") for value in operands)
    return tuple(next(dynamic) if entry == DYNAMIC else integer(entry) for entry in op.ints(attribute))


@dataclass(frozen=True, eq=False)
class Output:
    """A shared output, and which of its elements have been inserted so far."""

    elements: Tensor
    inserted: Tensor

    @staticmethod
    def all_of(carried: Sequence[Value]) -> list[Output]:
        tensors = [value for value in carried if isinstance(value, Tensor)]
        return list(map(Output, tensors[::2], tensors[1::2]))

    def insert(self, run: Execution, op: Operation) -> Output:
        source, old, inserted = run.value(op.operand("source")), self.elements, self.inserted
        assert isinstance(source, Tensor)
        loop, run.op = run.op, op  # what is undefined here is the insert's doing
        try:
            region = insertion(run, op, source.shape, old.shape)
        finally:
            run.op = loop

        def element(cell: Index) -> Scalar:
            return choose_lazily(
                region.covers(cell),
                lambda: source.at(region.index(cell)).poison_if(inserted.at(cell).bits),
                lambda: old.at(cell),
            )

        def is_inserted(cell: Index) -> Scalar:
            return choose_lazily(region.covers(cell), lambda: Scalar(TRUE), lambda: inserted.at(cell))

        return Output(Tensor(old.shape, element), Tensor(old.shape, is_inserted))


def reads_beyond_its_slice(run: Execution, shared: SSAValue) -> Term:
    """Whether the thread that has just run may have read a part of a shared output that it does not insert itself."""
    uses = uses_in(run.calls[-1].op)
    users = [user for user in uses.users.get(shared, ()) if user.name != "tensor.dim"]
    inserts = [user for user in users if user.name == INSERT and user.operand("dest") is shared]

    def lists(op: Operation) -> list[Index]:
        return [mixed_terms(run, op, name, f"static_{name}") for name in ("offsets", "sizes", "strides")]

    def is_inside(read: Operation, insert: Operation) -> Term:
        return all_of(
            same_index(part, own) | ((part[2] == 1) & (own[2] == 1) & (part[0] >= own[0]) & ends_inside)
            for part, own in zip(zip(*lists(read), strict=True), zip(*lists(insert), strict=True), strict=True)
            for ends_inside in [part[0] + part[1] <= own[0] + own[1]]
        )

    def is_own(user: Operation) -> Term:
        if user in inserts:
            return boolean(user.operand("source") is not shared)
        is_slice = user.name == "tensor.extract_slice" and uses.block[user] is uses.block[shared]
        return any_of(is_inside(user, insert) for insert in inserts) if is_slice else FALSE

    return ~all_of(map(is_own, users)) if inserts else FALSE


@op(
    "scf.forall",
    operands="dynamicLowerBound*, dynamicUpperBound*, dynamicStep*, outputs*",
    results="results*",
    attributes="staticLowerBound, staticUpperBound, staticStep, mapping",
    regions="body",
    implicit_terminator="scf.forall.in_parallel",
    syntax=(forall_syntax, "attr-dict"),
    types=forall_types,
)
def forall(
    run: Execution, op: Operation, lower: list[Scalar], upper: list[Scalar], step: list[Scalar], initial: list[Tensor]
) -> list[Tensor]:
    """An element that is inserted twice is poison. A thread that reads a shared output sees its initial value.

    Once bufferized, it may see another thread's insertion instead, unless it reads only the slice that it inserts.
    """
    bounds = [forall_bounds(run, op, name, each) for (_, name), each in zip(BOUNDS, (lower, upper, step), strict=True)]
    block = op.regions[0].blocks[0]
    shared, spans = block.arguments[len(bounds[0]) :], list(map(Range, *bounds))
    has_rivals = any_of(span.trips > 1 for span in spans)

    def thread(inductions: list[Value], carried: list[Value]) -> list[Value]:
        outputs = dict(zip(shared, Output.all_of(carried), strict=True))
        for insert in run.body(block, [*inductions, *initial]).regions[0].blocks[0].operations:
            if insert.name != INSERT:
                raise Unsupported(f"{insert.name} inside scf.forall.in_parallel", insert.location, insert.name)
            dest = insert.operand("dest")
            outputs[dest] = outputs[dest].insert(run, insert)
            run.note("an element that scf.forall inserts twice, as in a race, is poison")
        for output, tensor in zip(shared, initial, strict=True):
            if (strays := has_rivals & reads_beyond_its_slice(run, output)) is not FALSE:
                strays &= run.memory.sharing.choice_about("threads insert in place", tensor)
                run.assume(~strays, "no thread of scf.forall sees what another inserts into a shared output")
        return [tensor for output in outputs.values() for tensor in (output.elements, output.inserted)]

    untouched = [each for tensor in initial for each in (tensor, Tensor.splat(tensor.shape, Scalar(FALSE)))]
    final = parallel_nest(run, spans, untouched, thread)
    return [output.elements for output in Output.all_of(final)]


def in_parallel_types(check: TypeCheck, op: Operation) -> None:
    inside("scf.forall")(check, op)
    block, shared = check.block(), check.block(0, check.parent).arguments
    check.require(not block.arguments, "takes no block arguments")
    for insert in block.operations:
        if insert.name == INSERT:
            check.require(insert.operand("dest") in shared, "may insert only into a shared output")


@op(
    "scf.forall.in_parallel",
    results="",
    regions="body",
    terminator=True,
    no_terminator=True,
    syntax="$body attr-dict",
    types=in_parallel_types,
)
@op(
    "scf.reduce",
    operands="values*",
    results="",
    regions="combiners*",
    terminator=True,
    syntax="(`(` $values : type($values) `)`)? $combiners attr-dict",
    types=inside("scf.parallel"),
)
def read_by_parent(run: Execution, op: Operation, *operands: list[Value]) -> None:
    raise op.malformed("has a meaning only at the end of its loop")


def parallel_syntax(p: OpParser) -> None:
    inductions = p.delimited("(", lambda: p.argument(INDEX))
    for word, group in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        p.expect(word)
        p.operands(group, "(")
    inits = p.operands("initVals", "(") if p.accept("init") else []
    types = p.arrow_types()
    p.typed(inits, types)
    p.results(types)
    p.region(inductions)


def parallel_types(check: TypeCheck, op: Operation) -> None:
    lower, upper, step = op.group("lowerBound"), op.group("upperBound"), op.group("step")
    check.require(len(lower) == len(upper) == len(step) > 0, "needs bounds and a step for each of its dimensions")
    all_indices(check, lower + upper + step, "its bounds")
    check.same(op.group("initVals"), op.results, "its initial values and results")
    reduce = ending(check, 0, step, "scf.reduce")
    check.same(reduce.operands, op.results, "what it reduces and its results")
    check.require(len(reduce.regions) == len(op.results), "needs a combiner for each result")
    for at, result in enumerate(op.results):
        combiner = check.block(at, reduce)
        check.same(combiner.arguments, [result, result], "a combiner's arguments and its result")
        check.same(check.terminator(combiner, "scf.reduce.return").operands, result, "a combiner and its result")


@op(
    "scf.parallel",
    operands="lowerBound*, upperBound*, step*, initVals*",
    results="results*",
    regions="body",
    implicit_terminator="scf.reduce",
    syntax=(parallel_syntax, "attr-dict"),
    types=parallel_types,
)
def parallel(
    run: Execution, op: Operation, lower: list[Scalar], upper: list[Scalar], step: list[Scalar], inits: list[Value]
) -> list[Value]:
    bounds = [[run.decided(value, "a bound or step") for value in values] for values in (lower, upper, step)]
    block = op.regions[0].blocks[0]
    reduce = block.operations[-1]
    free = [combiner.blocks[0] for combiner in reduce.regions if is_order_free(combiner.blocks[0])]
    combining = {combiner.operations[0]: COMBINING for combiner in free}
    if len(free) < len(reduce.regions):
        depends_on_order(run, op, "a reduction that is not evidently associative and commutative")

    def fenced(fence: Callable[[Value], Value], values: Sequence[Value]) -> list[Value]:
        pairs = zip(reduce.regions, values, strict=True)
        return [x if regroups_itself(combiner.blocks[0].operations[0]) else fence(x) for combiner, x in pairs]

    def body(inductions: list[Value], totals: list[Value]) -> list[Value]:
        run.body(block, inductions)
        operands = fenced(run.fastmath.reduction_operand, list(map(run.value, reduce.operands)))
        with run.fastmath.adding(combining):
            return [run.region(each, pair)[0] for each, *pair in zip(reduce.regions, totals, operands, strict=True)]

    ends = parallel_nest(run, list(map(Range, *bounds)), fenced(run.fastmath.reduction_start, inits), body)
    return fenced(run.fastmath.reduction_result, ends)


@op(
    "scf.reduce.return",
    operands="value",
    results="",
    terminator=True,
    syntax="$value attr-dict : type($value)",
    types=inside("scf.reduce"),
)
def reduce_return(run: Execution, op: Operation, value: Value) -> Value:
    return value
