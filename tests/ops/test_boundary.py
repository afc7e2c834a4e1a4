"""Bundled encodings use the modules that plug-ins do, and cannot tell the sides, or a proof and a replay, apart."""

import ast
from importlib import import_module
from itertools import combinations
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULES = ("verifier.semantics", "verifier.ir", "verifier.terms", "verifier.errors")
HIDDEN = ("side", "witness")


def exported(module):
    module = import_module(module)
    own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
    return set(getattr(module, "__all__", own))


def breaches(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names) if any(each.name.partition(".")[0] == "verifier" for each in names):
                yield node.lineno
            case ast.ImportFrom(module=str(module), names=names, level=0) if module.partition(".")[0] == "verifier":
                if module not in MODULES or not {each.name for each in names} <= exported(module):
                    yield node.lineno
            case ast.Attribute(attr=name) if name in HIDDEN:
                yield node.lineno


def test_bundled_encodings_keep_to_the_boundary():
    files = sorted((ROOT / "encodings").rglob("*.py"))
    assert files
    assert [f"{file.relative_to(ROOT)}:{line}" for file in files for line in breaches(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "code",
    [
        "import verifier.terms",
        "from verifier import terms",
        "from verifier.semantics.values import Scalar",
        "from verifier.semantics import values",
        "run.side == 'source'",
        "run.env.witness is None",
    ],
)
def test_a_breach_is_found(code):
    assert list(breaches(code)) == [1]


def test_no_name_comes_from_two_modules():
    assert [name for a, b in combinations(MODULES, 2) for name in exported(a) & exported(b)] == []


def test_every_promised_name_is_exported():
    rows = [
        line.split("|")[1:3]
        for line in (ROOT / "docs/api.md").read_text("utf-8").splitlines()
        if "| `verifier." in line
    ]
    assert len(rows) == len(MODULES)
    for module, names in rows:
        assert set(names.split("`")[1::2]) <= exported(module.strip("` "))
