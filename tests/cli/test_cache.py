import pickle

import pytest
from support.command import adds, as_json

from verifier.comparison import cache
from verifier.options import Options
from verifier.results import Result, Verdict

CALLER = """func.func @caller(%x: i32) -> i32 {
  %y = func.call @g(%x) : (i32) -> i32
  return %y : i32
}
"""


@pytest.fixture
def check(tmp_path):
    """The results by name."""

    def results(before, after, *flags):
        (tmp_path / "a.mlir").write_text(before)
        (tmp_path / "b.mlir").write_text(after)
        answer = as_json("check", tmp_path / "a.mlir", tmp_path / "b.mlir", "--cache", tmp_path / "cache", *flags)
        return {result["name"]: result for result in answer.results}

    return results


@pytest.fixture
def without_checks(monkeypatch):
    """Once called, a result that does not come from the cache is `unknown`."""
    return lambda: monkeypatch.setattr("verifier.proving.decide.decide", None)


def verdicts(results):
    return {name: result["verdict"] for name, result in results.items()}


BEFORE, AFTER = adds("f", 1) + adds("g", 2), adds("f", 1).replace("%x, %c", "%c, %x") + adds("g", 3)


def test_a_second_run_gives_the_same_report_without_checking(check, without_checks):
    first = check(BEFORE, AFTER)
    assert verdicts(first) == {"f": "proved", "g": "refuted"}
    without_checks()
    assert check(BEFORE, AFTER) == first


def test_a_change_costs_the_function_and_its_callers_only(check, without_checks):
    check(BEFORE + CALLER, AFTER + CALLER)
    without_checks()
    again = check(BEFORE + CALLER, AFTER.replace("constant 3", "constant 4") + CALLER)
    assert verdicts(again) == {"f": "proved", "g": "unknown", "caller": "unknown"}


@pytest.mark.parametrize("flags", [["--timeout", 20], ["--poison-inputs"], ["--index-width", 32]])
def test_other_options_miss(check, without_checks, flags):
    check(BEFORE, AFTER)
    without_checks()
    assert check(BEFORE, AFTER, *flags)["f"]["verdict"] == "unknown"


def test_a_changed_plug_in_misses(check, without_checks, tmp_path):
    plug_in = tmp_path / "mine.py"
    plug_in.write_text("")
    check(BEFORE, AFTER, "--encoding", plug_in)
    without_checks()
    plug_in.write_text("# edited")
    assert check(BEFORE, AFTER, "--encoding", plug_in)["f"]["verdict"] == "unknown"


@pytest.mark.parametrize(("limit", "later"), [("time", "proved"), ("memory", "proved"), (None, "unknown")])
def test_a_result_that_the_machine_cut_short_is_not_kept(check, monkeypatch, limit, later):
    with monkeypatch.context() as patch:
        gives_up = Result("f", Verdict.UNKNOWN, limit=limit)
        patch.setattr("verifier.comparison.comparing.check_function", lambda *_: gives_up)
        check(adds("f", 1), adds("f", 1).replace("%x, %c", "%c, %x"))
    assert check(adds("f", 1), adds("f", 1).replace("%x, %c", "%c, %x"))["f"]["verdict"] == later


def test_a_moved_function_is_reported_at_its_new_place(check):
    line = check(BEFORE, AFTER)["f"]["location"]["line"]
    assert check("\n" + BEFORE, AFTER)["f"]["location"]["line"] == line + 1


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-9], lambda data: data.replace(b"ref", b"fer")])
def test_a_damaged_entry_is_a_miss(check, tmp_path, damage):
    first = check(BEFORE, AFTER)
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert verdicts(check(BEFORE, AFTER)) == verdicts(first)


def test_an_entry_holds_nothing_but_results(tmp_path):
    store = cache.Cache(Options(cache=str(tmp_path)))
    store.keep([1], "plain")
    store.keep(pickle.Pickler, "a class of another kind")
    assert (store.recall("plain"), store.recall("a class of another kind")) == ([1], None)
