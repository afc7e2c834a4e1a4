import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support.findings import HOSTILE, finding, long_run, mixed_run

from verifier.findings import Run, Standing
from verifier.reporting import FORMATS, render
from verifier.reporting.issue import issue
from verifier.results import Verdict


def tokens(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return [token for block in blocks for token in (block, *(block.children or ()))]


def test_text_sets_assumptions_beside_a_proof_and_counts_weak_proofs_apart():
    text = render(mixed_run(), "text")
    assert re.search(r"right +proved +assumes %step > 0", text)
    counts = "1 refuted, 1 unknown, 1 unsupported, 1 proved, 1 proved with nothing to observe, 1 unchanged, 1 skipped"
    assert " ".join(text.split()).endswith(counts)
    assert "Skipped, 1: the flags are refused" in text


def test_each_file_heads_its_rows():
    findings = [finding("f", file="a.mlir", assumptions=["one", "two"]), finding("g", file="b.mlir")]
    lines = render(Run("check", findings=findings), "text").split("\n")
    assert [line.split()[0] for line in lines[2:7]] == ["a.mlir", "f", "assumes", "b.mlir", "g"]


def test_unsupported_ops_are_ranked_by_what_they_unlock():
    blocked = [["a.common", "b.rare"], ["a.common", "c.other"], ["d.alone"]]
    run = Run("lit", findings=[finding("f", Verdict.UNSUPPORTED, unsupported=each) for each in blocked])
    assert re.search(r"d\.alone +1 +1\na\.common +0 +2\n", render(run, "text"))


@pytest.mark.parametrize("text", [HOSTILE, "x" * 500, "long words " * 60])
def test_text_stays_within_100_columns_and_steers_no_terminal(text):
    for line in render(mixed_run(text), "text").split("\n"):
        assert len(line) <= 100
        assert line.isprintable()


def test_colour_is_for_terminals_that_want_it(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.delenv(name, raising=False)
    coloured, plain = render(mixed_run(), "text", terminal=True), render(mixed_run(), "text")
    assert coloured != plain
    assert re.sub(r"\x1b\[\d+m", "", coloured).split() == plain.split()
    monkeypatch.setenv("NO_COLOR", "1")
    assert render(mixed_run(), "text", terminal=True) == plain


@pytest.mark.parametrize(
    "write", [lambda run: render(run, "markdown"), lambda run: issue(run.findings[0], HOSTILE, HOSTILE + "x")]
)
def test_users_text_adds_no_markup_to_markdown(write):
    def shape(parsed):
        inline = ("text", "code_inline", "text_special", "fence")
        return [token.type for token in parsed if token.type not in inline]

    hostile = tokens(write(mixed_run(HOSTILE)))
    assert shape(hostile) == shape(tokens(write(mixed_run("two\nlines"))))
    assert not any("@you" in token.content for token in hostile if token.type == "text")


def test_markdown_fits_a_comment_and_keeps_the_failures():
    text = render(long_run(4000), "markdown")
    assert len(text) < 65_536
    assert "`wrong3960`" in text
    assert "Left out for length" in text


def test_junit_points_at_the_line_and_tells_failure_from_doubt():
    run = mixed_run(HOSTILE)
    run.findings[4].failing = False
    root = ElementTree.fromstring(render(run, "junit"))
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["7", "1", "1", "2"]
    case = root.find(".//testcase[@name='odd']")
    assert (case.get("file"), case.get("line"), case[0].tag) == ("test.mlir", "3", "error")
    assert "<img src=x" in root.find(".//failure").text


def test_sarif_points_at_the_line_and_leaves_out_proofs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = mixed_run(str(tmp_path / "a b#.mlir"))
    run.findings[4].failing, run.findings[4].standing = False, Standing.KNOWN
    [report] = json.loads(render(run, "sarif"))["runs"]
    levels = [(each["ruleId"], each["level"]) for each in report["results"]]
    assert levels == [("wrong-value", "error"), ("unknown", "note"), ("unsupported", "warning")]
    assert {rule for rule, _ in levels} <= {rule["id"] for rule in report["tool"]["driver"]["rules"]}
    assert report["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%23.mlir"},
        "region": {"startLine": 3, "startColumn": 5},
    }


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_takes_an_empty_run_and_undecodable_names(format):
    assert render(Run("check", interrupted=True), format)
    assert b"\x1b" not in render(mixed_run(HOSTILE), format).encode()
