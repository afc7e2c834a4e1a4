"""`check` has a compiler verify the target."""

import os

import pytest
from support.command import adds, as_json, script, write

import verifier

SOURCE = "func.func @f(%x: i32) {\n  return\n}\n"
NEW_OP = '  %y = "arith.frobnicate"(%x) : (i32) -> i32\n'
DEAD = SOURCE.replace("}", f"^dead:\n{NEW_OP}  return\n}}")
LIVE = SOURCE.replace("  return", f"{NEW_OP}  return")
READS_GLOBAL = """memref.global "private" @g : memref<i32>
func.func @f() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
"""
BEFORE, AFTER = adds("f", 1), adds("f", 1).replace("%x, %c", "%c, %x")
PLUG_IN = """from verifier.semantics import op

@op("%s", operands="x", results="result", syntax="$x attr-dict `:` type($x) `->` type($result)")
def same(run, op, x):
    return x
"""


@pytest.fixture
def on_path(tmp_path, monkeypatch, mlir_opt):
    """Puts the compiler first on PATH, behind a shell command that may answer in its place. Gives its log of runs."""

    def install(command=":"):
        body = f'echo >> {tmp_path}/runs; input=$(cat)\n{command}\necho "$input" | {mlir_opt} "$@"'
        monkeypatch.setenv("PATH", f"{script(tmp_path / 'bin/mlir-opt', body).parent}:{os.environ['PATH']}")
        return write(tmp_path / "runs")

    monkeypatch.delenv("MLIR_OPT", raising=False)
    install()
    return install


@pytest.fixture
def check(tmp_path, on_path):
    """The kind, or else the verdict, by name."""

    def run(before, after, *flags):
        files = write(tmp_path / "a.mlir", before), write(tmp_path / "b.mlir", after)
        return {r["name"]: r["kind"] or r["verdict"] for r in as_json("check", *files, "--timeout", 60, *flags).results}

    return run


def on_target(action, unless="--version"):
    """A shell command that acts on AFTER alone."""
    return f'case "$* $input" in *{unless}*) ;; *"%c, %x"*) {action};; esac'


REJECTS = "echo \"<stdin>:3:3: error: 'arith.addi' op is wrong\" >&2; exit 1"


def test_an_op_that_does_not_exist_is_invalid_even_where_it_never_runs(check, mlir_opt):
    assert check(SOURCE + adds("g", 1), DEAD + adds("g", 1), "--mlir-opt", mlir_opt) == {
        "f": "invalid-ir",
        "g": "proved",
    }
    assert verifier.check(SOURCE, DEAD, timeout=60).results[0].verdict == "unsupported"  # it may be a newer op


def test_one_file_with_both_sides(tmp_path, mlir_opt):
    def kinds(source, target):
        file = write(tmp_path / "a.mlir", source.replace("@f", "@src"), target.replace("@f", "@tgt"))
        return [each["kind"] for each in as_json("check", file, "--timeout", 60, "--mlir-opt", mlir_opt).results]

    assert (kinds(SOURCE, DEAD), kinds(DEAD, SOURCE)) == (["invalid-ir"], [None])


def test_an_invalid_global(check):
    assert check(READS_GLOBAL, READS_GLOBAL.replace("private", "hidden"))["f"] == "invalid-ir"
    unused = 'memref.global "private" @g : memref<i32> {alignment = 3}\n'
    assert check(SOURCE, SOURCE + unused) == {"(module)": "invalid-ir", "f": "proved"}


def test_an_op_that_may_be_newer_is_invalid_only_for_a_compiler_that_was_named(check, mlir_opt):
    assert check(SOURCE, LIVE) == {"f": "unsupported"}
    assert check(SOURCE, LIVE, "--mlir-opt", mlir_opt) == {"f": "invalid-ir"}


def test_a_compiler_that_rejects_the_source_too_has_no_say(check):
    assert check(DEAD, DEAD.replace("%y", "%z") + "// changed") == {"f": "proved"}


@pytest.mark.parametrize("name", ["arith.same", "my.same"])
@pytest.mark.parametrize("form", ['"%s"(%%x) : (i32) -> i32', "%s %%x : i32 -> i32"])
def test_an_op_of_a_plug_in_is_not_invalid(tmp_path, check, mlir_opt, name, form):
    after = BEFORE.replace("%sum = arith.addi %x", f"%same = {form % name}\n  %sum = arith.addi %same")
    plug_in = write(tmp_path / "mine.py", PLUG_IN % name)
    assert check(BEFORE, after, "--encoding", plug_in, "--mlir-opt", mlir_opt) == {"f": "proved"}


def test_an_error_that_an_unregistered_dialect_may_cause_refutes_nothing(check, mlir_opt):
    # The type may well be one that a memref can hold.
    after = SOURCE + 'memref.global "private" @t : memref<2x!my.type>\n'
    assert check(SOURCE, after, "--mlir-opt", mlir_opt) == {"(module)": "unsupported", "f": "proved"}


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (on_target(REJECTS, unless="very-unsafe"), "invalid-ir"),
        (on_target("echo '<stdin>:3:3: error: expected a colon' >&2; exit 1"), "unsupported"),
        ("[ $1 = --version ] && echo LLVM version 19.1.7 && exit; " + on_target(REJECTS, "very-unsafe"), "proved"),
        (on_target("kill -SEGV $$"), "unknown"),
        (on_target("kill -XCPU $$"), "unknown"),
        ("exit 1", "proved"),
    ],
    ids=["verifier", "parser", "older", "crash", "timeout", "broken"],
)
def test_only_the_verifier_of_a_recent_compiler_on_path_refutes(check, on_path, command, verdict):
    on_path(command)
    assert check(BEFORE, AFTER).get("f") == verdict


def test_a_pair_of_files_costs_one_run_and_identical_files_none(check, on_path):
    runs = on_path()
    check(BEFORE, BEFORE)
    assert runs.read_text() == ""
    assert check(BEFORE + adds("g", 1), AFTER + AFTER.replace("@f", "@g")) == {"f": "proved", "g": "proved"}
    assert runs.read_text() == "\n"


def test_the_cache_holds_no_compilers_opinion(tmp_path, check, on_path):
    verdicts = []
    for command in (":", on_target(REJECTS, unless="very-unsafe"), ":"):
        on_path(command)
        verdicts.append(check(BEFORE, AFTER, "--cache", tmp_path / "cache")["f"])
    assert verdicts == ["proved", "invalid-ir", "proved"]
