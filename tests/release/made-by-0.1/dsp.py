from verifier.ir import I32, INDEX, IntegerType, TensorType
from verifier.semantics import Scalar, in_range, op, type_model
from verifier.terms import ite, maximum, minimum


def add_types(check, op):
    check.expect(op.type, IntegerType)
    check.same(op.operands, [op.type, op.type])


@op("dsp.add_sat", operands="lhs, rhs", syntax="$lhs, $rhs attr-dict : type($lhs, $rhs, $result)", types=add_types)
def add_sat(run, op, lhs, rhs):
    half = 2 ** (run.width(op.type) - 1)
    exact = lhs.bits + rhs.bits
    return Scalar(maximum(-half, minimum(exact, half - 1)), lhs.poison | rhs.poison)


def lookup_types(check, op):
    table = check.expect(op.operand("table"), TensorType)
    check.require(table.rank == 1, "needs a table of rank 1")
    check.same([op.operand("at"), op.type], [INDEX, table.element])


@op("dsp.lookup", operands="table, at", types=lookup_types)
def lookup(run, op, table, at):
    index = [run.defined(at)]
    run.undefined_if(~in_range(index, table.shape), "the index is outside the table")
    return table.at(index)


@type_model("!dsp.sample")
def sample(type):
    return I32


@op("dsp.louder", operands="lhs, rhs")
def louder(run, op, lhs, rhs):
    run.note("samples compare as signed")
    return Scalar(ite(lhs.bits < rhs.bits, rhs.bits, lhs.bits), lhs.poison | rhs.poison)


@op("dsp.scale", operands="value", attributes="factor")
def scale(run, op, value):
    run.assume(value.bits >= 0, "what is scaled is not negative")
    return Scalar(run.wrap(value.bits * op.int("factor"), op.type), value.poison)
