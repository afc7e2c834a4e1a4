"""No run deletes or overwrites what is not its own, and an old report gives way only to a whole one."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import adds, mlir_verify, write
from support.findings import refutation

from verifier.cli import session
from verifier.errors import InputError
from verifier.findings import Run
from verifier.reporting.folder import ReportFolder

SAME = ("check", "a.mlir", "a.mlir", "--jobs", "1")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.mlir", adds("f", 1))


@pytest.fixture
def earlier():
    ReportFolder(Path("R")).write(Run("check", findings=[refutation("old")]))
    return contents()


def contents():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "words",
    [
        "check a.mlir a.mlir --output a.mlir",
        "check a.txt a.txt --output link",
        "check a.txt a.txt --output hard-link",
        "check tests tests --output a.txt",
        "check a.mlir a.mlir --output tests/not-named.mlir",
        "check a.mlir a.mlir --baseline known.json --output ./known.json",
        "check a.mlir a.mlir --baseline new.json --update-baseline --output new.json",
        "check a.mlir a.mlir --report-dir new --output new/results.json",
        "check a.mlir a.mlir --report-dir new --baseline new/index.md --update-baseline",
        "check a.mlir a.mlir --report-dir hunted",
        "prove a.txt --output a.txt",
        "opt a.mlir --output a.txt -- @a.txt",
        "opt a.mlir --output a.txt -- @flags",
        "lit tests --output tests/lit.local.cfg",
        "prove top.td --output included.td",
        "check a.mlir a.mlir --output hunted/hunt.json",
    ],
)
def test_an_output_that_would_replace_something_is_refused(words):
    os.symlink(write(Path("a.txt"), adds("f", 1)), "link")
    os.link("a.txt", "hard-link")
    write(Path("tests/not-named.mlir"), adds("f", 1))
    os.symlink("../a.txt", "tests/linked.mlir")
    write(Path("known.json"), '{"version": 1, "entries": []}')
    write(Path("flags"), "--cse @flags @a.txt")
    for name in ("hunted/hunt.json", "hunted/results.json", "tests/lit.local.cfg", "included.td"):
        write(Path(name), "{}")
    before, answer = contents(), mlir_verify(*words.split())
    assert (answer.status, contents()) == (2, before)
    assert "would overwrite" in answer.err or "findings of a hunt" in answer.err


def test_an_output_keeps_its_permissions():
    write(Path("out.txt"), "old").chmod(0o600)
    assert mlir_verify(*SAME, "--output", "out.txt").status == 0
    assert ("unchanged" in Path("out.txt").read_text(), os.stat("out.txt").st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/{}"])
def test_a_log_is_appended_to(name):
    with write(Path("log"), "earlier\n").open("a") as log:
        command = [sys.executable, "-m", "verifier", *SAME, "--output", name.format(log.fileno())]
        subprocess.run(command, stdout=log if "stdout" in name else None, pass_fds=[log.fileno()], check=True)
        log.write("later\n")
    text = Path("log").read_text()
    assert (text[:8], "unchanged" in text, text[-6:]) == ("earlier\n", True, "later\n")


def test_another_tools_results_are_not_taken_for_a_report():
    write(Path("R/results.json"), json.dumps({"files": ["src/main.c"]}))
    write(Path("R/src/main.c"), "mine")
    before = contents()
    assert (mlir_verify(*SAME, "--report-dir", "R").status, contents()) == (2, before)


def test_an_edited_index_is_refused(earlier):
    write(Path("R/index.md"), "mine")
    assert (mlir_verify(*SAME, "--report-dir", "R").status, Path("R/index.md").read_text()) == (2, "mine")


def test_an_edited_reproducer_stays(earlier):
    write(Path("R/old/issue.md"), "mine")
    assert mlir_verify(*SAME, "--report-dir", "R").status == 0
    assert os.listdir("R/old") == ["issue.md"]


def test_inputs_in_the_folder_stay_until_a_run_that_does_not_read_them(earlier):
    files = sorted(os.listdir("R/old"))
    mlir_verify("check", "R/old/before.mlir", "R/old/before.mlir", "--report-dir", "R")
    assert sorted(os.listdir("R/old")) == files
    mlir_verify(*SAME, "--report-dir", "R")
    assert not Path("R/old").exists()


def test_a_full_disk_leaves_the_earlier_report(earlier):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    folder, run = ReportFolder(Path("R")), Run("check", findings=[refutation("new")])
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier["R/index.html"]) // 2, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write R/index\.html"):
            folder.write(run)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == earlier


def signalling(monkeypatch, *names):
    """Has SIGTERM arrive as each of these steps of a session begins."""

    def after_a_signal(step):
        return lambda *args, **named: signal.raise_signal(signal.SIGTERM) or step(*args, **named)

    for name in names:
        monkeypatch.setattr(session, name, after_a_signal(getattr(session, name)))


def test_a_stopped_run_leaves_the_earlier_report(earlier, monkeypatch):
    signalling(monkeypatch, "drain_with_joins")
    answer = mlir_verify(*SAME, "--report-dir", "R", "--format", "json")
    assert (answer.status, answer.report["interrupted"], contents()) == (130, True, earlier)


@pytest.mark.parametrize("steps", [["drain_with_joins", "excuse_specialised"], ["render"]])
def test_no_signal_loses_the_report(monkeypatch, steps):
    monkeypatch.setattr("verifier.cli._REPEAT_SECONDS", float("inf"))
    signalling(monkeypatch, *steps)
    assert mlir_verify(*SAME, "--report-dir", "R", "--format", "json", "--output", "out").status == 130
    assert json.loads(Path("out").read_text())["results"] == json.loads(Path("R/results.json").read_text())["results"]
