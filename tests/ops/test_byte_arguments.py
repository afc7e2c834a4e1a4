"""Arguments that are bytes, and are seen through views of another type."""

import pytest
from support.pairs import STEADY, check_text, pair_of

from verifier.options import Options
from verifier.proving.check import prove_only
from verifier.reproducer.lowering import lowering_for
from verifier.results import Verdict


def function(name, shift, size, at, element="i32", more=""):
    return f"""func.func @{name}(%bytes: memref<14xi8>) {{
      %shift = arith.constant {shift} : index
      %x = arith.constant 7 : {element}
      %view = memref.view %bytes[%shift][] : memref<14xi8> to memref<{size}x{element}>
      affine.store %x, %view[{at}] : memref<{size}x{element}>
      {more}
      return
    }}"""


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        ((4, 2, 1), Verdict.PROVED),
        ((4, 2, 0), Verdict.REFUTED),
        ((4, 3, 1), Verdict.REFUTED),  # two bytes too long
        ((6, 2, 0), Verdict.UNSUPPORTED),
        ((8, 2, 0, "i16"), Verdict.UNSUPPORTED),
        ((4, 2, 1, "i32", "%b = affine.load %bytes[0] : memref<14xi8>"), Verdict.UNSUPPORTED),
    ],
)
def test_bytes_are_held_in_the_one_type_of_their_views(target, verdict):
    text = function("src", 0, 3, 2) + function("tgt", *target)
    result = check_text(text)
    assert result.verdict is verdict
    assert ("calling convention: the bytes of %bytes are a memref<3xi32>" in result.assumptions) == (
        verdict != "unsupported"
    )
    assert (prove_only(pair_of(text), Options(effort=0.1, **STEADY)).verdict is Verdict.PROVED) == (verdict == "proved")


@pytest.mark.parametrize(
    ("argument", "other"),
    [
        (", %other: memref<4xi8>", ""),
        ("", "%other = memref.get_global @bytes : memref<4xi8>"),
    ],
)
def test_viewed_bytes_may_overlap_other_bytes(argument, other):
    def loading(name, where):
        text = (
            function(name, 0, 3, 0).replace("xi8>) {", f"xi8>{argument}) -> i8 {{").replace("return", "return %b : i8")
        )
        return text.replace(where, f"{other}\n%b = affine.load %other[0] : memref<4xi8>\n{where}")

    text = "memref.global @bytes : memref<4xi8>\n" + loading("src", "return") + loading("tgt", "affine.store")
    assert check_text(text).verdict is Verdict.UNSUPPORTED


def test_a_view_writes_the_byte_that_it_does_on_mlir_runner(toolchain):
    source = function("src", 4, 2, 1)
    lowering = lowering_for(f"""{source}
    func.func @main() {{
      %bytes = memref.alloca() {{alignment = 4}} : memref<14xi8>
      %zero = arith.constant 0 : i8
      linalg.fill ins(%zero : i8) outs(%bytes : memref<14xi8>)
      call @src(%bytes) : (memref<14xi8>) -> ()
      affine.for %at = 0 to 14 {{
        %byte = affine.load %bytes[%at] : memref<14xi8>
        vector.print %byte : i8
      }}
      return
    }}""")
    written = toolchain.execute(lowering.text, lowering.flags, 120).split().index("7")
    verdicts = [check_text(source + function("tgt", shift, 1, 0)).verdict for shift in (written, written - 4)]
    assert verdicts == [Verdict.PROVED, Verdict.REFUTED]
