import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import adds, write

import verifier

ROOT = Path(__file__).parents[2]
BEFORE, AFTER = ((ROOT / "examples" / name).read_text() for name in ("before.mlir", "after.mlir"))


def test_a_report_is_false_unless_all_is_proved():
    report = verifier.check(BEFORE, AFTER, timeout=60)
    assert [(each.name, each.verdict, bool(each)) for each in report.results] == [
        ("double", "proved", True),
        ("halve", "refuted", False),
    ]
    assert not report
    assert "arith.shrsi" in str(report)
    assert [each["failing"] for each in json.loads(report.render("json"))["results"]] == [False, True]
    assert not multiprocessing.active_children()


def test_checking_nothing_is_no_success():
    report = verifier.check("module {}", "module {}")
    assert (report.results, report.ok) == ((), False)


def test_an_undecided_function_is_no_success():
    report = verifier.check(adds("f", 1) + adds("g", 1), adds("f", 1))
    assert ([each.verdict for each in report.results], report.ok) == (["proved", "unsupported"], False)


def test_settings_reach_the_check():
    wraps = "func.func @f() -> index {\n %c = arith.constant %s : index\n return %c : index\n}"
    texts = wraps.replace("%s", "0"), wraps.replace("%s", str(2**32))
    assert [verifier.check(*texts, index_width=width, timeout=60).ok for width in (32, 64)] == [True, False]


def test_a_rule_counts_by_its_expectation(tmp_path):
    text = (ROOT / "examples/halve.rewrite").read_text()
    hopeful = write(tmp_path / "hopeful.rewrite", text.replace("expect wrong-value", "expect proved"))
    assert [each.ok for each in verifier.prove(hopeful, timeout=60).results] == [False, True]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verifier.check(BEFORE, "\nfunc.func @f("), "^<after>:2:"),
        (lambda: verifier.check(BEFORE, AFTER, assume=["%x >"]), "assume"),
        (lambda: verifier.check(BEFORE, BEFORE, assume=["%y > 0"]), "%y"),
        (lambda: verifier.check(BEFORE, AFTER, encodings=[ROOT / "missing.py"]), "missing.py"),
        (lambda: verifier.prove("while-to-fro"), "did you mean while-to-for"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(verifier.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("error", "settings"),
    [
        (TypeError, {"cache": "x"}),
        (TypeError, {"assume": "%x > 0"}),
        (ValueError, {"timeout": 0}),
        (ValueError, {"index_width": 16}),
    ],
)
def test_bad_settings(error, settings):
    with pytest.raises(error, match=next(iter(settings))):
        verifier.check(BEFORE, AFTER, **settings)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, verifier; print([name for name in sys.modules if name.startswith(('verifier.', 'z3', 'lark'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_an_editable_install_uses_the_checkout(tmp_path):
    code = "from verifier.semantics.dialects import bundled_folder as at; print(at('encodings'), at('rewrites'))"
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path).stdout
    assert found == f"{ROOT / 'encodings'} {ROOT / 'rewrites'}\n"
