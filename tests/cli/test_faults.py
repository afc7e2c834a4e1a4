"""A fault of the machine, or of ours, costs little and is never taken for a verdict."""

import errno
import os
import signal
import tempfile
from pathlib import Path

import pytest
from support.command import adds, as_json, script, write

from verifier.comparison import comparing


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --cse\n", adds("f", 1))


@pytest.fixture
def compiler(tmp_path, mlir_opt):
    """Makes a compiler that runs a shell command when it has IR to write, by default only after a pass."""

    def make(command, pattern="*--cse*output.mlir"):
        return script(tmp_path / "opt", f'case "$*" in {pattern}) {command};; esac; exec {mlir_opt} "$@"')

    return make


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60", "crash"),
        ("==7==WARNING: MemorySanitizer: use-of-uninitialized-value", "crash"),
        ("Pass.cpp:3:9: runtime error: signed integer overflow", "crash"),
        ("==7==ERROR: LeakSanitizer: detected memory leaks", None),
        ("==7==ERROR: AddressSanitizer: out of memory: allocator is trying to allocate 0x10 bytes", None),
        ("<stdin>:2:1: error: ERROR: AddressSanitizer: is only quoted", None),
    ],
)
def test_a_sanitizers_report_is_a_crash(compiler, message, kind):
    answer = as_json("lit", "t.mlir", "--mlir-opt", compiler(f"echo '{message}' >&2; exit 1"))
    assert (answer.status, answer.results[0]["kind"]) == (1 if kind else 3, kind)


@pytest.mark.parametrize("with_base", [False, True])
def test_a_disk_that_is_full_for_the_compiler_is_an_error(compiler, mlir_opt, with_base):
    full = compiler(f"exec {mlir_opt} -o /dev/full")
    answer = as_json("lit", "t.mlir", "--mlir-opt", full, *["--base-opt", full] * with_base)
    assert (answer.status, "No space left on device" in answer.err) == (2, True)


def test_a_tmpdir_that_fills_up_is_an_error(monkeypatch, mlir_opt):
    command, make = os.getpid(), tempfile.mkdtemp

    def full_for_workers(*args, **named):
        if os.getpid() != command:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
        return make(*args, **named)

    monkeypatch.setattr(tempfile, "mkdtemp", full_for_workers)
    answer = as_json("lit", "t.mlir", "--mlir-opt", mlir_opt, "--base-opt", mlir_opt)
    assert (answer.status, "No space left on device" in answer.err) == (2, True)


@pytest.mark.parametrize(
    ("fault", "pattern", "status"),
    [
        ("kill -KILL $$", "*--cse*output.mlir", 3),
        ("kill -KILL $PPID", "*--cse*output.mlir", 3),
        ("exit 127", "*--cse*output.mlir", 2),
        ("echo no licence >&2; exit 1", "*", 2),
        ("echo 'error: declined' >&2; exit 1", "*--cse*output.mlir", 0),
    ],
)
def test_only_what_both_builds_do_themselves_is_known(compiler, fault, pattern, status):
    both = compiler(fault, pattern)
    assert as_json("lit", "t.mlir", "--mlir-opt", both, "--base-opt", both).status == status


def test_a_worker_that_is_killed_while_parsing_costs_nothing(monkeypatch, mlir_opt):
    parse = comparing.modules_of

    def killed_once(*args):
        if not os.path.exists("killed"):
            write(Path("killed"))
            signal.raise_signal(signal.SIGKILL)
        return parse(*args)

    monkeypatch.setattr(comparing, "modules_of", killed_once)
    assert (as_json("lit", "t.mlir", "--mlir-opt", mlir_opt).status, os.path.exists("killed")) == (0, True)


def test_an_exception_of_ours_costs_one_function(monkeypatch):
    check = comparing.check_function
    monkeypatch.setattr(comparing, "check_function", lambda pair, *rest: {"f": check}[pair.source_name](pair, *rest))
    file = write(Path("a.mlir"), adds("f", 1), adds("g", 1))
    answer = as_json("check", file, file)
    assert (answer.status, answer.verdicts) == (3, {"f": "proved", "g": "unknown"})


def test_an_exception_of_ours_is_no_refutation(monkeypatch):
    monkeypatch.setattr("verifier.cli.session.render", lambda *args, **named: 1 / 0)
    answer = as_json("check", "t.mlir", "t.mlir")
    assert (answer.status, "internal error (ZeroDivisionError" in answer.err) == (2, True)


def test_a_missing_library_has_the_users_path_and_is_not_tried_for_each_function(tmp_path, compiler):
    run_line = "// RUN: mlir-opt %s --transform-preload-library=transform-library-paths=%S/gone.mlir\n"
    logging = compiler(f'tee -a {tmp_path}/inputs | mlir-opt-22 "$@"; exit', "*preload*output.mlir")
    answer = as_json("lit", write(Path("u.mlir"), run_line, adds("f", 1), adds("g", 1)), "--mlir-opt", logging)
    assert [str(tmp_path / "gone.mlir") in each["reason"] for each in answer.results] == [True, True]
    assert Path("inputs").read_text().count("@f") == 2  # with the verifier, and without
