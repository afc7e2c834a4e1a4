"""`prove` of DRR and PDLL files."""

import subprocess
from pathlib import Path

import pytest
from support.command import as_json, mlir_verify, write
from support.needs import find_tool
from support.rules import PATIENT

from verifier.ir import parse_type
from verifier.rules.catalogue import select
from verifier.rules.patterns import cpp

PATTERNS = Path(__file__).with_name("patterns")
MEANINGS = PATTERNS / "meanings.rewrite"
HEAD = 'include "mlir/IR/PatternBase.td"\ninclude "mlir/Dialect/Arith/IR/ArithOps.td"\n'


@pytest.fixture(autouse=True)
def tools():
    return [find_tool(name) for name in ("llvm-tblgen-22", "mlir-pdll-22")]


def prove(*words):
    return as_json("prove", *words, "--timeout", PATIENT.timeout)


def drr(folder, text):
    return write(folder / "p.td", HEAD, text, "\n")


@pytest.mark.parametrize("file", ["arith.td", "arith.pdll"])
def test_each_pattern_comes_to_what_its_name_says(file):
    results = prove(PATTERNS / file, MEANINGS).results
    outcomes = {each["name"]: (each["kind"] or each["verdict"]).title().replace("-", "") for each in results}
    assert len(outcomes) > 15
    assert {name: outcome for name, outcome in outcomes.items() if not name.endswith(outcome)} == {}


def test_the_patterns_are_ones_that_mlir_takes(tools):
    installed = Path(tools[0]).resolve().parents[1]
    command = [find_tool("mlir-tblgen-22"), "-gen-rewriters", "-I", installed / "include", PATTERNS / "arith.td"]
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""


def test_a_verdict_says_what_it_covers_and_the_rule_gives_the_same(tmp_path):
    file = drr(tmp_path, "def : Pat<(Arith_ShLIOp $x, $y, $f), (Arith_ShLIOp $x, $y, $f)>;")
    [pattern] = select([str(file)])
    assert pattern.name == "line-3"
    assert pattern.covers.startswith("!T in i1 to i64, index, vector<2x")
    assert pattern.covers.endswith("F in none, nsw, nuw, nsw+nuw")
    file = drr(tmp_path, "def P : Pat<(Arith_MaxSIOp AnyTypeOf<[I1, I<5>]>:$x, $y), (Arith_AndIOp $x, $y)>;")
    emitted = write(tmp_path / "p.rewrite", mlir_verify("prove", file, "--emit-rule").out)
    found = [prove(each).results[0] for each in (file, emitted)]
    assert [(each["instances"]["proved"], each["parameters"]) for each in found] == [(1, {"!T": "i5"})] * 2


def test_cpp_is_named_until_it_has_a_meaning(tmp_path):
    file = drr(
        tmp_path,
        """def IsZero : Constraint<CPred<"isZero($0)">>;
        def P : Pat<(Arith_OrIOp I8:$x, (ConstantLikeMatcher APIntAttr:$c)), (replaceWithValue $x), [(IsZero $c)]>;""",
    )
    answer = prove(file)
    assert (answer.status, answer.results[0]["unsupported"]) == (3, ["IsZero"])
    meanings = ["IsZero(c) = c == 0", '"isZero($0)"(c) = c == 0', "IsZero(c) = c <= 0", "IsZero(c, d) = c == d"]
    assert [prove(file, write(tmp_path / "m.rewrite", "native ", each)).status for each in meanings] == [0, 0, 1, 2]
    misspelt = write(tmp_path / "m.rewrite", "native IsZero(c) = C == 0")
    assert "m.rewrite:1:20: error: C is not defined" in prove(file, misspelt).err


def test_an_op_with_effects_is_not_moved_over_what_may_stand_between(tmp_path):
    file = drr(
        tmp_path,
        """def D : Dialect { let name = "d"; }
        def Read : Op<D, "read"> { let results = (outs I8); }
        def P : Pat<(Arith_OrIOp (Read), $x), (Arith_OrIOp $x, (Read))>;""",
    )
    assert "d.read may have effects" in prove(file).results[0]["reason"]


def test_an_op_without_an_encoding_is_not_refuted_on_types_that_it_may_refuse(tmp_path):
    file = drr(
        tmp_path,
        """def D : Dialect { let name = "d"; }
        def Flip : Op<D, "flip", [Pure]> { let arguments = (ins AnyTypeOf<[I8, I16]>); let results = (outs I8); }
        def P : Pat<(Flip (Flip $x)), (replaceWithValue $x)>;""",
    )
    [result] = prove(file).results
    assert (result["verdict"], result["unsupported"]) == ("unsupported", ["d.flip"])


def test_a_pattern_on_vectors_meets_several_shapes(tmp_path):
    vectors = 'include "mlir/Dialect/Vector/IR/VectorOps.td"\n'
    file = drr(tmp_path, vectors + "def P : Pat<(Vector_ShapeCastOp $x), (replaceWithValue $x)>;")
    assert prove(file).results[0]["kind"] == "invalid-ir"


def test_a_path_need_not_be_ascii(tmp_path):
    file = write(
        tmp_path / "größe" / "p.pdll", "\nPattern P => replace op<arith.xori>(op<arith.constant>, y: Value) with y;"
    )
    [pattern] = select([str(file)])
    assert str(pattern.file.origin) == f"{file}:2:1"


def test_includes_are_found_by_the_flag(tmp_path):
    write(tmp_path / "more" / "mine.td", "def Mine : Type<I8.predicate>;\n")
    file = drr(tmp_path, 'include "mine.td"\ndef P : Pat<(Arith_OrIOp Mine:$x, $x), (replaceWithValue $x)>;')
    assert "p.td:3:9: error: could not find include file 'mine.td'; name its folder with -I" in prove(file).err
    assert prove(file, "-I", tmp_path / "more").status == 0


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.td", HEAD + "def P : Pat<(Nothing $x), (replaceWithValue $x)>;", "p.td:3:14: error: Variable not defined"),
        ("p.td", HEAD + "  def P : Pat<(Arith_OrIOp $x, $y), (replaceWithValue $z)>;", "p.td:3:3: error: P: $z is not"),
        ("p.td", HEAD + "def P : Pat<(Arith_OrIOp $x), (replaceWithValue $x)>;", "p.td:3:1: error: P: arith.ori takes"),
        ("p.td", HEAD, "p.td:1:1: error: this file holds no pattern"),
        ("p.pdll", "Pattern P => replace op<arith.ori>(x: Value) with y;", "p.pdll:1:51: error: undefined reference"),
    ],
    ids=range(5),
)
def test_an_error_has_its_place(tmp_path, name, text, message):
    answer = prove(write(tmp_path / name, text))
    assert answer.status == 2
    assert message in answer.err


@pytest.mark.parametrize(("file", "package"), [("arith.td", "llvm-22"), ("arith.pdll", "mlir-22-tools")])
def test_a_missing_tool_is_named_with_its_package(file, package, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert f"Debian's package {package}" in prove(PATTERNS / file).err


@pytest.mark.parametrize(
    ("code", "holds"),
    [
        ("$_self.isInteger(8) && !::llvm::isa<::mlir::FloatType, ::mlir::IndexType>($_self)", True),
        ("$_self.isF32() || $_self.getIntOrFloatBitWidth() > 8", False),
        ("$_self.isF32() && $_self.isIndex() || $_self.isInteger()", True),
        ("$_self.isInteger() && mine($_self)", None),
        ("!$_self.isF32() == false", None),
        ("mine($_self) ? false : false || $_self.isInteger()", None),
        ("::llvm::isa<::mine::IntegerType>($_self)", None),
    ],
)
def test_a_predicate_is_read_as_cpp_reads_it_or_not_at_all(code, holds):
    assert cpp.admits(cpp.normal(code), parse_type("i8", {})) is holds
