"""What every later release must keep. The lists may grow; nothing here or in format-1/ may change or go."""

import dataclasses
import json
import pkgutil
import shutil
from importlib import import_module
from pathlib import Path

import jsonschema
import pytest
from support.command import as_json, mlir_verify

import verifier
from verifier.cli.usage import parser_of
from verifier.results import Kind, Need, Verdict

STORED = Path(__file__).with_name("format-1")
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text())

COMMON = """--format --output --report-dir --show-formula --emit-smt --index-width --poison-inputs --distinct-memrefs
    --pure --encoding --timeout --solver --solver-steps --jobs -j --memory --mlir-opt
    --fail-on --tolerate --baseline --update-baseline"""
FLAGS = {
    "prove": f"{COMMON} --assume --list --confirm",
    "check": f"{COMMON} --assume --cache",
    "opt": f"{COMMON} --assume --cache --base-opt --each-pass",
    "lit": f"{COMMON} --assume --cache --base-opt --first-run --scheduler",
    "hunt": f"{COMMON} --budget --rounds --seed --function --mutant-timeout --resume --scheduler",
    "run": "--args --function --format --index-width --encoding --timeout",
    "ops": "--format --encoding",
}
WORDS = {
    Verdict: "proved refuted bounded unknown unsupported vacuous",
    Kind: "wrong-value wrong-memory wrong-effects non-termination introduces-ub more-poison invalid-ir crash",
    Need: "poison-argument aliasing huge-value branch-on-poison speculated-pure-op uninitialised-memory opaque-op",
}
RECORDS = {
    "Report": "results ok",
    "Result": "name verdict kind reason assumptions needs counterexample ok",
    "Counterexample": "inputs source target",
}
EXPORTS = {
    "verifier": "check prove Report Result Counterexample InputError",
    "verifier.errors": "Unsupported",
    "verifier.semantics": "op type_model Execution Scalar Tensor MemRef in_range",
    "verifier.ir": """Operation TypeCheck INDEX I1 I32 I64
        IntegerType IndexType FloatType TensorType VectorType MemRefType OpaqueType""",
    "verifier.terms": """Term TRUE FALSE ite all_of any_of trunc_div ceil_div minimum maximum bit_and bit_or bit_xor
        signed unsigned float_add float_mul float_div float_fma float_less float_equal is_nan float_convert
        LibraryFunction""",
}
METHODS = {
    ("verifier.semantics", "Execution"): """width wrap constant poison shape undefined_if defined assume note choose
        tabulate region branch loop""",
    ("verifier.ir", "Operation"): "type operand int ints string keyword flags has",
    ("verifier.ir", "TypeCheck"): "expect same compatible require",
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    assert set(FLAGS[command].split()) <= set(parser_of(command).flags)


@pytest.mark.parametrize("kind", WORDS)
def test_verdicts_kinds_and_needs(kind):
    assert set(WORDS[kind].split()) <= set(kind)


@pytest.mark.parametrize("module", EXPORTS)
def test_python_names(module):
    assert [name for name in EXPORTS[module].split() if not hasattr(import_module(module), name)] == []


def test_the_package_exports_nothing_that_is_not_promised():
    assert sorted(verifier.__all__) == sorted(EXPORTS["verifier"].split())


@pytest.mark.parametrize("record", RECORDS)
def test_python_fields(record):
    names = [each.name for each in dataclasses.fields(getattr(verifier, record)) if not each.name.startswith("_")]
    assert names == RECORDS[record].split()


@pytest.mark.parametrize(("module", "owner"), METHODS)
def test_what_a_plug_in_calls(module, owner):
    assert set(METHODS[module, owner].split()) <= set(dir(getattr(import_module(module), owner)))


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (0, "check before.mlir before.mlir"),
        (1, "check before.mlir after.mlir"),
        (2, "check before.mlir missing.mlir"),
        (2, "check --no-such-flag before.mlir"),
        (3, "check before.mlir after.mlir --assume %x>=0"),
        (0, "run before.mlir --function proved --args [1]"),
    ],
)
def test_exit_statuses(stored, status, words):
    """tests/cli has those of signals and closed pipes."""
    assert mlir_verify(*words.split(), "--timeout", 60).status == status


def shape(value, path=""):
    """The path and type of everything in a JSON value that is not null."""
    if isinstance(value, dict):
        return {each for name, inner in value.items() for each in shape(inner, f"{path}.{name}")} | {path}
    if isinstance(value, list):
        return {each for inner in value for each in shape(inner, f"{path}[]")} | {path}
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


def verdicts(report):
    return [(each["name"], each["verdict"], each["kind"]) for each in report.get("results", []) if "verdict" in each]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("check.json", "check before.mlir after.mlir --baseline baseline.json --show-formula --timeout 60"),
        ("prove.json", "prove rules.rewrite --timeout 60"),
        ("list.json", "prove --list rules.rewrite"),
        ("run.json", "run before.mlir --function refuted --args [3] --timeout 60"),
        ("ops.json", "ops arith.addi"),
    ],
)
def test_stored_inputs_still_give_every_stored_field_and_verdict(stored, file, words):
    answer, then = mlir_verify(*words.split(), "--format", "json"), json.loads(Path(file).read_text())
    assert answer.status == 0, answer.err
    assert answer.report["schema"] == then["schema"]
    assert shape(then) - shape(answer.report) == set()
    assert verdicts(answer.report) == verdicts(then)


def test_a_lost_or_retyped_field_is_noticed():
    assert shape({"a": [{"b": 1, "c": None}]}) - shape({"a": [{"b": "1"}]}) == {".a[].b: int", ".a[].c"}


@pytest.mark.parametrize("file", ["check.json", "prove.json"])
def test_stored_results_fit_the_schema(file):
    jsonschema.validate(json.loads((STORED / file).read_text()), SCHEMA)


def test_the_stored_baseline_excuses_its_entries(stored):
    answer = as_json("check", "before.mlir", "after.mlir", "--baseline", "baseline.json", "--timeout", 60)
    standings = {each["name"]: each.get("standing") for each in answer.results}
    assert standings == {"proved": None, "refuted": "known", "removed": "known"}


# What 0.2 adds.

CHECKING = "--effort --fastmath --convention"
NEW_FLAGS = {
    "prove": f"{CHECKING} --suggest --emit-rule -I",
    "check": f"{CHECKING} --lower --cross-check",
    "opt": f"{CHECKING} --lower --cross-check",
    "lit": f"{CHECKING} --lower --cross-check --substitute --run-config",
    "hunt": "--effort --fastmath --lower",
    "dump": f"{COMMON} {CHECKING} --assume --cache --input",
}
NEW_NAMES = {
    "verifier.semantics": "define_functions define_globals Struct Unranked Pointer POINTER Jump Jumps",
    "verifier.semantics:Execution": "restrict approximate_if pick zero callee call",
    "verifier.semantics.memory:Memory": "load store read write allocate free",
    "verifier.ir": "StructType parse_type function_syntax FUNCTION_ATTRIBUTES",
    "verifier.terms": "integer",
}


@pytest.mark.parametrize("command", NEW_FLAGS)
def test_flags_since_0_2(command):
    assert set(NEW_FLAGS[command].split()) <= set(parser_of(command).flags)


@pytest.mark.parametrize("owner", NEW_NAMES)
def test_python_names_since_0_2(owner):
    assert set(NEW_NAMES[owner].split()) <= set(dir(pkgutil.resolve_name(owner)))


def test_needs_since_0_2():
    assert {"undocumented-ub", "non-positive-stride", "signed-zero", "leak", "unpassed-memory"} <= set(Need)
