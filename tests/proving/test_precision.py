"""A reduction's freedom explains no loss of precision."""

import pytest
from support.pairs import check_text

MAPS = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("i, k", "k, j", "i, j"))
EXACT = "%p = arith.mulf %x, %z : f32 %y = arith.addf %acc, %p : f32"


def product(name, body):
    a, b, c = "tensor<2x3xf32>", "tensor<3x2xf32>", "tensor<2x2xf32>"
    return f"""func.func @{name}(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.generic {{indexing_maps = [{MAPS}], iterator_types = ["parallel", "parallel", "reduction"]}}
          ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
      ^bb0(%x: f32, %z: f32, %acc: f32):
        {body}
        linalg.yield %y : f32
      }} -> {c}
      return %r : {c}
    }}"""


def narrow_factor(flags=""):
    casts = f"%h = arith.truncf %x {flags} : f32 to bf16 %e = arith.extf %h {flags} : bf16 to f32 "
    return casts + EXACT.replace("%x", "%e")


NARROW_SUM = """%p = arith.mulf %x, %z : f32 %h = arith.truncf %p : f32 to f16 %g = arith.truncf %acc : f32 to f16
    %s = arith.addf %g, %h : f16 %y = arith.extf %s : f16 to f32"""


@pytest.mark.parametrize("body", [narrow_factor(), NARROW_SUM], ids=["factor", "sum"])
def test_a_narrower_type_is_refuted(body):
    assert check_text(product("src", EXACT) + product("tgt", body)).verdict == "refuted"


def test_casts_that_may_be_dropped_refute_nothing():
    source = product("src", narrow_factor("fastmath<contract>"))
    assert check_text(source + product("tgt", EXACT), effort=0.3).verdict != "refuted"
