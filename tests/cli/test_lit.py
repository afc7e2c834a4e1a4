from support.command import adds, as_json, script, write

SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.yield
  }
}
"""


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
    ]
    assert answer.report["summary"]["skipped"] == {
        "the compiler refuses the flags": 1,
        "the compiler cannot read the input": 1,
    }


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
    chunks = [adds(f"f{n}", 1) if n % 2 else "func.func @bad() { no.such_op }\n" for n in range(20)]
    file = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s -split-input-file -cse\n", "// -----\n".join(chunks))
    compiler = script(tmp_path / "counting-opt", f'echo >> {tmp_path}/runs; exec {mlir_opt} "$@"')
    answer = as_json("lit", "--mlir-opt", compiler, file)
    assert len(answer.results) == len(answer.report["skipped"]) == 10
    assert all(f"a.mlir:{each['location']['line']}:" in each["detail"] for each in answer.report["skipped"])
    assert (tmp_path / "runs").read_text().count("\n") < 6
