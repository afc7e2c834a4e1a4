import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.command import write

from verifier.ci.baseline import Baseline
from verifier.ci.policy import Policy, status_of
from verifier.errors import InputError
from verifier.findings import Finding, Invocation, Key, Run
from verifier.results import Kind, Need, Result, Verdict

WRONG, CRASH = ("refuted", Kind.WRONG_VALUE), ("refuted", Kind.CRASH)
UNKNOWN, BOUNDED, PROVED = ("unknown", None), ("bounded", None), ("proved", None)


def findings(file, outcomes, first_chunk=0):
    return [
        Finding(Key(str(file), 1, chunk, 0, "f"), Result("f", Verdict(verdict), kind=kind))
        for chunk, (verdict, kind) in enumerate(outcomes, first_chunk)
    ]


@pytest.mark.parametrize(
    ("then", "now", "standings"),
    [
        ([WRONG], [WRONG], ["known"]),
        ([WRONG], [CRASH], ["new"]),
        ([WRONG], [WRONG, WRONG], ["known", "new"]),
        ([WRONG], [PROVED], ["repaired"]),
        ([UNKNOWN], [BOUNDED], ["known"]),
        ([UNKNOWN], [WRONG], ["new"]),
        ([PROVED], [UNKNOWN], ["new"]),
        ([WRONG, PROVED], [UNKNOWN, WRONG], ["new", "known"]),
    ],
)
def test_standing(tmp_path, then, now, standings):
    path, file = tmp_path / "baseline.json", tmp_path / "a.mlir"
    Baseline(path, may_be_missing=True).update(findings(file, then))
    moved = findings(file, now, first_chunk=7)
    Baseline(path).mark(moved)
    assert [finding.standing for finding in moved] == standings


def test_updating_one_file_keeps_the_entries_of_others_that_exist(tmp_path):
    path = tmp_path / "baseline.json"
    (tmp_path / "kept.mlir").touch()
    for name in ("kept.mlir", "deleted.mlir", "checked.mlir"):
        Baseline(path, may_be_missing=True).update(findings(tmp_path / name, [WRONG]))
    text = path.read_text()
    assert text.index('"checked.mlir"') < text.index('"kept.mlir"')
    assert "deleted" not in text


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "entries": []}', '{"version": 1, "entries": [{}]}'])
def test_a_damaged_baseline_is_bad_input(tmp_path, text):
    (tmp_path / "baseline.json").write_text(text)
    with pytest.raises(InputError):
        Baseline(tmp_path / "baseline.json", may_be_missing=True)


@pytest.mark.parametrize(
    "need, other_inputs, status",
    [
        (Need.HUGE_VALUE, None, 1),
        (Need.ALIASING, None, 3),
        (Need.ALIASING, Verdict.REFUTED, 1),
        (Need.ALIASING, Verdict.PROVED, 0),
    ],
)
def test_only_a_need_of_the_refutation_and_a_proof_of_the_rest_excuse_it(need, other_inputs, status):
    [finding] = findings("a.mlir", [WRONG])
    finding.result.needs, finding.result.other_inputs = [need], other_inputs
    Policy(tolerate=frozenset({Need.ALIASING})).mark(finding)
    assert status_of(Run("lit", findings=[finding])) == status


def test_checking_nothing_is_no_success():
    assert status_of(Run("lit")) == 3


def compiled(file, flag, outcomes):
    return [replace(each, invocation=Invocation("opt", "", ((flag,),))) for each in findings(file, outcomes)]


def listed(path, field):
    return [entry[field] for entry in json.loads(path.read_text())["entries"]]


def test_updating_one_pipeline_keeps_the_entries_of_another(tmp_path):
    path, file = tmp_path / "baseline.json", write(tmp_path / "a.mlir")
    for flag, outcome, left in [("-a", WRONG, ["-a"]), ("-b", WRONG, ["-a", "-b"]), ("-a", PROVED, ["-b"])]:
        Baseline(path, may_be_missing=True).update(compiled(file, flag, [outcome]))
        assert listed(path, "flags") == left


@pytest.mark.parametrize(("every_run_line", "left"), [(True, []), (False, ["(module)"])])
def test_a_mended_run_line_leaves_the_baseline(tmp_path, every_run_line, left):
    path, file = tmp_path / "baseline.json", write(tmp_path / "a.mlir")
    Baseline(path, may_be_missing=True).update([Finding.undecided(Key(str(file)), Verdict.UNSUPPORTED, "")])
    Baseline(path).update(compiled(file, "-a", [PROVED]), every_run_line=every_run_line)
    assert listed(path, "function") == left


def test_updates_at_once_lose_nothing(tmp_path):
    path, names = tmp_path / "baseline.json", [f"{at:02}.mlir" for at in range(16)]
    runs = [(Baseline(path, may_be_missing=True), findings(write(tmp_path / name), [WRONG])) for name in names]
    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(lambda run: run[0].update(run[1]), runs))
    assert listed(path, "file") == names
