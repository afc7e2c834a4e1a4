import json

import pytest
from support.command import adds, mlir_verify, write
from support.findings import HOSTILE, mixed_run, refutation

from verifier.errors import InputError
from verifier.files import checksum
from verifier.findings import Run
from verifier.reporting.folder import ReportFolder

INDEXES = {"index.html", "index.md", "results.json"}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_refutation_gets_every_file(tmp_path):
    before, after = write(tmp_path / "a.mlir", adds("f", 1)), write(tmp_path / "b.mlir", adds("f", 2))
    folder = tmp_path / "new" / "report"
    assert mlir_verify("check", before, after, "--report-dir", folder).status == 1
    own = ("before.mlir", "after.mlir", "run-before.mlir", "run-after.mlir", "run.sh", "test.mlir", "issue.md")
    assert files_in(folder) == INDEXES | {f"f/{name}" for name in own}
    assert (folder / "f/run.sh").stat().st_mode & 0o100
    issue = (folder / "f/issue.md").read_text()
    assert all(f"## {heading}" in issue for heading in ("Version", "Command", "Input", "Expected", "Actual"))


def test_names_stay_inside_and_apart(tmp_path):
    names = [HOSTILE, "..", "/", "F", "f", "f", "x" * 400, "index.html"]
    ReportFolder(tmp_path / "a" / "b").write(Run("check", findings=[refutation(name) for name in names]))
    assert all(file.startswith("a/b/") for file in files_in(tmp_path))
    results = json.loads((tmp_path / "a/b/results.json").read_text())["results"]
    assert len({result["folder"].lower() for result in results}) == len(names)


def test_a_second_run_replaces_its_own_files_and_no_others(tmp_path):
    ReportFolder(tmp_path).write(Run("check", findings=[refutation("gone"), refutation("annotated")]))
    theirs = {"notes.txt", "annotated/notes.txt", "wrong/issue.md"}
    for name in theirs:
        write(tmp_path / name, "mine")
    for _ in range(2):
        ReportFolder(tmp_path).write(mixed_run("wrong"))
        assert files_in(tmp_path) == INDEXES | theirs | {
            f"wrong-2/{n}" for n in ("before.mlir", "after.mlir", "issue.md")
        }
    assert {(tmp_path / name).read_text() for name in theirs} == {"mine"}
    assert not (tmp_path / "gone").exists()


def test_an_edited_list_or_a_link_leads_nowhere_outside(tmp_path):
    outside, folder = write(tmp_path / "outside/issue.md", "mine"), tmp_path / "report"
    ReportFolder(folder).write(Run("check"))
    report = json.loads((folder / "results.json").read_text())
    report["files"] = ["../outside/issue.md", str(outside), "wrong/issue.md"]
    report["checksums"] |= dict.fromkeys(report["files"], checksum(b"mine"))
    write(folder / "results.json", json.dumps(report))
    (folder / "wrong").symlink_to(outside.parent)
    ReportFolder(folder).write(mixed_run("wrong"))
    assert files_in(outside.parent) == {"issue.md"}
    assert outside.read_text() == "mine"


def test_someone_elses_index_is_not_overwritten(tmp_path):
    write(tmp_path / "index.md", "mine")
    with pytest.raises(InputError, match="is not from --report-dir"):
        ReportFolder(tmp_path)


def test_a_folder_that_cannot_be_made_is_an_error_before_the_work(tmp_path):
    file = write(tmp_path / "a.mlir", adds("f", 1))
    answer = mlir_verify("check", file, file, "--report-dir", file / "report")
    assert (answer.status, answer.out) == (2, "")
    assert "cannot make the folder" in answer.err
