"""Sequential loops."""

from __future__ import annotations

from verifier.ir import I1, INDEX, IntegerType, Operation, OpParser, TypeCheck
from verifier.semantics import Execution, Iteration, Scalar, Value, op
from verifier.terms import FALSE, Term, unsigned

from .._control import Range, iteration, largest_signed
from .._regions import ending, inside, yields


def for_syntax(p: OpParser) -> None:
    induction = p.argument()
    p.expect("=")
    bounds = [p.operand("lowerBound")]
    p.expect("to")
    bounds.append(p.operand("upperBound"))
    p.expect("step")
    bounds.append(p.operand("step"))
    carried, inits = p.assignments("initArgs") if p.accept("iter_args") else ([], [])
    types = p.arrow_types()
    induction.type = p.type() if p.accept(":") else INDEX
    p.typed(bounds, induction.type)
    p.typed(inits, types)
    p.results(types)
    p.region([induction, *p.declare(carried, types)])


def for_types(check: TypeCheck, op: Operation) -> None:
    type = op.operands[0].type
    is_signless = isinstance(type, IntegerType) and not type.signedness
    check.require(is_signless or type == INDEX, f"needs a signless integer or index for its bounds, not {type}")
    check.same(op.operands[:3], [type] * 3, "its bounds and step")
    check.same(op.group("initArgs"), op.results, "its initial values and results")
    yields(check, 0, [type, *op.results], "scf.yield", op.results)


@op(
    "scf.for",
    operands="lowerBound, upperBound, step, initArgs*",
    results="results*",
    regions="body",
    implicit_terminator="scf.yield",
    syntax=("(unsigned unit($unsignedCmp))?", for_syntax, "attr-dict"),
    types=for_types,
)
def for_(run: Execution, op: Operation, lower: Scalar, upper: Scalar, step: Scalar, inits: list[Value]) -> list[Value]:
    type, is_unsigned = op.operands[0].type, op.has("unsignedCmp")
    width = run.width(type)
    bounds = [
        run.decided(lower, "the lower bound"),
        run.decided(upper, "the upper bound"),
        run.decided(step, "the step"),
    ]
    span = Range(*(unsigned(bound, width) if is_unsigned else bound for bound in bounds))
    run.undefined_if(span.step <= 0, "a step is not positive", documented=False)
    run.boundable(lower, upper, step)

    def body(trip: Term, carried: list[Value]) -> list[Value]:
        induction = run.wrap(span.at(trip), type) if is_unsigned else span.at(trip)
        return iteration(run, op.regions[0], [Scalar(induction), *carried])

    results = run.loop(span.trips, inits, body)
    largest = (1 << width) - 1 if is_unsigned else largest_signed(width)
    run.undefined_if(span.passes(largest), "the induction variable overflows", documented=False)
    return results


def while_syntax(p: OpParser) -> None:
    carried, inits = p.assignments("inits") if p.at("(") else ([], [])
    p.expect(":")
    type = p.function_type()
    p.typed(inits, type.inputs)
    p.results(type.results)
    p.region(p.declare(carried, type.inputs))


def while_types(check: TypeCheck, op: Operation) -> None:
    passed = ending(check, 0, op.operands, "scf.condition").operands
    check.same(passed, [I1, *op.results], "the operands of scf.condition, and i1 with its results,")
    yields(check, 1, op.results, "scf.yield", op.operands)


@op(
    "scf.while",
    operands="inits*",
    results="results*",
    regions="before, after",
    syntax=(while_syntax, "do $after attr-dict-with-keyword"),
    types=while_types,
)
def while_(run: Execution, op: Operation, inits: list[Value]) -> list[Value]:
    before, after = op.regions

    def iteration(carried: list[Value]) -> Iteration:
        condition, *passed = run.region(before, carried)
        assert isinstance(condition, Scalar)
        following = run.attempt(condition.truth, lambda: run.region(after, passed))
        return Iteration(FALSE, carried, passed) if following is None else Iteration(condition.truth, following, passed)

    return run.repeat(inits, iteration)


@op(
    "scf.condition",
    operands="condition, args*",
    results="",
    terminator=True,
    syntax="`(` $condition `)` attr-dict ($args : type($args))?",
    types=inside("scf.while"),
)
def condition_(run: Execution, op: Operation, condition: Scalar, passed: list[Value]) -> list[Value]:
    return [Scalar(run.decided(condition)), *passed]
