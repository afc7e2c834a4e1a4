import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support.command import adds, as_json, script, write

UPLIFT = "--test-scf-uplift-while-to-for"

# MLIR 22 turns this into a loop whose exit value is one step short.
COUNTING = """func.func @count(%from: index, %to: index) -> index {
  %one = arith.constant 1 : index
  %last = scf.while (%i = %from) : (index) -> index {
    %more = arith.cmpi slt, %i, %to : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%j: index):
    %next = arith.addi %j, %one : index
    scf.yield %next : index
  }
  return %last : index
}
"""


@pytest.fixture
def faulty(tmp_path, mlir_opt):
    """Makes a compiler that runs `action` when it canonicalizes an input that matches `when`."""

    def make(action, when="@bad"):
        return script(
            tmp_path / "faulty-opt",
            f"""input=$(cat)
case "$*" in *-canonicalize*) if echo "$input" | tr -d '\\n' | grep -q '{when}'; then {action}; fi;; esac
echo "$input" | {mlir_opt} "$@" """,
        )

    return make


@pytest.fixture
def two(tmp_path):
    return write(tmp_path / "two.mlir", adds("good", 0), adds("bad", 0))


@pytest.mark.parametrize("compiler", ["mlir_opt", "mlir_opt_19"])
def test_results_point_into_the_users_file(tmp_path, request, compiler):
    file = write(tmp_path / "a.mlir", adds("kept", 1), "// -----\n\n", adds("folded", 0))
    answer = as_json(
        "opt", "--mlir-opt", request.getfixturevalue(compiler), file, "--", "-canonicalize", "-split-input-file"
    )
    assert answer.status == 0
    assert [(r["name"], r["changed"], r["location"]["file"], r["location"]["line"]) for r in answer.results] == [
        ("kept", False, str(file), 1),
        ("folded", True, str(file), 8),
    ]


@pytest.mark.parametrize(
    "flags", [["--cse", UPLIFT, "--sccp"], [f"--pass-pipeline=builtin.module(cse,{UPLIFT[2:]},sccp)"]]
)
def test_each_pass_names_the_pass_and_the_pattern(tmp_path, mlir_opt, flags):
    answer = as_json("opt", "--mlir-opt", mlir_opt, "--each-pass", write(tmp_path / "a.mlir", COUNTING), "--", *flags)
    [wrong] = [result for result in answer.results if result["verdict"] == "refuted"]
    assert (len(answer.results), wrong["pass"], wrong["pattern"]) == (3, UPLIFT[2:], "UpliftWhileOp")
    assert [each["name"] for each in wrong["counterexample"]["inputs"]] == ["%from", "%to"]
    assert "scf.while" in wrong["before"]


@pytest.mark.parametrize("flag", ["--sccp", "--remove-dead-values"])
def test_a_private_function_may_be_fitted_to_its_callers(tmp_path, mlir_opt, flag):
    use = "%r" if flag == "--sccp" else "%two"
    caller = f"""func.func @caller() -> i32 {{
      %two = arith.constant 2 : i32
      %r = call @helper(%two) : (i32) -> i32
      return {use} : i32
    }}"""
    answer = as_json(
        "opt", "--mlir-opt", mlir_opt, write(tmp_path / "a.mlir", adds("helper", 1, "private"), caller), "--", flag
    )
    assert (answer.status, answer.verdicts) == (0, {"caller": "proved"})
    assert [each["function"] for each in answer.report["skipped"]] == ["helper"]


def test_a_private_function_that_no_caller_excuses_is_refuted(tmp_path, mlir_opt):
    file = write(tmp_path / "a.mlir", COUNTING.replace("func.func", "func.func private"))
    assert as_json("opt", "--mlir-opt", mlir_opt, file, "--", UPLIFT).verdicts == {"count": "refuted"}


def test_a_crash_is_pinned_on_its_function(two, faulty):
    answer = as_json("opt", "--mlir-opt", faulty("kill -SEGV $$"), two, "--", "--canonicalize")
    assert (answer.status, answer.verdicts) == (1, {"good": "proved", "bad": "refuted"})
    [crash] = [result for result in answer.results if result["kind"] == "crash"]
    assert crash["command"].endswith("two.mlir --canonicalize")


def test_a_crash_that_takes_two_functions_is_kept(two, faulty):
    answer = as_json("opt", "--mlir-opt", faulty("kill -ABRT $$", "@good.*@bad"), two, "--", "--canonicalize")
    assert answer.verdicts == {"good": "proved", "bad": "proved", "(module)": "refuted"}


def test_a_compiler_that_is_killed_refutes_nothing(two, faulty):
    answer = as_json("opt", "--mlir-opt", faulty("kill -KILL $$"), two, "--", "--canonicalize")
    assert (answer.status, answer.verdicts) == (3, {"good": "proved", "bad": "unknown"})


def test_a_compiler_that_hangs_is_unknown(tmp_path, faulty):
    file = write(tmp_path / "a.mlir", adds("bad", 0))
    answer = as_json("opt", "--timeout", "0.5", "--mlir-opt", faulty("sleep 600"), file, "--", "--canonicalize")
    assert (answer.status, answer.verdicts) == (3, {"bad": "unknown"})


def test_a_pass_that_declines_refutes_nothing(two, faulty):
    answer = as_json("opt", "--mlir-opt", faulty("echo 'error: no thanks' >&2; exit 1"), two, "--", "--canonicalize")
    assert (answer.status, answer.verdicts) == (3, {"good": "proved", "bad": "unsupported"})
    assert "error: no thanks" in answer.results[0]["reason"]


@pytest.mark.parametrize(
    ("action", "verdict"), [("echo error: no >&2; exit 1", "unsupported"), ("kill -XCPU $$", "unknown")]
)
def test_a_failure_that_takes_two_functions_is_kept(two, faulty, action, verdict):
    compiler = faulty(action, "@good.*@bad")
    answer = as_json("opt", "--mlir-opt", compiler, two, "--", "--canonicalize")
    assert answer.verdicts == {"good": "proved", "bad": "proved", "(module)": verdict}


def test_a_response_file_is_expanded_and_a_stray_word_is_an_error(tmp_path, two, mlir_opt):
    outer = write(tmp_path / "outer.rsp", f"--cse\n'@{write(tmp_path / 'inner.rsp', '--canonicalize')}'")
    words = "opt", "--mlir-opt", mlir_opt, two, "--", "--split-input-file"
    assert [each["changed"] for each in as_json(*words, f"@{outer}").results] == [True, True]
    write(tmp_path / "inner.rsp", f"@{outer}")
    assert [as_json(*words, word).status for word in (f"@{outer}", "@missing.rsp", "canonicalize")] == [2, 2, 2]


@pytest.mark.parametrize(
    "user",
    [
        """func.func private @each((i32) -> i32)
        func.func @f(%x: i32) {
          %g = func.constant @helper : (i32) -> i32
          func.call @each(%g) : ((i32) -> i32) -> ()
          return
        }""",
        """"my.export"() {what = @helper} : () -> ()
        func.func @f(%x: i32) {
          %unused = func.call @helper(%x) : (i32) -> i32
          return
        }""",
    ],
)
def test_a_private_function_whose_address_escapes_is_checked_as_a_public_one(tmp_path, faulty, user):
    compiler = faulty("""input=$(echo "$input" | sed 's/constant 1/constant 2/')""", "@helper")
    file = write(tmp_path / "a.mlir", adds("helper", 1, "private"), user)
    answer = as_json("opt", "--mlir-opt", compiler, file, "--", "--canonicalize", "--allow-unregistered-dialect")
    assert (answer.status, answer.verdicts["helper"]) == (1, "refuted")


def test_an_error_of_the_verifier_is_invalid_ir(two, faulty):
    compiler = faulty("""case "$*" in *verify-each=false*) ;; *) echo 'error: does not dominate' >&2; exit 1;; esac""")
    answer = as_json("opt", "--mlir-opt", compiler, two, "--", "--canonicalize")
    assert {r["name"]: r["kind"] for r in answer.results} == {"good": None, "bad": "invalid-ir"}


def test_base_opt(tmp_path, faulty, mlir_opt):
    file = write(tmp_path / "a.mlir", adds("bad", 1))
    broken = faulty("kill -SEGV $$")
    for new, old, status, standing in [
        (broken, mlir_opt, 1, "new"),
        (mlir_opt, broken, 0, "repaired"),
        (broken, broken, 0, "known"),
    ]:
        answer = as_json("opt", "--mlir-opt", new, "--base-opt", old, file, "--", "--canonicalize")
        assert answer.status == status
        assert {r["name"]: r.get("standing") for r in answer.results} == {"bad": standing}


def test_bad_usage(two, tmp_path, mlir_opt):
    unreadable = write(tmp_path / "bad.mlir", "\nnonsense")
    for compiler, file, flag, message in [
        ("no-such-opt", two, "--cse", "--mlir-opt"),
        (mlir_opt, two, "--no-such-pass", "Unknown command line argument"),
        (mlir_opt, two, "--pass-pipeline=builtin.module(no-such-pass)", "no-such-pass"),
        (mlir_opt, unreadable, "--cse", "bad.mlir:2:1"),
    ]:
        answer = as_json("opt", "--mlir-opt", compiler, file, "--", flag)
        assert answer.status == 2
        assert message in answer.err


def test_ctrl_c_reports_what_is_known_and_leaves_no_child(tmp_path, faulty):
    for name in ("a_good", "bad"):
        write(tmp_path / f"tests/{name}.mlir", "// RUN: mlir-opt %s -canonicalize\n", adds(name, 1))
    noted = tmp_path / "pid"
    compiler = faulty(f"echo $$ > {noted}.new; mv {noted}.new {noted}; exec sleep 600")
    words = ["lit", "--format=json", "--jobs=1", "--timeout=100", "--mlir-opt", compiler, tmp_path / "tests"]
    with subprocess.Popen(
        [sys.executable, "-m", "verifier", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as run:
        while not noted.exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        out, err = run.communicate()
    report = json.loads(out)
    assert (run.returncode, err, report["interrupted"]) == (130, b"", True)
    assert [result["name"] for result in report["results"]] == ["a_good"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(noted.read_text()), 0)
