"""Resuming a stored hunt whose finding does not show again, or whose file is damaged."""

import copy
import json
import shutil
from pathlib import Path

import pytest
from support.command import as_json, script

from verifier.compilers.compiler import Compiler
from verifier.errors import InputError
from verifier.hunting.journal import Journal
from verifier.options import Options

STORED = Path(__file__).parents[1] / "release" / "made-by-0.1"


@pytest.mark.parametrize(("fault", "status", "said"), [("kill -XCPU $$", 3, "is undecided"), (":", 0, "did not show")])
def test_a_finding_that_does_not_show_again_is_kept(tmp_path, monkeypatch, mlir_opt, fault, status, said):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    compiler = script(tmp_path / "opt", f'case "$*" in *--cse*output.mlir) {fault};; esac; exec {mlir_opt} "$@"')
    answer = as_json("hunt", "test.mlir", "--mlir-opt", compiler, "--report-dir", "hunt", "--resume", "--rounds", 1)
    assert (answer.status, said in answer.err) == (status, True)
    for file in json.loads((STORED / "hunt/results.json").read_text())["files"]:
        assert Path("hunt", file).read_bytes() == (STORED / "hunt" / file).read_bytes()
    assert len(json.loads(Path("hunt/hunt.json").read_text())["cases"]) == 1


def damaged(value):
    """Each copy of a JSON value in which one part has another type."""
    yield 1.5 if isinstance(value, str | list | dict) else "text"
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in damaged(value[key]):
            changed = copy.copy(value)
            changed[key] = part
            yield changed


def test_every_wrong_type_is_refused(tmp_path):
    copies = list(damaged(json.loads((STORED / "hunt/hunt.json").read_text())))
    assert len(copies) > 40
    for each in copies:
        (tmp_path / "hunt.json").write_text(json.dumps(each))
        with pytest.raises(InputError, match=r"hunt\.json is"):
            Journal.read(tmp_path, Compiler("opt", "opt"), Options())
