import pytest
from support.command import adds, as_json, script, write

SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.yield
  }
}
"""
UNREADABLE = "func.func @bad() { no.such_op } // expected-error {{not found}}\n"


def test_results_are_keyed_and_nothing_is_lost(tmp_path, mlir_opt):
    file = write(
        tmp_path / "a.mlir",
        "// RUN: mlir-opt %s -split-input-file -cse | mlir-opt -canonicalize | FileCheck %s\n",
        "// RUN: mlir-opt %s -no-such-pass\n",
        adds("f", 0),
        "// -----\n",
        adds("f", 1),
        "func.func @unreadable() {\n  no.such_op\n  return\n}\n",
    )
    answer = as_json("lit", "--mlir-opt", mlir_opt, file)
    assert [(r["run_line"], r["chunk"], r["name"], r["changed"], r["location"]["line"]) for r in answer.results] == [
        (1, 0, "f", True, 3),
        (1, 1, "f", False, 9),
        (1, 1, "unreadable", True, 14),
        (2, 0, "(module)", True, 2),
    ]
    reasons = [each["reason"].partition(":")[0] for each in answer.results if each["verdict"] == "unsupported"]
    assert (answer.status, reasons) == (3, ["the compiler cannot read the input", "the compiler refuses the flags"])


def test_a_downstream_compiler_and_a_transform_library(tmp_path, mlir_opt):
    folder = tmp_path / "with space"
    write(folder / "td/script.mlir", SCRIPT)
    flags = "-transform-preload-library='transform-library-paths=%p/td/script.mlir' -transform-interpreter"
    file = write(folder / "a.mlir", f"// RUN: foo-opt %s {flags}\n", adds("f", 0))
    answer = as_json("lit", "--mlir-opt", script(tmp_path / "foo-opt", f'exec {mlir_opt} "$@"'), file)
    assert [(r["verdict"], r["changed"]) for r in answer.results] == [("proved", True)]


def test_a_test_writes_nothing_outside_the_scratch_folder(tmp_path, mlir_opt, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snapshots = " ".join(f"-snapshot-op-locations=filename={path}" for path in ("%s", "%S/a", "b", f"{tmp_path}/c"))
    text = f"// RUN: mlir-opt %s {snapshots} -o %S/d > %S/e; touch %S/f\n" + adds("f", 0)
    file = write(tmp_path / "a.mlir", text)
    assert as_json("lit", "--mlir-opt", mlir_opt, file).verdicts == {"f": "proved"}
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], text)


def test_chunks_share_runs_of_the_compiler_even_where_some_fail(tmp_path, mlir_opt):
    chunks = [adds(f"f{n}", 1) if n % 2 else UNREADABLE for n in range(20)]
    file = write(
        tmp_path / "a.mlir",
        "// RUN: mlir-opt %s -split-input-file -verify-diagnostics -cse\n",
        "// -----\n".join(chunks),
    )
    compiler = script(tmp_path / "counting-opt", f'echo >> {tmp_path}/runs; exec {mlir_opt} "$@"')
    answer = as_json("lit", "--mlir-opt", compiler, file)
    assert len(answer.results) == len(answer.report["skipped"]) == 10
    assert all(f"a.mlir:{each['location']['line']}:" in each["detail"] for each in answer.report["skipped"])
    assert (tmp_path / "runs").read_text().count("\n") < 6


def beside_a_good_test(folder):
    return write(folder / "good.mlir", "// RUN: mlir-opt %s -cse\n", adds("good", 1)).parent


@pytest.mark.parametrize(
    ("command", "body", "status"),
    [
        ("mlir-opt %s -split-input-file %opt_flags", adds("f", 0), 3),
        ("mlir-opt %S/missing.mlir -cse", "", 3),
        ("mlir-opt %s -cse", UNREADABLE, 3),
        ("mlir-opt %s -cse -verify-diagnostics", UNREADABLE.replace("not found", "something else"), 3),
        ("mlir-opt %s -cse", adds("twice", 1) + adds("twice", 1) + adds("other", 1), 3),
        ("mlir-opt %s -cse -verify-diagnostics", UNREADABLE + adds("f", 1), 0),
        ("not mlir-opt %s", UNREADABLE, 0),
        ("FileCheck %s", "", 0),
    ],
)
def test_only_what_needs_no_check_is_skipped(tmp_path, mlir_opt, command, body, status):
    write(tmp_path / "a.mlir", f"// RUN: {command}\n", body)
    assert as_json("lit", "--mlir-opt", mlir_opt, beside_a_good_test(tmp_path)).status == status


def test_a_dangling_link_fails_until_it_is_in_the_baseline(tmp_path, mlir_opt):
    (tmp_path / "a.mlir").symlink_to(tmp_path / "gone")
    words = "lit", "--mlir-opt", mlir_opt, beside_a_good_test(tmp_path)
    baseline = "--baseline", tmp_path / "known.json"
    assert as_json(*words).verdicts == {"(module)": "unsupported", "good": "proved"}
    as_json(*words, *baseline, "--update-baseline")
    assert as_json(*words, *baseline).status == 0


def test_a_crash_on_reading_is_a_crash(tmp_path, mlir_opt):
    body = f'input=$(cat); case "$input" in *@bad*) kill -SEGV $$;; esac; echo "$input" | {mlir_opt} "$@"'
    file = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s -cse\n", adds("bad", 1), adds("good", 1))
    answer = as_json("lit", "--mlir-opt", script(tmp_path / "opt", body), file)
    assert (answer.status, {r["name"]: r["kind"] for r in answer.results}) == (1, {"bad": "crash", "good": None})


def test_an_expected_error_does_not_hide_a_changed_global(tmp_path, mlir_opt):
    body = f"""case "$*" in *-cse*) sed 's/dense<1>/dense<2>/';; *) cat;; esac | {mlir_opt} "$@" """
    parts = "memref.global @g : memref<i32> = dense<1>\n", adds("f", 1), UNREADABLE, adds("h", 1)
    file = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s -cse -verify-diagnostics\n", *parts)
    answer = as_json("lit", "--mlir-opt", script(tmp_path / "opt", body), file)
    assert [each["name"] for each in answer.results if each["verdict"] != "proved"] == ["g"]


def test_a_new_build_may_not_decline_what_the_old_one_proves(tmp_path, mlir_opt):
    body = f"""input=$(cat)
case "$* $input" in *-cse*@bad*) echo 'error: no thanks' >&2; exit 1;; esac; echo "$input" | {mlir_opt} "$@" """
    run = "// RUN: mlir-opt %s -cse -verify-diagnostics\n// expected-error {{no thanks}}\n"
    write(tmp_path / "a.mlir", run, adds("bad", 1))
    words = "lit", "--mlir-opt", script(tmp_path / "new-opt", body), beside_a_good_test(tmp_path)
    assert as_json(*words).status == 0
    answer = as_json(*words, "--base-opt", mlir_opt)
    assert (answer.status, answer.verdicts) == (3, {"bad": "unsupported", "good": "proved"})


def test_a_comment_may_hold_any_bytes(tmp_path, mlir_opt):
    (tmp_path / "a.mlir").write_bytes(("// RUN: mlir-opt %s -canonicalize\n// é\n" + adds("f", 0)).encode("latin-1"))
    assert as_json("lit", "--mlir-opt", mlir_opt, tmp_path).verdicts == {"f": "proved"}
