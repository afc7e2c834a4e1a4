"""The manual is true. `console` and `pycon` blocks are run, with `...` for any text; `sh` blocks must parse."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support.command import mlir_verify

from verifier.cli.usage import COMMANDS, parse, parser_of

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
TOKENS = {page: MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")) for page in PAGES}
WORKFLOW = ROOT / "examples/github-workflow.yml"


def blocks(language):
    found = [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        for page, tokens in TOKENS.items()
        for token in tokens
        if token.type == "fence" and token.info == language
    ]
    assert found
    return pytest.mark.parametrize("block", found)


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("NO_COLOR", "1")


def matches(shown, printed):
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


@blocks("console")
def test_a_command_prints_what_is_shown(block, beside_the_examples, request, monkeypatch):
    if re.search(r"^\$ (mlir-verify )?(opt|lit|hunt) ", block, re.MULTILINE):
        monkeypatch.setenv("MLIR_OPT", request.getfixturevalue("mlir_opt"))
    if "iree-opt" in block:
        monkeypatch.setenv("PATH", os.path.dirname(request.getfixturevalue("iree_opt")), prepend=os.pathsep)
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        printed = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ).stdout
        assert matches(shown, printed), f"$ {command}\n{printed}"


def test_other_output_does_not_match():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nb\nc\n")


@blocks("pycon")
def test_python_gives_what_is_shown(block, beside_the_examples):
    example = doctest.DocTestParser().get_doctest(block, {}, "example", None, 0)
    assert doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example).failed == 0


def parses(script):
    """Exits where a call of mlir-verify in a shell script is bad usage."""
    script = re.sub(r" # .*|\\\n", " ", script)
    for words in re.findall(r"(?:^|[ /])mlir-verify ([a-z].*)", script, re.MULTILINE):
        words = shlex.split(re.split(r" [|>&]", words)[0])
        assert parse(words).command == words[0]


@blocks("sh")
def test_a_command_that_needs_the_readers_files_parses(block):
    parses(block)


def test_a_wrong_flag_is_noticed():
    with pytest.raises(SystemExit):
        parses("mlir-verify check a b \\\n --fast | cat")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_parses(command):
    example = import_module(f"verifier.cli.{command}").EXAMPLE
    assert f"mlir-verify {command} " in example
    assert example in mlir_verify(command, "--help").out
    parses(example)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_manual(command):
    mentioned = {flag for page in PAGES for flag in re.findall(r"--[\w-]+", page.read_text(encoding="utf-8"))}
    assert {flag for flag in parser_of(command).flags if flag.startswith("--")} <= mentioned


def links(page):
    inline = [child for token in TOKENS[page] for child in token.children or ()]
    return [target for each in inline if (target := each.attrs.get("href") or each.attrs.get("src"))]


def anchors(page):
    titles = [TOKENS[page][at + 1].content for at, token in enumerate(TOKENS[page]) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_broken(link):
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        return not target.exists() or (anchor and target in TOKENS and anchor not in anchors(target))

    assert [link for link in links(page) if "://" not in link and is_broken(link)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links(ROOT / "README.md"))


def test_the_workflow_passes_actionlint(actionlint):
    linted = subprocess.run([actionlint, WORKFLOW], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


def test_the_workflows_command_parses():
    parses(" ".join(re.search(r"run: >\n(.*?)\n +- name", WORKFLOW.read_text(), re.DOTALL)[1].split()))


def test_the_lit_example_fails_with_a_wrong_compiler(beside_the_examples, mlir_opt, monkeypatch):
    wrong = Path("wrong-opt").resolve()
    wrong.write_text(f'#!/bin/sh\ncase "$*" in *canonicalize*) sed s/subi/muli/ ;; *) cat ;; esac | {mlir_opt} "$@"\n')
    wrong.chmod(0o755)
    monkeypatch.setenv("MLIR_OPT", str(wrong))
    assert (
        "refuted (wrong-value)" in subprocess.run(["lit", "-v", "examples/lit"], capture_output=True, text=True).stdout
    )
