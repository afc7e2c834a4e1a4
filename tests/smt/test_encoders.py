"""Every encoder allows a term its true value, and one that calls itself exact allows no other."""

from functools import cache, partial

import pytest
from hypothesis import given
from support.expressions import as_term, evaluate, examples, samples

from verifier import terms
from verifier.options import Options
from verifier.smt import Answer, Solver, backends
from verifier.smt.backends import LARGEST_LIMIT
from verifier.smt.bit_encoder import BitScript
from verifier.smt.integer_encoder import IntegerScript
from verifier.smt.models import read_model
from verifier.smt.script import Floats

ENCODERS = {
    "bits": partial(BitScript, floats=Floats.OPAQUE),
    "coarse": partial(IntegerScript, floats=Floats.OPAQUE, coarse=True),
    "whole": partial(IntegerScript, floats=Floats.OPAQUE),
    "nonlinear": partial(IntegerScript, floats=Floats.OPAQUE, nonlinear=True),
    "compared": partial(BitScript, floats=Floats.COMPARED),
    "ieee": partial(BitScript, floats=Floats.IEEE),
}
CASES = [
    *[("integers", name) for name in ("bits", "coarse", "whole", "nonlinear")],
    *[("floats", name) for name in ("whole", "bits", "compared", "ieee")],
]


backend = cache(backends.backend)


def answer(script, solver):
    return backend(solver).check("\n".join(script.lines), script.logic, LARGEST_LIMIT, 600)[0]


def pinned(sample, point):
    used = set(terms.postorder([sample.term]))
    return [symbol() == value for symbol, value in sample.at(point).items() if symbol() in used]


@pytest.mark.parametrize(("solver", "count"), [("z3", 20), ("cvc5", 4)])
@pytest.mark.parametrize(("family", "encoder"), CASES)
def test_an_encoder_agrees_with_plain_python(family, encoder, solver, count):
    @examples(count)
    @given(samples(family))
    def check(sample):
        point = sample.points[0]
        right = sample.term == as_term(evaluate(sample.tree, point))
        script = ENCODERS[encoder]([*pinned(sample, point), right])
        assert answer(script, solver) == "sat"
        if script.exact:
            model = read_model(backend(solver), script)
            assert all(repr(model[s]) == repr([((), point[s.name])]) for s in (a.data for a in script.applications))
            assert answer(ENCODERS[encoder]([*pinned(sample, point), ~right]), solver) == "unsat"

    check()


@pytest.mark.parametrize("family", ["integers", "binders"])
def test_the_solver_never_denies_a_true_value_nor_affirms_a_false_one(family):
    answers = []

    @examples(25)
    @given(samples(family))
    def check(sample):
        point, solver = sample.points[0], Solver(Options())
        right = sample.term == as_term(evaluate(sample.tree, point))
        # Plain facts would be propagated, and then no encoder would see the term.
        hidden = terms.variable("hidden", 0, 1) * terms.variable("also", 0, 1) == 1
        facts = [terms.implies(hidden, terms.all_of(pinned(sample, point))), hidden]
        assert solver.check([*facts, right], 20).answer is not Answer.UNSAT
        assert solver.check([*pinned(sample, point), right], 20).answer is not Answer.UNSAT
        answers.append(solver.check([*facts, ~right], 20).answer)
        assert answers[-1] is not Answer.SAT

    check()
    assert answers.count(Answer.UNSAT) > 0.6 * len(answers)


@pytest.mark.parametrize("encoder", ["bits", "whole"])
def test_a_function_is_one_function_whatever_the_widths_of_its_arguments(encoder):
    f, narrow, wide = terms.Symbol("f", terms.INT, -5, 5), terms.variable("n", -2, 1), terms.variable("w", -300, 300)
    assert answer(ENCODERS[encoder]([narrow == wide, f(narrow) != f(wide)]), "z3") == "unsat"
    script = ENCODERS[encoder]([narrow == -1, wide == 255, f(narrow) == -5, f(wide) == 4])
    assert answer(script, "z3") == "sat"
    assert sorted(read_model(backend("z3"), script)[f]) == [((-1,), -5), ((255,), 4)]


@pytest.mark.parametrize("encoder", ["bits", "whole"])
def test_a_very_wide_wrap_drops_the_high_bits(encoder):
    x = terms.variable("x", 0, 2**1200)
    sign = terms.signed(x, 1100) // 2**1150 % 2
    assert answer(ENCODERS[encoder]([x == 2**1150, sign == 0]), "z3") == "sat"


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
@pytest.mark.parametrize("name", ["f8E3M4", "f8E4M3", "f8E5M2", "bf16"])
def test_the_ends_of_small_formats(name, solver):
    format = terms.FORMATS[name]
    x, n = terms.Symbol("x", format), terms.Symbol("n", terms.INT, -(2**31), 2**31 - 1)
    of_floats = [
        *[terms.float_round(x(), mode) for mode in terms.Rounding],
        *[terms.float_to_integer(x(), width) for width in (1, 5, 65)],
        terms.float_to_bits(x()),
    ]
    ends = (format.largest, -format.largest, format.smallest, -0.5, -1.0, -1.5)
    points = [(x, terms.constant(value, format), of_floats) for value in ends]
    points += [(n, terms.integer(v), [terms.float_from_integer(n(), format)]) for v in (0, -15, 16, 247, 248, -(2**31))]
    for symbol, value, results in points:
        for result in results:
            script = ENCODERS["ieee"]([symbol() == value, result == terms.substitute(result, {symbol: value})])
            assert answer(script, solver) == "sat", (result, value)
