"""Functions that all lanes of a warp run. There is no GPU, so the meaning is held against MLIR's own rewrites."""

import subprocess

import pytest
from support.pairs import STEADY, check_text, pair_of

from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.check import prove_only
from verifier.results import Verdict
from verifier.semantics import Dialects

HEAD = "(%lane: index, %v: vector<2xi8>, %m: memref<8xi8>) -> vector<2xi8>"
REVERSED = f"""func.func @src{HEAD} {{
  %r = gpu.warp_execute_on_lane_0(%lane)[4] args(%v : vector<2xi8>) -> (vector<2xi8>) {{
  ^bb0(%all: vector<8xi8>):
    %back = vector.shuffle %all, %all [7, 6, 5, 4, 3, 2, 1, 0] : vector<8xi8>, vector<8xi8>
    gpu.yield %back : vector<8xi8>
  }}
  return %r : vector<2xi8>
}}
"""
EXCHANGED = f"""memref.global "private" @shared : memref<4x2xi8, 3>
func.func @tgt{HEAD} {{
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %shared = memref.get_global @shared : memref<4x2xi8, 3>
  vector.store %v, %shared[%lane, %c0] : memref<4x2xi8, 3>, vector<2xi8>
  gpu.barrier
  %other = arith.subi %c3, %lane : index
  %theirs = vector.load %shared[%other, %c0] : memref<4x2xi8, 3>, vector<2xi8>
  %r = vector.shuffle %theirs, %theirs [1, 0] : vector<2xi8>, vector<2xi8>
  return %r : vector<2xi8>
}}
"""


def apart(source, target):
    """In modules of their own, so that only the target has its globals."""
    return Pair(*(Dialects.load().parse(text, "side.mlir") for text in (source, target)), "src", "tgt")


def verdict_of_provers(pair):
    return prove_only(pair, Options(effort=0.3, **STEADY)).verdict


def test_an_exchange_through_workgroup_memory_is_proved():
    result = prove_only(apart(REVERSED, EXCHANGED), Options(effort=0.3, **STEADY))
    assert (result.verdict, result.threads) == (Verdict.PROVED, 4)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("gpu.barrier", ""),
        ("%shared[%other,", "%shared[%lane,"),  # right if all lanes had one argument
        ("[1, 0]", "[0, 1]"),
        ("return", "vector.store %r, %shared[%lane, %c0] : memref<4x2xi8, 3>, vector<2xi8>\nreturn"),
    ],
)
def test_a_wrong_exchange_is_not_proved(right, wrong):
    assert verdict_of_provers(apart(REVERSED, EXCHANGED.replace(right, wrong))) is Verdict.UNKNOWN


def function(name, body):
    return f"func.func @{name}(%lane: index, %m: memref<8xi8>, %x: i8, %y: i8) {{\n{body}\nreturn\n}}\n"


def on_lane_0(body, results=""):
    name, arrow = ("%r = ", f"-> ({results})") if results else ("", "")
    return f"{name}gpu.warp_execute_on_lane_0(%lane)[4] {arrow} {{\n{body}\n}}\n"


LOAD, STORE = "%a = memref.load %m[%lane] : memref<8xi8>\n", "memref.store %y, %m[%lane] : memref<8xi8>\n"
FILL = on_lane_0("linalg.fill ins(%x : i8) outs(%m : memref<8xi8>)")
CALL, BARRIER, DIVIDE = on_lane_0('"first"() : () -> ()'), "gpu.barrier\n", "%q = arith.divui %y, %y : i8\n"
USE = '"use"(%y) : (i8) -> ()\n'
ON_LANE_1 = """%c1 = arith.constant 1 : index
%is = arith.cmpi eq, %lane, %c1 : index
scf.if %is { "first"() : () -> () }"""


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (FILL + BARRIER + STORE, FILL + STORE),
        (CALL + BARRIER + USE, CALL + USE),
        (CALL + BARRIER + STORE, CALL + STORE),
        (FILL + BARRIER + STORE, FILL + BARRIER + on_lane_0(STORE)),
        (CALL + BARRIER + DIVIDE, CALL + DIVIDE),  # the call may not return
        (CALL, ON_LANE_1),
    ],
)
def test_lanes_keep_their_order_and_their_effects(source, target):
    assert verdict_of_provers(pair_of(function("src", source) + function("tgt", BARRIER + source))) is Verdict.PROVED
    assert verdict_of_provers(pair_of(function("src", source) + function("tgt", target))) is Verdict.UNKNOWN


def test_a_race_refutes_unless_it_is_of_stores_alone():
    result = check_text(function("src", FILL + BARRIER + LOAD) + function("tgt", FILL + LOAD))
    assert result.verdict is Verdict.REFUTED and "two lanes of the warp race" in result.reason
    one = "%c0 = arith.constant 0 : index\nmemref.store %x, %m[%c0] : memref<8xi8>\n"
    result = check_text(function("src", on_lane_0(one)) + function("tgt", one), effort=0.3)
    assert result.verdict is Verdict.UNKNOWN and "several lanes write one cell" in result.reason


def test_only_arguments_that_lane_0_uses_are_uniform():
    shared = on_lane_0("gpu.yield %x : i8", "i8")
    source = function("src", shared + STORE.replace("%y", "%r"))
    result = check_text(source + function("tgt", STORE.replace("%y", "%x")))
    assert result.verdict is Verdict.PROVED
    assert "calling convention: all lanes have the same %m, %x" in result.assumptions
    from_lane_0 = function("tgt", shared.replace("%x", "%y") + STORE.replace("%y", "%r"))
    assert check_text(function("src", on_lane_0("") + STORE) + from_lane_0).verdict is Verdict.REFUTED
    assert check_text(function("src", STORE) + from_lane_0).verdict is Verdict.UNSUPPORTED  # %lane may be anything


def test_each_lane_passes_its_own_share_to_opaque_code():
    def using(name, order):
        made = '%all = "make"() : () -> vector<8xi8>\n'
        made += f"%s = vector.shuffle %all, %all {order} : vector<8xi8>, vector<8xi8>\ngpu.yield %s : vector<8xi8>"
        return function(name, on_lane_0(made, "vector<2xi8>") + '"use"(%r) : (vector<2xi8>) -> ()')

    source = using("src", [0, 1, 2, 3, 4, 5, 6, 7]).replace("%m: memref<8xi8>, ", "")
    for order in [2, 3, 0, 1, 4, 5, 6, 7], [1, 0, 2, 3, 4, 5, 6, 7]:
        target = using("tgt", order).replace("%m: memref<8xi8>, ", "")
        assert check_text(source + target, effort=0.3).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "body",
    [
        FILL + "scf.execute_region {\ngpu.barrier\nscf.yield\n}",
        "%c0 = arith.constant 0 : index\n" + FILL.replace("%lane", "%c0"),
        FILL + FILL.replace("[4]", "[8]"),
    ],
)
def test_what_the_lanes_may_not_do_together_is_unsupported(body):
    assert check_text(function("src", body) + function("tgt", body + BARRIER)).verdict is Verdict.UNSUPPORTED


@pytest.mark.parametrize("option", ["rewrite-warp-ops-to-scf-if", "propagate-distribution"])
@pytest.mark.parametrize("part", ["4x2", "1x8"])
def test_the_compiler_distributes_alike(option, part, mlir_opt):
    text = f"""func.func @f(%lane: index, %m: memref<4x8xf32>) -> vector<{part}xf32> {{
      %c0 = arith.constant 0 : index
      %pad = arith.constant 0.0 : f32
      %r = gpu.warp_execute_on_lane_0(%lane)[4] -> (vector<{part}xf32>) {{
        %all = vector.transfer_read %m[%c0, %c0], %pad : memref<4x8xf32>, vector<4x8xf32>
        gpu.yield %all : vector<4x8xf32>
      }}
      return %r : vector<{part}xf32>
    }}"""
    command = [mlir_opt, f"--test-vector-warp-distribute={option}"]
    after = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert f"-> (vector<{part}xf32>)" not in after
    pair = Pair(*(Dialects.load().parse(each, "f.mlir") for each in (text, after)), "f", "f")
    assert verdict_of_provers(pair) is Verdict.PROVED


def test_the_target_does_not_choose_the_size_of_the_warp():
    result = check_text("""func.func @src() -> index {
      %lane = gpu.lane_id
      return %lane : index
    }
    func.func @tgt() -> index {
      %lane = gpu.lane_id
      gpu.warp_execute_on_lane_0(%lane)[1] { }
      %zero = arith.constant 0 : index
      return %zero : index
    }""")
    assert result.verdict is Verdict.UNSUPPORTED and "only the target" in result.reason
