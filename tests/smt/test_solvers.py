"""Choosing a solver, keeping its queries, and what becomes of its failures."""

import gc
import itertools
import re
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path

import pytest
from support.command import as_json, mlir_verify, write
from support.needs import need_module
from support.snippets import parsed
from support.tiny_programs import Tiny
from support.tiny_rewrites import plus, rewrites_of_for

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.smt import Answer, Solver, backends
from verifier.smt.script import Logic
from verifier.smt.watchdog import watched
from verifier.terms import bit_xor, variable

LOOP = ("for", "i", "a", "b", 1, False, (("tell", "i"),))
SWAP = (("set", "x", ("xori", "", "x", "y")), ("set", "y", ("xori", "", "x", "y")))
# Only a solver finds the one input that tells these apart.
NEEDLE = (("if", ("eq", ("muli", "", "a", 12345), 77), (("set", "y", plus("y", 1)),), ()),)
PAIRS = {
    "bits": (32, SWAP, (SWAP[0], ("set", "y", "a")), "proved"),
    "loop": (64, (LOOP,), dict(rewrites_of_for(LOOP))["for-to-while"], "proved"),
    "needle": (32, (), NEEDLE, "refuted"),
}


def files(folder, name):
    width, *bodies, _ = PAIRS[name]
    return [write(folder / f"{at}.mlir", str(Tiny(width, (), body))) for at, body in enumerate(bodies)]


@pytest.mark.parametrize("solver", ["cvc5", "both"])
@pytest.mark.parametrize("name", PAIRS)
def test_the_second_solver_gives_the_verdict(tmp_path, name, solver):
    answer = as_json("check", *files(tmp_path, name), "--solver", solver, "--timeout", 60)
    assert answer.verdicts == {"f": PAIRS[name][-1]}


@pytest.mark.parametrize("command", ["check", "prove"])
def test_a_disagreement_is_an_error(tmp_path, monkeypatch, command):
    need_module("cvc5")
    monkeypatch.setattr(backends.Cvc5, "check", lambda *_: ("sat", 1))
    monkeypatch.setattr(backends.Cvc5, "command", lambda *_: "unknown")
    subject = files(tmp_path, "bits") if command == "check" else ["while-to-for"]
    answer = mlir_verify(command, *subject, "--solver", "both", "--jobs", 1, "--timeout", 60)
    assert answer.status == 2
    assert "the solvers disagree" in answer.out + answer.err


@pytest.mark.parametrize("name", PAIRS)
def test_emitted_queries_have_their_recorded_status(tmp_path, name):
    as_json("check", *files(tmp_path, name), "--emit-smt", tmp_path / "queries", "--timeout", 60)
    statuses = {path: re.search(r":status (\w+)", path.read_text())[1] for path in (tmp_path / "queries").iterdir()}
    assert {"proved": "unsat", "refuted": "sat"}[PAIRS[name][-1]] in statuses.values()
    for path, status in statuses.items():
        if status != "unknown":
            z3 = Path(sys.executable).with_name("z3")
            assert subprocess.run([z3, "-T:60", path], capture_output=True, text=True).stdout == f"{status}\n"


def factoring():
    x, y = variable("x", 2, 2**31), variable("y", 2, 2**31)
    return [x * y == 2**61 - 1, bit_xor(x, y) != 1]


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
@pytest.mark.parametrize(("steps", "seconds"), [(1, 60), (3000, 60), (None, 0.2)])
def test_running_out_is_no_answer_and_spoils_no_later_one(solver, steps, seconds):
    limited = Solver(Options(solver=solver, solver_steps=steps))
    assert limited.check(factoring(), seconds).answer is Answer.UNKNOWN
    free, x = Solver(Options(solver=solver)), variable("x", -9, 9)
    assert free.check([x % 4 == 1, x % 2 == 0], float("inf")).answer is Answer.UNSAT
    assert free.check([x % 4 == 1, x % 3 == 2, x * 3 != -21], float("inf")).model[x.data] == [((), 5)]


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_refused_script_is_never_an_answer(solver):
    with pytest.raises(Exception, match="undeclared_name"):
        backends.backend(solver).check("(assert false)\n(assert undeclared_name)", Logic.LINEAR, 1000, 60)
    assert backends.backend(solver).check("(assert true)", Logic.LINEAR, 1000, 60)[0] == "sat"


@pytest.mark.parametrize("name", PAIRS)
def test_a_slow_machine_gives_the_same_verdict(monkeypatch, name):
    width, *bodies, verdict = PAIRS[name]
    pair = Pair(*(parsed(str(Tiny(width, (), body)))[0] for body in bodies), "f", "f")
    clock, delays = time.monotonic, itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: clock() + next(delays))
    assert check_function(pair, Options(timeout=800_000), polish=False).verdict.value == verdict


def test_a_solver_that_counts_no_steps_is_interrupted():
    stopped = threading.Event()
    with watched(stopped.set, 600, processor_seconds=-1) as interrupted:
        assert stopped.wait(600)
    assert interrupted.is_set()
    hard = "(declare-const x (_ BitVec 128))(declare-const y (_ BitVec 128))"
    hard += f"(assert (= (bvmul x y) (_ bv{2**127 - 1} 128)))(assert (bvult x (_ bv{2**64} 128)))"
    solver = backends.backend("z3")
    script = f"{hard}(assert (bvult y (_ bv{2**64} 128)))"
    assert solver.check(script, Logic.BITS, backends.LARGEST_LIMIT, -1)[0] == "timeout"
    assert solver.check("(assert true)", Logic.LINEAR, 1000, 600)[0] == "sat"


def test_a_check_leaves_no_solver_for_the_garbage_collector(monkeypatch):
    made, make = [], backends.Z3.__init__
    monkeypatch.setattr(backends.Z3, "__init__", lambda self: (made.append(weakref.ref(self)), make(self))[1])
    width, *bodies, _ = PAIRS["loop"]
    source, target = (parsed(str(Tiny(width, (), body)))[0] for body in bodies)
    gc.disable()
    try:
        check_function(Pair(source, target, "f", "f"), Options(timeout=60))
        assert {each() for each in made} == {None}
    finally:
        gc.enable()
