"""Small limits, closed streams, slips, and files as people save them."""

import os
import subprocess
import sys

import pytest
from support.command import adds, as_json, write
from support.long_loops import until
from support.rules import rule

SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "tabs and no last newline": lambda text: text.replace(" ", "\t").rstrip().encode(),
}


def command(*words, **options):
    words = [sys.executable, "-m", "verifier", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, **options)


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(tmp_path, saved):
    program, rules = tmp_path / "my größe.mlir", tmp_path / "my größe.rewrite"
    program.write_bytes(SAVED[saved]("// 関数\n" + adds("f", 1)))
    rules.write_bytes(SAVED[saved]("// 規則\n" + rule()))
    assert as_json("check", program, write(tmp_path / "b.mlir", adds("f", 2))).verdicts == {"f": "refuted"}
    assert as_json("prove", rules).verdicts == {"demo": "proved"}


def test_a_missing_arrow_in_a_rule_is_named(tmp_path):
    answer = as_json("prove", write(tmp_path / "a.rewrite", rule("any @f in function(index) index")))
    assert (answer.status, "expected '->'" in answer.err) == (2, True)


def test_a_modest_limit_of_memory_is_enough_for_a_small_function(tmp_path):
    files = write(tmp_path / "a.mlir", until("ult")), write(tmp_path / "b.mlir", until("ne"))
    assert command("check", *files, "--memory", 250, "--timeout", 60).returncode == 1


@pytest.mark.parametrize(("closed", "after", "status"), [(0, "-", 2), (1, "a.mlir", 0), (2, "missing.mlir", 2)])
def test_a_closed_stream_is_no_crash(tmp_path, closed, after, status):
    write(tmp_path / "a.mlir", adds("f", 1))
    done = command("check", "a.mlir", after, cwd=tmp_path, preexec_fn=lambda: os.close(closed))
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
