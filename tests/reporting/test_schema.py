import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from support.command import adds, as_json, write
from support.findings import mixed_run

from verifier.reporting import render
from verifier.results import Kind, Need, Verdict

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text())
RESULT = SCHEMA["$defs"]["result"]["properties"]


def conforms(report):
    jsonschema.validate(report, SCHEMA)
    assert {field for result in report["results"] for field in result} <= RESULT.keys()


def test_a_made_up_run_conforms_and_a_damaged_one_does_not():
    report = json.loads(render(mixed_run(), "json"))
    conforms(report)
    report["results"][0]["explanation"]["source"]["lines"][0]["number"] = "1"
    with pytest.raises(jsonschema.ValidationError):
        conforms(report)


def test_real_runs_conform(tmp_path):
    before = write(tmp_path / "a.mlir", adds("f", 1), adds("g", 1), adds("h", 1))
    after = write(tmp_path / "b.mlir", adds("f", 2), adds("g", 1))
    conforms(as_json("check", before, after, "--show-formula", "--report-dir", tmp_path / "report").report)
    conforms(json.loads((tmp_path / "report/results.json").read_text()))
    conforms(as_json("prove", "mma-yield/buggy").report)


def test_the_schema_names_every_verdict_kind_and_need():
    assert SCHEMA["$defs"]["verdict"]["enum"] == list(Verdict)
    assert RESULT["kind"]["enum"] == [*Kind, None]
    assert RESULT["needs"]["items"]["enum"] == list(Need)


def test_json_without_a_refutation_loads_no_other_report_code(tmp_path):
    file = write(tmp_path / "a.mlir", adds("f", 1))
    code = "import sys, verifier.cli; verifier.cli.main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, "check", file, file, "--format", "json"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "verifier.reporting.json_report" in loaded
    assert not loaded & {"jinja2", "tabulate", "rich", "verifier.explaining", "verifier.reporting.narrative"}
