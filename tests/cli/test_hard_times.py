"""Small limits, closed streams, slips, and files as people save them."""

import os
import subprocess
import sys

import pytest
from support.command import adds, as_json, script, write
from support.long_loops import until
from support.rules import rule

from verifier.compilers import compiler
from verifier.ir import source
from verifier.options import Options
from verifier.sources.file_pairs import compare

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


def test_utf_16_is_named(tmp_path):
    (file := tmp_path / "a.mlir").write_text(adds("f", 1), encoding="utf-16")
    answer = as_json("check", file, file)
    assert (answer.status, "UTF-16" in answer.err) == (2, True)


def test_an_empty_file_of_flags_is_no_success(tmp_path, mlir_opt):
    answer = as_json("opt", write(tmp_path / "a.mlir", adds("f", 1)), "--", f"@{write(tmp_path / 'flags')}")
    assert (answer.status, "name the passes" in answer.err) == (2, True)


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


@pytest.mark.parametrize(("full", "words"), [(1, "--version"), (1, "ops"), (2, "check missing.mlir"), (2, "check")])
def test_a_stream_on_a_full_disk_is_no_refutation(tmp_path, full, words):
    done = command(*words.split(), cwd=tmp_path, preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), full))
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_baseline_has_the_limit_of_any_file(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 1000)
    file = write(tmp_path / "a.mlir", adds("f", 1))
    answer = as_json("check", file, file, "--baseline", write(tmp_path / "known.json", "0" * 1001))
    assert (answer.status, "over the limit" in answer.err) == (2, True)


def test_the_time_limit_holds_for_a_compiler_that_answers_nothing(tmp_path, monkeypatch):
    limits = []

    def hang(command, text, seconds, *rest):
        limits.append(seconds)
        raise subprocess.TimeoutExpired(command, seconds)

    monkeypatch.setattr(compiler, "run_child", hang)
    assert compiler.Compiler.find(str(script(tmp_path / "opt", "")), timeout=4).refusal(["--cse"]) is None
    assert limits == [4, 4]


def test_the_time_limit_holds_for_parsing_one_huge_function(tmp_path):
    file = str(write(tmp_path / "a.mlir", adds("f", 1), "// padding\n" * 100_000))
    [task] = compare(file, file, Options(timeout=1))
    assert task.deadline < 3
