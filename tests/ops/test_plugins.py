"""A user's own encodings, starting from the example in the manual."""

import re
from pathlib import Path

import pytest
from support.command import adds, as_json, write

PAGE = (Path(__file__).parents[2] / "docs" / "encodings.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S)
EXAMPLE = dict(reversed(BLOCKS))  # the first of each language
WHOLE_PLUGIN = "\n".join(text for language, text in BLOCKS if language == "python")
PAIRS = [text for language, text in BLOCKS if language == "mlir"][1:]

SATURATING = """
  %x = arith.extsi %a : i8 to i9
  %y = arith.extsi %b : i8 to i9
  %low = arith.constant -128 : i9
  %high = arith.constant 127 : i9
  %exact = arith.addi %x, %y : i9
  %capped = arith.minsi %exact, %high : i9
  %clamped = arith.maxsi %capped, %low : i9
  %sum = arith.trunci %clamped : i9 to i8
"""


def check(tmp_path, *texts, plugin=EXAMPLE["python"]):
    files = [write(tmp_path / f"{at}.mlir", text) for at, text in enumerate(texts)]
    return as_json("check", *files, "--encoding", write(tmp_path / "dsp.py", plugin))


def test_the_manuals_command_refutes_the_wrapping_sum(tmp_path, monkeypatch):
    write(tmp_path / "dsp.py", EXAMPLE["python"])
    write(tmp_path / "lowering.mlir", EXAMPLE["mlir"])
    monkeypatch.chdir(tmp_path)
    (result,) = as_json(*EXAMPLE["sh"].split()[1:]).results
    assert result["kind"] == "wrong-value"
    assert not -128 <= sum(each["value"] for each in result["counterexample"]["inputs"]) <= 127


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.partition("\n")[0])
def test_each_pair_of_the_manual_has_the_verdict_in_its_comment(tmp_path, pair):
    (result,) = check(tmp_path, pair, plugin=WHOLE_PLUGIN).results
    assert pair.startswith(f"// {result['verdict']}:"), result["reason"]


def test_an_assumption_of_the_target_must_be_shown(tmp_path):
    swapped = PAIRS[0].replace("@src", "@was").replace("@tgt", "@src").replace("@was", "@tgt")
    files = write(tmp_path / "pair.mlir", swapped), "--encoding", write(tmp_path / "dsp.py", WHOLE_PLUGIN)
    assert as_json("check", *files, "--effort", "0.05").results[0]["verdict"] == "unknown"


def test_a_right_lowering_is_proved(tmp_path):
    assert check(tmp_path, EXAMPLE["mlir"].replace("%sum = arith.addi %a, %b : i8", SATURATING)).status == 0


@pytest.mark.parametrize(("at", "type", "kind"), [("%i", "index", "introduces-ub"), ("%a", "i8", "invalid-ir")])
def test_undefined_behaviour_and_type_rules_count(tmp_path, at, type, kind):
    def function(body):
        return f"func.func @f(%t: tensor<4xi8>, %i: index, %a: i8) -> i8 {{\n{body}\nreturn %a : i8\n}}"

    lookup = f'%x = "dsp.lookup"(%t, {at}) : (tensor<4xi8>, {type}) -> i8'
    (result,) = check(tmp_path, function(""), function(lookup)).results
    assert result["kind"] == kind


def reason(answer):
    return next(result["reason"] for result in answer.results if result["name"] == "src")


def check_beside_another_function(tmp_path, plugin):
    source, target = EXAMPLE["mlir"].replace("@tgt", "@src").split("\n\n")
    other = adds("other", 0)
    answer = check(tmp_path, source + other, target + other.replace("addi", "subi"), plugin=plugin)
    assert answer.verdicts == {"src": "unsupported", "other": "proved"}
    return answer


@pytest.mark.parametrize(("line", "cause"), [("import missing", "ModuleNotFoundError"), ("def (", "SyntaxError")])
def test_a_file_that_fails_to_load_costs_only_its_ops(tmp_path, line, cause):
    answer = check_beside_another_function(tmp_path, f"\n{line}\n")
    assert re.search(rf"dsp\.py:2\b.*{cause}", answer.err + answer.out)
    assert "dsp.add_sat" in reason(answer)


def test_an_encoding_that_raises_costs_only_its_op(tmp_path):
    answer = check_beside_another_function(tmp_path, EXAMPLE["python"].replace("lhs.bits + rhs.bits", "1 // 0"))
    assert re.search(r"dsp\.add_sat \(dsp\.py, line 14\).*ZeroDivisionError", reason(answer))
