"""Tensors and memrefs whose rank is known only at run time."""

import pytest
from support.command import as_json, write
from support.pairs import STEADY, check_text, pair_of

from verifier.options import Options
from verifier.proving.check import prove_only
from verifier.reproducer.lowering import lowering_for
from verifier.results import Verdict

U = "tensor<*xi8>"
RANK, ZERO = f"%r = tensor.rank %u : {U}", "%r = arith.constant 0 : index"
RESHAPED = f"%v = tensor.reshape %u(%s) : ({U}, tensor<?xindex>) -> {U}\n"
LISTED = "%r = tensor.extract %s[%i] : tensor<?xindex>"
MATRIX = f"%m = tensor.cast %u : {U} to tensor<2x3xi8>\n"
WIDENED = "\n%r = arith.index_cast %e : i8 to index"
SIX = "%n = arith.constant dense<6> : tensor<1xindex>\n"
SIX += f"%f = tensor.reshape %u(%n) : ({U}, tensor<1xindex>) -> tensor<6xi8>\n"
FLAT = f"{SIX}%c = arith.constant AT : index\n%e = tensor.extract %f[%c] : tensor<6xi8>{WIDENED}"
SECOND_ROW = f"{SIX}{MATRIX}%0 = arith.constant 0 : index\n%1 = arith.constant 1 : index\n"
SECOND_ROW += f"%e = tensor.extract %m[%1, %0] : tensor<2x3xi8>{WIDENED}"


def text(source, target):
    head = f"(%u: {U}, %w: memref<*xi8>, %s: tensor<?xindex>, %i: index) -> index"
    sides = (("src", source), ("tgt", target))
    return "".join(f"func.func @{name}{head} {{\n{body}\nreturn %r : index\n}}\n" for name, body in sides)


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (MATRIX + RANK, "%r = arith.constant 2 : index", "%r = arith.constant 3 : index"),
        (RANK, f"%v = tensor.cast %u : {U} to {U}\n%r = tensor.rank %v : {U}", "%r = memref.rank %w : memref<*xi8>"),
        (RESHAPED + f"%r = tensor.dim %v, %i : {U}", LISTED, f"%r = tensor.dim %u, %i : {U}"),
        (MATRIX + ZERO, ZERO, MATRIX.replace("2x3", "2x3x1") + ZERO),
        (RESHAPED + ZERO, ZERO, RESHAPED + "%k = memref.dim %w, %i : memref<*xi8>\n" + ZERO),
        (SECOND_ROW, FLAT.replace("AT", "3"), FLAT.replace("AT", "1")),
    ],
)
def test_a_rewrite_holds_for_every_rank(source, right, wrong):
    assert check_text(text(source, right)).verdict is Verdict.PROVED
    assert prove_only(pair_of(text(source, wrong)), Options(effort=0.1, **STEADY)).verdict is Verdict.UNKNOWN
    assert check_text(text(source, wrong)).verdict is Verdict.REFUTED


def test_a_new_reshape_must_keep_the_count():
    positive = LISTED + "\n"
    assert check_text(text(positive, RESHAPED + positive)).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "use",
    [
        f'"test.use"(%u) : ({U}) -> ()',
        "%m = memref.cast %w : memref<*xi8> to memref<2xi8>",
        "memref.dealloc %w : memref<*xi8>",
        f"%c = builtin.unrealized_conversion_cast %u : {U} to i8",
    ],
)
def test_any_other_use_is_unsupported(use):
    assert check_text(text(f"{use}\n{RANK}", RANK)).verdict is Verdict.UNSUPPORTED


def test_every_report_shows_an_unranked_input(tmp_path):
    flags = "--show-formula", "--cross-check", "--report-dir", tmp_path / "report"
    wrong = as_json("check", write(tmp_path / "a.mlir", text(SECOND_ROW, FLAT.replace("AT", "1"))), *flags).report
    shown = wrong["results"][0]["counterexample"]["inputs"][0]["value"]
    assert [len(row) for row in shown] == [3, 3] and shown[1][0] != shown[0][1]
    right = as_json("check", write(tmp_path / "b.mlir", text(SECOND_ROW, FLAT.replace("AT", "3"))), *flags).report
    assert right["results"][0]["verdict"] == "proved"


def test_an_unregistered_terminator_is_given_none():
    sides = (f'func.func @{x}(%src: {U}, %tgt: {U}) {{ "test.end"(%{x}) : ({U}) -> () }}\n' for x in ("src", "tgt"))
    assert check_text("".join(sides)).verdict is Verdict.UNSUPPORTED


def test_an_argument_is_reshaped_as_on_mlir_runner(toolchain):
    head, numbers = (
        f"(%u: {U}) -> (index, index, i8)",
        "".join(f"%{n} = arith.constant {n} : index\n" for n in range(5)),
    )
    source = f"""func.func @src{head} {{
      {numbers}{MATRIX}
      %sizes = arith.constant dense<[3, 2]> : tensor<2xindex>
      %tall = tensor.reshape %u(%sizes) : ({U}, tensor<2xindex>) -> tensor<3x2xi8>
      %rank = tensor.rank %u : {U}
      %size = tensor.dim %u, %1 : {U}
      %e = tensor.extract %tall[%2, %0] : tensor<3x2xi8>
      return %rank, %size, %e : index, index, i8
    }}"""
    lowering = lowering_for(f"""{source}
    func.func @main() {{
      %positions = arith.constant dense<[[0, 1, 2], [3, 4, 5]]> : tensor<2x3xi8>
      %u = tensor.cast %positions : tensor<2x3xi8> to {U}
      %r:3 = call @src(%u) : ({U}) -> (index, index, i8)
      vector.print %r#0 : index
      vector.print %r#1 : index
      vector.print %r#2 : i8
      return
    }}""")
    rank, size, position = map(int, toolchain.execute(lowering.text, lowering.flags, 120).split())

    def reading(at):
        return f"""func.func @tgt{head} {{
          {numbers}{MATRIX}
          %e = tensor.extract %m[%{at // 3}, %{at % 3}] : tensor<2x3xi8>
          return %{rank}, %{size}, %e : index, index, i8
        }}"""

    assert [check_text(source + reading(at)).verdict for at in (position, position - 1)] == ["proved", "refuted"]
