"""What users made with 0.1.0 still works. That release wrote all the results in made-by-0.1/, so none may change."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import pytest
from support.command import as_json, mlir_verify

STORED = Path(__file__).with_name("made-by-0.1")
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text())
CHECK = ("check", "before.mlir", "after.mlir", "--encoding", "dsp.py", "--timeout", 60)
COMPILER = ("--mlir-opt", "faulty-opt", "--timeout", 60)
RESUME = ("hunt", "test.mlir", *COMPILER, "--report-dir", "hunt", "--resume", "--rounds", 1)


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path.cwd()}")


def stored(file):
    return json.loads((STORED / file).read_text())


def fields(results, *more):
    return [[each.get(name) for name in ("name", "verdict", "kind", "file", "location", *more)] for each in results]


@pytest.mark.parametrize("file", ["report/results.json", "hunt/results.json", "lit.json"])
def test_results_fit_the_schema(file):
    jsonschema.validate(stored(file), SCHEMA)


def test_programs_and_a_plug_in_give_the_same_results():
    answer, then = as_json(*CHECK), stored("report/results.json")["results"]
    assert (answer.err, fields(answer.results)) == ("", fields(then))
    assert all(
        set(old["assumptions"]) <= set(new["assumptions"]) for old, new in zip(then, answer.results, strict=True)
    )


def test_rule_files_have_the_same_variants():
    assert as_json("prove", "--list", "halve.rewrite", "while-to-for.rewrite").report == stored("list.json")
    assert as_json("prove", "halve.rewrite", "--timeout", 60).status == 0


def test_a_report_folder_is_replaced_and_the_users_files_in_it_stay():
    Path("report/saturate/notes.txt").write_text("mine")
    assert mlir_verify("check", "test.mlir", "test.mlir", "--report-dir", "report").status == 0
    left = {path.name for path in Path("report").rglob("*") if path.is_file()}
    assert left == {"index.html", "index.md", "results.json", "notes.txt"}


def test_a_baseline_excuses_its_entries_and_an_update_keeps_them(mlir_opt):
    answer = as_json("lit", ".", *COMPILER, "--baseline", "baseline.json")
    more = "standing", "run_line", "command"
    assert (answer.status, fields(answer.results, *more)) == (0, fields(stored("lit.json")["results"], *more))
    as_json("lit", "test.mlir", *COMPILER, "--baseline", "baseline.json", "--update-baseline")
    assert Path("baseline.json").read_bytes() == (STORED / "baseline.json").read_bytes()


def test_a_hunt_resumes_with_its_findings_and_its_progress(mlir_opt, mlir_runner):
    answer, then = as_json(*RESUME), stored("hunt/results.json")
    more = "pass", "culprit", "folder", "mutations", "confirmed"
    assert (answer.status, fields(answer.results, *more)) == (1, fields(then["results"], *more))
    assert answer.report["summary"]["mutants"] == then["summary"]["mutants"]
    assert (
        json.loads(Path("hunt/hunt.json").read_text())["efforts"].keys() == stored("hunt/hunt.json")["efforts"].keys()
    )
    assert as_json(*RESUME, "--baseline", "baseline.json").status == 0
