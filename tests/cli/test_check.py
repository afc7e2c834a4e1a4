import errno
import json
import os
import subprocess
import sys

import pytest
from support.command import adds, as_json, mlir_verify, write

COMMUTED = adds("right", 1).replace("%x, %c", "%c, %x")


@pytest.fixture
def pair(tmp_path):
    before = write(tmp_path / "before.mlir", adds("same", 1), adds("right", 1), adds("wrong", 1))
    return before, write(tmp_path / "after.mlir", adds("same", 1), COMMUTED, adds("wrong", 2))


def test_two_files(pair):
    answer = as_json("check", *pair)
    assert answer.status == 1
    assert {r["name"]: (r["verdict"], r["changed"]) for r in answer.results} == {
        "same": ("proved", False),
        "right": ("proved", True),
        "wrong": ("refuted", True),
    }


def test_one_file(tmp_path):
    assert as_json("check", write(tmp_path / "a.mlir", adds("src", 1), adds("tgt", 2))).status == 1
    answer = as_json("check", write(tmp_path / "b.mlir", adds("src", 1)))
    assert answer.status == 2
    assert "@tgt" in answer.err


def test_folders_go_on_past_a_bad_file(tmp_path):
    for side in ("before", "after"):
        write(tmp_path / side / "deep/same.mlir", adds("same", 1))
    write(tmp_path / "after/new.mlir", adds("new", 1))
    answer = as_json("check", tmp_path / "before", tmp_path / "after")
    assert (answer.status, answer.verdicts) == (3, {"same": "proved", "new": "unsupported"})
    write(tmp_path / "before/new.mlir", "func.func @new( {")
    answer = as_json("check", tmp_path / "before", tmp_path / "after")
    assert (answer.status, answer.verdicts) == (2, {"same": "proved"})
    assert answer.report["skipped"][0]["location"]["file"].endswith("new.mlir")


@pytest.mark.parametrize("swap", [1, -1])
@pytest.mark.parametrize(("visibility", "status"), [("", 3), ("private", 0)])
def test_a_function_on_one_side_is_reported(tmp_path, visibility, status, swap):
    files = [
        write(tmp_path / "a.mlir", adds("f", 1), adds("lonely", 1, visibility)),
        write(tmp_path / "b.mlir", adds("f", 1)),
    ]
    answer = as_json("check", *files[::swap])
    assert answer.status == status
    assert "lonely" in answer.out


GLOBAL = "memref.global @g : memref<i32> = dense<1>\n"
PRIVATE = GLOBAL.replace("@g", '"private" @g')
NAMES_IT = '"my.export"() {what = @g} : () -> ()\n'
CIRCUIT = """"hw.module"() ({
^bb0(%a: i8, %b: i8):
  "hw.output"(%a) : (i8) -> ()
}) {sym_name = "pick"} : () -> ()
"""
VALUES = '%a = "my.a"() : () -> i8\n%b = "my.b"() : () -> i8\n"my.use"(%a) : (i8) -> ()\n'
BLOB = """memref.global constant @g : memref<1xi32> = dense_resource<blob>
{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
"""
HOLDER = '"my.unit"() ({ %s }) {sym_name = "unit"} : () -> ()'


@pytest.mark.parametrize(
    ("before", "after", "unsupported", "skipped"),
    [
        (GLOBAL, GLOBAL.replace("<1>", "<2>"), ["g"], []),
        (GLOBAL, "", ["g"], []),
        (GLOBAL, PRIVATE, ["g"], []),
        (BLOB, BLOB.replace("01000000", "02000000"), ["g"], []),
        ("", f"module @m {{ {GLOBAL} }}", ["m::g"], []),
        ('"my.op"() {a = 1} : () -> ()', '"my.op"() {a = 2} : () -> ()', ["(module)"], []),
        (VALUES, VALUES.replace("(%a)", "(%b)"), ["(module)"], []),
        (CIRCUIT, CIRCUIT.replace("(%a)", "(%b)"), ["pick"], []),
        ("my.table @t [1]", "my.table @t [2]", ["t"], []),
        ("module attributes {a.b} {}", "module {}", ["(module)"], []),
        (PRIVATE + NAMES_IT, PRIVATE.replace("<1>", "<2>") + NAMES_IT, ["g"], []),
        (adds("g", 1, "private") + NAMES_IT, NAMES_IT, ["g"], []),
        (PRIVATE, PRIVATE.replace("<1>", "<2>"), [], ["memref.global @g differs"]),
        (PRIVATE, "", [], ["memref.global @g is only in the source"]),
        ("func.func private @d(i32)", "func.func private @d(i64)", [], ["the declaration of @d differs"]),
        (GLOBAL, f"// moved\n{GLOBAL}", [], []),
        (HOLDER % adds("right", 1), HOLDER % COMMUTED, [], []),
    ],
    ids=lambda value: "",
)
def test_a_change_outside_the_functions_fails_unless_it_is_private(tmp_path, before, after, unsupported, skipped):
    files = write(tmp_path / "a.mlir", adds("f", 1), before), write(tmp_path / "b.mlir", adds("f", 1), after)
    answer = as_json("check", *files)
    assert [name for name, verdict in answer.verdicts.items() if verdict != "proved"] == unsupported
    assert [each["detail"] for each in answer.report["skipped"]] == skipped
    assert answer.status == (3 if unsupported else 0)


def test_a_changed_global_can_be_excused(tmp_path):
    files = write(tmp_path / "a.mlir", GLOBAL), write(tmp_path / "b.mlir", GLOBAL.replace("<1>", "<2>"))
    baseline = "--baseline", tmp_path / "known.json"
    as_json("check", *files, *baseline, "--update-baseline")
    assert [as_json("check", *files, *flags).status for flags in ((), baseline, ("--fail-on", "refuted"))] == [3, 0, 0]


def test_a_link_to_a_folder_is_followed_and_a_cycle_ends(tmp_path):
    for side, constant in (("before", 1), ("after", 2)):
        write(tmp_path / f"elsewhere-{side}/a.mlir", adds("f", constant))
        (tmp_path / side).mkdir()
        (tmp_path / side / "linked").symlink_to(tmp_path / f"elsewhere-{side}")
        (tmp_path / side / "again").symlink_to(tmp_path / side)
    assert [each["verdict"] for each in as_json("check", tmp_path / "before", tmp_path / "after").results] == [
        "refuted"
    ]


def test_many_functions_each_get_one_result(tmp_path):
    before = write(tmp_path / "a.mlir", *(adds(f"f{n}", 1) for n in range(70)))
    after = write(tmp_path / "b.mlir", before.read_text().replace("%x, %c", "%c, %x"))
    assert sorted(r["name"] for r in as_json("check", before, after).results) == sorted(f"f{n}" for n in range(70))


def test_policy_and_baseline(pair, tmp_path):
    baseline = ("--baseline", tmp_path / "known.json")
    assert as_json("check", *pair, "--fail-on", "unknown,bounded").status == 0
    assert as_json("check", *pair, *baseline).status == 2
    assert as_json("check", *pair, *baseline, "--update-baseline").status == 0
    write(pair[1], adds("wrong", 2), adds("same", 1), COMMUTED)
    assert as_json("check", *pair, *baseline).status == 0
    write(pair[1], adds("wrong", 2), adds("same", 3), COMMUTED)
    assert as_json("check", *pair, *baseline).status == 1


@pytest.mark.parametrize(
    "words",
    [
        ["--timeout", "nan"],
        ["--jobs", "0"],
        ["--memory", 2**64],
        ["--fail-on", "wrong"],
        ["--update-baseline"],
        ["--output", "no/such/folder/report"],
        ["--encoding", "no-such-file.py"],
        ["--assume", "%x >"],
    ],
)
def test_bad_usage(pair, words):
    answer = mlir_verify("check", *pair, *words)
    assert (answer.status, answer.out) == (2, "")
    assert "error" in answer.err


@pytest.mark.parametrize("text", ["", "func.func @f() {\n  return %nothing : i32\n}"])
def test_bad_input(tmp_path, text):
    file = write(tmp_path / "bad.mlir", text)
    answer = mlir_verify("check", file, file)
    assert answer.status == 2
    assert "bad.mlir:" in answer.err


def test_a_full_disk_leaves_the_old_report(pair, tmp_path, monkeypatch):
    report = write(tmp_path / "out/report.json")
    assert as_json("check", pair[0], pair[0], "--output", report).out == ""

    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fchmod", fill)
    assert as_json("check", pair[0], pair[0], "--output", report).status == 2
    assert json.loads(report.read_text())["schema"] == 1
    assert list(report.parent.iterdir()) == [report]


def test_standard_input_and_a_closed_pipe(pair):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "verifier", "check", pair[0], "-"]
    done = subprocess.run(command, input=pair[0].read_bytes(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_identical_files_load_no_solver_and_no_pool(pair):
    code = (
        "import sys, verifier.cli as c; sys.exit(c.main() or 'z3' in sys.modules or 'multiprocessing' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, "check", pair[0], pair[0]], capture_output=True).returncode == 0


@pytest.mark.parametrize("broken", ["func.func private @g(%x: i32) -> i64 { return %x : i32 }", "func.func @g()"])
def test_an_invalid_function_that_nothing_calls(tmp_path, broken):
    before = write(tmp_path / "before.mlir", adds("same", 1))
    answer = as_json("check", before, write(tmp_path / "after.mlir", adds("same", 1), broken))
    assert answer.status == 1
    assert {r["name"]: r["kind"] for r in answer.results} == {"same": None, "g": "invalid-ir"}


@pytest.mark.parametrize(("kind", "status"), [("constant", 0), ("", 3)])
def test_only_a_constant_global_may_go_with_its_last_use(tmp_path, kind, status):
    reads = f"""memref.global {kind} @g : memref<i32> = dense<2>
    func.func @f() -> i32 {{
      %g = memref.get_global @g : memref<i32>
      %r = arith.constant 2 : i32
      return %r : i32
    }}"""
    folded = "func.func @f() -> i32 { %r = arith.constant 2 : i32  return %r : i32 }"
    answer = as_json("check", write(tmp_path / "a.mlir", reads), write(tmp_path / "b.mlir", folded))
    assert answer.status == status
    assert any("the target drops" in each for each in answer.results[0]["assumptions"]) == (status == 0)
