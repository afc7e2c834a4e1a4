import pytest
from support.command import mlir_verify, write


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("", "commands:"),
        ("chek a b", "did you mean check?"),
        ("a.mlir b.mlir", "begin with one of prove, check"),
        ("check --timout=3 a b", "no flag --timout; did you mean --timeout?"),
        ("check a b --report x", "did you mean --report-dir?"),
        ("check a b c", "too many arguments: c"),
        ("opt a.mlir --canonicalize", "flags go after `--`"),
        ("prove a.mlir", "`mlir-verify check`"),
        ("check a.rewrite", "`mlir-verify prove`"),
        ("prove --list --format sarif", "text or JSON"),
    ],
)
def test_a_slip_gets_advice(words, advice):
    answer = mlir_verify(*words.split())
    assert (answer.status, answer.out) == (2, "")
    assert advice in answer.err


def test_the_list_of_rules_goes_where_it_is_sent(tmp_path):
    assert mlir_verify("prove", "--list", "mul-to-shift", "--output", tmp_path / "list").out == ""
    assert "mul-to-shift" in (tmp_path / "list").read_text()


def test_check_learns_from_a_compiler_which_ops_are_unregistered(tmp_path, mlir_opt):
    calls = 'func.func @%s() {\n "own.%s"() : () -> ()\n return\n}\n'
    pair = write(tmp_path / "pair.mlir", calls % ("src", "first"), calls % ("tgt", "second"))
    assert mlir_verify("check", pair, "--timeout", 60).status == 3
    assert mlir_verify("check", pair, "--timeout", 60, "--mlir-opt", mlir_opt).status == 1
