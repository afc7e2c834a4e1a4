"""The rule of simulation proves long programs piece by piece, and no guess makes it prove a wrong one."""

import itertools
from types import SimpleNamespace

import pytest
from support.pairs import check_text, pair_of
from support.proofs import is_proved_by

from verifier.options import Options
from verifier.proving import provers
from verifier.proving.heuristics import closed_forms, matching
from verifier.proving.heuristics.pairings import PAIRINGS
from verifier.proving.kernel import simulation
from verifier.proving.kernel.definitions import Cut, Definition, Definitions
from verifier.proving.kernel.loops import induction
from verifier.proving.kernel.loops.summaries import Heuristics
from verifier.proving.kernel.simulation import Match, Simulation
from verifier.smt import Solver
from verifier.terms import BOOL, FALSE, INT, TRUE, Symbol, integer, substitute_all
from verifier.terms.clock import metered

T = "tensor<16x16xf32>"
DECLARATIONS = "func.func private @use(i32)\n"


def both(signature, source, target):
    return DECLARATIONS + "".join(
        f"func.func @{name}{signature} {{\n{body}\n}}\n" for name, body in (("src", source), ("tgt", target))
    )


def matmul(result, a, b):
    return f"%{result} = linalg.matmul ins(%{a}, %{b} : {T}, {T}) outs(%z : {T}) -> {T}\n"


def total(result, operand, step="%r = arith.addf %o, %x : f32", start="z"):
    """The sum of each row."""
    return f"""%{result} = linalg.generic {{iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>]}}
      ins(%{operand} : {T}) outs(%{start} : tensor<16xf32>) {{
    ^bb0(%x: f32, %o: f32):
      {step}
      linalg.yield %r : f32
    }} -> tensor<16xf32>\n"""


def sum_of(result, operand, start, flags=""):
    return f"""%{result} = scf.for %i = %c0 to %n step %c1 iter_args(%s = %{start}) -> f32 {{
      %x = tensor.extract %{operand}[%i] : tensor<?xf32>
      %t = arith.addf %s, %x {flags} : f32
      scf.yield %t : f32
    }}\n"""


LAYERS = f"(%a: {T}, %b: {T}, %z: {T}) -> {T}"
TWO_LAYERS = f"{matmul('h', 'a', 'b')}%s = arith.addf %h, %a : {T}\n{matmul('y', 's', 'b')}return %y : {T}"
TRANSPOSED = f"%t = linalg.transpose ins(%h : {T}) outs(%z : {T}) permutation = [1, 0]\n%s = arith.addf %t,"
INTEGERS = "(%a: i32, %b: i32) -> i32"
SUM = "%s = arith.addi %a, %b {} : i32\n%r = arith.muli %s, %a : i32\nreturn %r : i32"
FLOATS = "(%a: f32, %b: f32, %c: f32) -> (f32, f32)"
QUOTIENT = "%q = arith.divf %a, %b fastmath<arcp> : f32\n"
RECIPROCAL = "%one = arith.constant 1.0 : f32\n%i = arith.divf %one, %b : f32\n%p = arith.mulf %a, %i : f32\n"
TWO_USES = "%x = arith.addf %{}, %c : f32\n%y = arith.mulf %{}, %c : f32\nreturn %x, %y : f32, f32"
IN_ONE_OP = """%c0 = arith.constant 0 : index
%e = tensor.empty() : tensor<4xf32>
%m:2 = linalg.generic {{iterator_types = ["parallel"],
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]}} outs(%e, %e : tensor<4xf32>, tensor<4xf32>) {{
^bb0(%o: f32, %u: f32):
  {}
  %x = arith.addf %{}, %c : f32
  %y = arith.mulf %{}, %c : f32
  linalg.yield %x, %y : f32, f32
}} -> (tensor<4xf32>, tensor<4xf32>)
%v = tensor.extract %m#0[%c0] : tensor<4xf32>
%w = tensor.extract %m#1[%c0] : tensor<4xf32>
return %v, %w : f32, f32"""
ROWS = f"(%a: {T}, %z: tensor<16xf32>) -> (tensor<16xf32>, {T})"
SQUARES = f"%p = arith.mulf %a, %a : {T}\n"
FUSED = total("s", "a", "%m = arith.mulf %x, %x : f32\n%r = arith.addf %o, %m : f32")
RETURNS = f"return %s, %{{}} : tensor<16xf32>, {T}"
LOOPS = "(%a: tensor<?xf32>, %b: tensor<?xf32>, %z: f32, %n: index) -> f32"
BOUNDS = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
STORES = f"""{BOUNDS}%c9 = arith.constant {{}} : index
scf.for %i = %c0 to %c9 step %c1 {{{{
  %x = memref.load %a[%i] : memref<9xf32>
  %y = arith.{{}} %x, %x : f32
  memref.store %y, %a[%i] : memref<9xf32>
}}}}
return"""
MASKED = "%k = arith.constant 7 : i32\n%m = arith.andi %a, %k : i32\n"
LATE_UB = "%z = arith.cmpi eq, %a, %m : i32\n%e = arith.extui %z : i1 to i32\n%d = arith.divui %b, %e : i32\n"
USE = "func.call @use(%{}) : (i32) -> ()\n"
SAME_AS_A = "%o = arith.ori %a, %m : i32\n"

RIGHT = {
    "commuted": both(LAYERS, TWO_LAYERS, TWO_LAYERS.replace("%h, %a", "%a, %h")),
    "less poison": both(INTEGERS, SUM.format("overflow<nsw>"), SUM.format("")),
    "one choice": both(FLOATS, QUOTIENT + TWO_USES.format("q", "q"), RECIPROCAL + TWO_USES.format("p", "p")),
    "fused product": both(ROWS, SQUARES + total("s", "p") + RETURNS.format("a"), FUSED + RETURNS.format("a")),
    "ordered sums": both(
        LOOPS,
        *(
            f"{BOUNDS}{sum_of('u', 'a', 'z', flags)}{sum_of('v', 'b', 'u')}return %v : f32"
            for flags in ("fastmath<reassoc>", "")
        ),
    ),
    "undefined before": both(
        INTEGERS,
        f"{MASKED}{LATE_UB}{USE.format('m')}return %d : i32",
        f"{MASKED}{SAME_AS_A}{LATE_UB}{USE.format('o')}return %d : i32",
    ),
}
WRONG = {
    "another op": both(LAYERS, TWO_LAYERS, TWO_LAYERS.replace("addf", "subf")),
    "transposed": both(LAYERS, TWO_LAYERS, TWO_LAYERS.replace("%s = arith.addf %h,", TRANSPOSED)),
    "more poison": both(INTEGERS, SUM.format(""), SUM.format("overflow<nsw>")),
    "more freedom": both(
        FLOATS, *(each + TWO_USES.format("q", "q") for each in (QUOTIENT.replace("arcp", "none"), QUOTIENT))
    ),
    "kept and chosen": both(
        FLOATS, QUOTIENT + TWO_USES.format("q", "q"), QUOTIENT + RECIPROCAL + TWO_USES.format("q", "p")
    ),
    "chosen and kept": both(
        FLOATS, QUOTIENT + TWO_USES.format("q", "q"), RECIPROCAL + QUOTIENT + TWO_USES.format("q", "p")
    ),
    "two choices in one op": both(
        FLOATS, IN_ONE_OP.format(QUOTIENT, "q", "q"), IN_ONE_OP.format(QUOTIENT + RECIPROCAL, "q", "p")
    ),
    "product with another use": both(
        ROWS, SQUARES + total("s", "p") + RETURNS.format("p"), SQUARES + FUSED + RETURNS.format("p")
    ),
    "one cell short": both("(%a: memref<9xf32>)", STORES.format(9, "addf"), STORES.format(8, "addf")),
    "another store": both("(%a: memref<9xf32>)", STORES.format(9, "addf"), STORES.format(9, "mulf")),
    "undefined only later": both(
        INTEGERS,
        f"{MASKED}{USE.format('m')}{LATE_UB}return %d : i32",
        f"{MASKED}{SAME_AS_A}{USE.format('o')}{LATE_UB}return %d : i32",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_pair_is_proved(name):
    assert is_proved_by(provers.SIMULATION, pair_of(RIGHT[name]))


class Reckless:
    """Guesses every value of the source, in every order of its cells, with and without a freedom or an exception."""

    def __init__(self, rule, backwards):
        self._rule, self._step = rule, -1 if backwards else 1

    def nests(self, rule):
        return filter(None, (matching.as_copy(rule, rule.target[-1], other) for other in rule.source))

    def values(self, cut, definition):
        cuts = [
            each for each in self._rule.source_pieces if isinstance(each, Cut) and len(each.cells) == len(cut.cells)
        ]
        yield from (Match(value) for value in (FALSE, TRUE) if definition.symbol.sort is BOOL)
        for other, order in itertools.product(cuts[:: self._step], itertools.permutations(cut.cells)):
            moved = {old: new() for old, new in zip(other.cells, order, strict=True)}
            bits, poison = substitute_all([other.bits, other.poison], moved)
            for value, uses_freedom in itertools.product((bits, poison), (True, False)):
                yield Match(value, list(self._rule.definitions), poison, uses_freedom)


def is_proved_recklessly(text, backwards=False, is_large=matching.every_operation, strategies=closed_forms.ALL):
    pair, solver = pair_of(text), Solver(Options())
    heuristics = Heuristics(strategies, closed_forms.trip_counts, unrolled=1)
    with metered(60):
        rule = Simulation(pair, pair.env(Options(), flat=False, aliased=False), solver, heuristics, is_large, PAIRINGS)
        rule.sweep(Reckless(rule, backwards))
        return rule.concluded().discharge(solver, 0.3, lambda _: True, quick=True)


@pytest.mark.parametrize("name", WRONG)
def test_no_guess_proves_a_wrong_pair(name, monkeypatch):
    monkeypatch.setattr(simulation, "CHECK_SECONDS", 0.03)
    monkeypatch.setattr(induction, "CHECK_SECONDS", 0.03)
    assert not is_proved_recklessly(WRONG[name])
    assert not is_proved_recklessly(WRONG[name], backwards=True, strategies=closed_forms.KEEPING_STORES)


def test_reckless_guesses_do_prove_a_right_pair():
    assert is_proved_recklessly(RIGHT["one choice"])


def test_a_free_value_without_a_name_is_not_chosen_in_two_ways():
    def all_but_the_quotient(term, _):
        return term.op not in ("fastmath", "apply")

    assert not is_proved_recklessly(WRONG["kept and chosen"], is_large=all_but_the_quotient)


def clamps(step, count=40):
    lines = [f"%s{at} = arith.addi %v{at}, %d : i32\n" + step.format(at=at, next=at + 1) for at in range(count)]
    return "".join(lines) + f"return %v{count} : i32"


def test_a_change_in_every_link_of_a_chain_is_proved():
    selected = "%c{at} = arith.cmpi sgt, %s{at}, %lo : i32\n%v{next} = arith.select %c{at}, %s{at}, %lo : i32\n"
    text = both(
        "(%v0: i32, %lo: i32, %d: i32) -> i32", clamps("%v{next} = arith.maxsi %s{at}, %lo : i32\n"), clamps(selected)
    )
    result = check_text(text)
    assert result.verdict == "proved"
    assert "simulation: 80 values of the target are matched with the source's" in result.strategies


def test_an_unknown_says_where_the_programs_part():
    text = WRONG["more freedom"].replace("f32", "f16")
    result = check_text(text)
    first, second = (at for at, line in enumerate(text.splitlines(), 1) if "divf" in line)
    assert result.verdict == "unknown"
    assert f"line {first} of the source (arith.divf) and line {second} of the target (arith.divf)" in result.reason


def test_a_definition_says_nothing_outside_its_cells():
    """There its body may leave the range for which the terms around the symbol were folded."""
    definitions, symbol = Definitions(), Symbol("iota", INT, 0, 7)
    (cell,) = definitions.cells((integer(8),))
    definitions[symbol] = Definition(symbol, (cell,), cell(), None, 0, is_free=False)
    inside, outside = definitions.unfolded([symbol(integer(7)), symbol(integer(9))], [symbol])
    assert (inside.known, outside.known) == (7, None)


def test_a_match_stays_in_the_range_of_its_symbol():
    """It equals the target's value only while the source is defined."""
    tail = f"{LATE_UB}%r = arith.addi %d, %{{}} : i32\nreturn %r : i32"
    pair = pair_of(both(INTEGERS, MASKED + tail.format("a"), MASKED + tail.format("m")))
    heuristics = Heuristics((), closed_forms.trip_counts, unrolled=1)
    env = pair.env(Options(), flat=False, aliased=False)
    with metered(5):
        rule = Simulation(pair, env, Solver(Options()), heuristics, matching.every_operation, PAIRINGS)
        rule.sweep(SimpleNamespace(values=lambda *_: [Match(rule.source.arguments[0].bits, list(rule.definitions))]))
    (masked,) = (rule.rewritten(symbol()) for symbol in rule.known)
    assert (masked.low, masked.high) == (0, 7)


def test_a_match_rules_out_no_index_beyond_the_shape():
    """The target's table is matched with the cell itself. Read at any %k, that must not bound %k by its range."""

    def table(result, body):
        return f"""%{result} = tensor.generate {{
        ^bb0(%i: index):
          {body}
          tensor.yield %b : index
        }} : tensor<4xindex>\n"""

    start = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 3))
    end = "%v = tensor.extract %t[%c0] : tensor<4xindex>\nreturn %v : index"
    source = start + table("t", "%b = arith.addi %i, %c0 : index") + end
    target = start + table("t", "%a = arith.andi %i, %c1 : index\n%b = arith.ori %i, %a : index")
    target += "%u = tensor.extract %t[%k] : tensor<4xindex>\n" + table("s", "%b = arith.addi %u, %c1 : index")
    target += """%z = tensor.extract %s[%c1] : tensor<4xindex>
      %square = arith.muli %z, %z : index
      %y = arith.subi %square, %c3 : index
      %q = arith.divui %c1, %y : index\n"""
    assert not is_proved_by(provers.SIMULATION, pair_of(both("(%k: index) -> index", source, target + end)))
