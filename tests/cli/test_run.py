import pytest
from support.command import mlir_verify, write

PROGRAM = """\
memref.global "private" @g : memref<2x2xi8> = dense<[[1, 2], [3, 200]]>
func.func private @outside(i8) -> i8
func.func @f(%a: i8, %b: i8, %m: memref<?xi8>) -> (i8, i8) {
  %c1 = arith.constant 1 : index
  %sum = arith.addi %a, %b overflow<nsw> : i8
  %square = arith.muli %sum, %sum : i8
  memref.store %square, %m[%c1] : memref<?xi8>
  %g = memref.get_global @g : memref<2x2xi8>
  %last = memref.load %g[%c1, %c1] : memref<2x2xi8>
  %quotient = arith.divsi %last, %b : i8
  return %square, %quotient : i8, i8
}
func.func @shifted(%a: i8) -> i8 {
  %x = call @outside(%a) : (i8) -> i8
  %y = arith.shli %a, %a : i8
  %z = arith.divui %a, %y : i8
  return %z : i8
}
func.func @frees(%m: memref<1xf32>, %x: f32) -> f32 {
  memref.dealloc %m : memref<1xf32>
  %y = arith.negf %x : f32
  return %y : f32
}
func.func @spins() {
  cf.br ^again
^again:
  cf.br ^again
}
func.func @counts(%n: i64) {
  cf.br ^again(%n : i64)
^again(%i: i64):
  // A generator of full period: it comes back to %n, after 2^64 steps.
  %factor = arith.constant 6364136223846793005 : i64
  %scaled = arith.muli %i, %factor : i64
  %next = arith.addi %scaled, %n : i64
  %more = arith.cmpi ne, %next, %n : i64
  cf.cond_br %more, ^again(%next : i64), ^done
^done:
  return
}
"""


@pytest.fixture
def run(tmp_path):
    file = write(tmp_path / "program.mlir", PROGRAM)
    return lambda name, arguments, *more: mlir_verify("run", file, "--function", name, "--args", arguments, *more)


def test_results_and_final_memory(run):
    answer = run("f", "[1, 2, [7, 7]]")
    assert answer.status == 0
    assert answer.out.splitlines() == [
        "result 0 : i8 = 9",
        "result 1 : i8 = -28",
        "%m : memref<?xi8> = [7, 9]",
        "@g : memref<2x2xi8> = [[1, 2], [3, -56]]",
    ]
    assert run("@f", '{"m": [7, 7], "%b": 2, "a": 1}').out == answer.out


def test_poison_is_traced_to_its_origin(run):
    report = run("f", "[100, 100, [7, 7]]", "--format", "json").report
    assert report["ending"] == "returned"
    for named, value in ((report["results"][0], "poison"), (report["memory"][0], [7, "poison"])):
        assert named["value"] == value
        assert (named["poison"]["op"], named["poison"]["line"]) == ("arith.addi", 5)
    assert report["results"][1]["poison"] is None


def test_undefined_behaviour_names_the_op_after_the_calls_before_it(run):
    answer = run("shifted", "[9]")
    call, fault, origin = answer.out.splitlines()
    assert answer.status == 1
    assert call == "call 0: @outside(9) -> 0"
    assert fault.startswith("undefined behaviour in arith.divui at ") and "program.mlir:16" in fault
    assert "arith.shli" in origin and "program.mlir:15" in origin


def test_freed_memory_is_not_shown(run):
    assert run("frees", '[[1], "inf"]').out == "result 0 : f32 = -inf\n%m : memref<1xf32> = freed\n"


def test_an_endless_loop_is_told_from_a_long_one(run):
    spinning, counting = run("spins", "[]"), run("counts", "[1]", "--timeout", "0.05")
    assert (spinning.status, counting.status) == (1, 3)
    assert spinning.out.startswith("endless loop") and "--timeout" in counting.err


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("f", "[1, 300, [1]]", "%b cannot hold 300"),
        ("f", "[1.5, 1, [1]]", "%a cannot hold 1.5"),
        ("f", "[1, 1, 1]", "%m must be nested lists"),
        ("f", "[1, 1, [[1]]]", "%m cannot hold [1]"),
        ("frees", "[[1, 2], 0]", "%m must be nested lists"),
        ("f", "[1]", "lacks the argument %b"),
        ("f", "[1, 1, [1], 1]", "no argument number 4"),
        ("f", '{"z": 1}', "no argument %z"),
        ("f", "[1,", "not JSON"),
        ("f", "1", "must be a JSON list"),
        ("outside", "[1]", "@outside is not defined"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(run, name, arguments, complaint):
    answer = run(name, arguments)
    assert (answer.status, answer.out) == (2, "")
    assert complaint in answer.err


def test_the_only_function_needs_no_name_and_must_be_valid(tmp_path):
    text = "func.func @f() -> i8 {\n  %c = arith.constant 3 : TYPE\n  return %c : TYPE\n}"
    assert mlir_verify("run", write(tmp_path / "a.mlir", text.replace("TYPE", "i8"))).out == "result 0 : i8 = 3\n"
    invalid = mlir_verify("run", write(tmp_path / "b.mlir", text.replace("TYPE", "i16")))
    assert invalid.status == 2 and "b.mlir:3" in invalid.err
    assert "--function" in mlir_verify("run", write(tmp_path / "c.mlir", PROGRAM)).err


def test_ops_come_from_the_encodings(tmp_path):
    plugin = write(tmp_path / "mine.py", "from verifier.semantics import op\nop('mine.zero')(lambda run, op: None)\n")
    names = [each["name"] for each in mlir_verify("ops", "--format", "json").report["ops"]]
    assert "arith.addi" in names and "mine.zero" not in names and names == sorted(names)
    listed = mlir_verify("ops", "mine", "arith.add[if]", "--encoding", plugin).out
    assert listed == "arith (2)\n  arith.addf arith.addi\nmine (1)\n  mine.zero\n"
    assert mlir_verify("ops", "mine").status == 2
