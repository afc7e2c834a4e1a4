"""The short formula says what the terms say."""

from support.pairs import check_text

LOOP = """
func.func @src(%lb: i8, %ub: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = scf.for %i = %lb to %ub step %one iter_args(%s = %lb) -> i8 : i8 {
    %t = arith.addi %s, %one : i8
    scf.yield %t : i8
  }
  return %r : i8
}
func.func @tgt(%lb: i8, %ub: i8) -> i8 {
  %r = arith.divsi %ub, %lb : i8
  return %r : i8
}
"""


def test_each_side_has_its_line_and_the_target_its_definedness():
    formula = check_text(LOOP, show_formula=True, poison_inputs=True).formula
    source, target, defined, *_ = formula.summary
    assert "max(0, %ub - %lb)" in source and source.endswith("// source")
    assert "quot(%ub, %lb)" in target and target.endswith("// target")
    assert "%lb != 0" in defined
    assert ".poison" not in "".join(formula.summary) and ".poison" in "".join(formula.postcondition)


def test_a_long_formula_is_cut_and_says_so():
    def side(name, op):
        ops = "".join(f"%r{at} = arith.{op} %x{at}, %x{at} : i8\n" for at in range(20))
        arguments, results = (", ".join(text.format(at) for at in range(20)) for text in ("%x{}: i8", "%r{}"))
        types = ", ".join(["i8"] * 20)
        return f"func.func @{name}({arguments}) -> ({types}) {{\n{ops}return {results} : {types}\n}}\n"

    summary = check_text(side("src", "addi") + side("tgt", "muli"), show_formula=True).formula.summary
    assert len(summary) <= 11 and "more in the full formula" in summary[-1]
