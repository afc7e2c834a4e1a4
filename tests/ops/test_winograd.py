"""The Winograd transforms are unknown functions of tiles. Their tiles are held against MLIR's decomposition."""

import subprocess
from pathlib import Path

import numpy
import pytest
from support.pairs import STEADY, check_text, pair_of

from verifier.ir import Program
from verifier.options import Options
from verifier.proving.check import prove_only
from verifier.results import Verdict
from verifier.semantics import Dialects
from verifier.semantics.concrete import execute

SAMPLES = Path(__file__).with_name("winograd.mlir")


@pytest.mark.parametrize("name", ["filter", "input", "output"])
def test_poison_spreads_as_in_the_decomposition(name, mlir_opt):
    command = [mlir_opt, SAMPLES, "--test-linalg-transform-patterns=test-decompose-winograd-ops"]
    decomposed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "winograd" not in decomposed
    modules = [Dialects.load().parse(text, "sample.mlir") for text in (SAMPLES.read_text(), decomposed)]
    programs = [Program(module, module.functions[name]) for module in modules]
    for operand, at in (0, 0), (0, 7), (0, 17), (1, 5):
        arguments = [numpy.full(type.shape, 1.0, object) for type in programs[0].function.type.inputs]
        arguments[operand].flat[at] = "poison"
        results = (execute(each, [x.tolist() for x in arguments], Options()).results[0] for each in programs)
        ours, theirs = (numpy.array(each, object) == "poison" for each in results)
        assert (ours == theirs).all() and not ours.all() and (ours.any() or operand)


def row_of_tiles(name, row):
    """The transform of an image's rows from `row` on."""
    return f"""func.func @{name}(%a: tensor<1x6x4x2xf32>, %b: tensor<4x4x1x1x1x2xf32>) -> tensor<4x4x1x1x1x2xf32> {{
      %s = tensor.extract_slice %a[0, {row}, 0, 0] [1, 4, 4, 2] [1, 1, 1, 1]
        : tensor<1x6x4x2xf32> to tensor<1x4x4x2xf32>
      %r = linalg.winograd_input_transform fmr(F_2_3) ins(%s : tensor<1x4x4x2xf32>)
        outs(%b : tensor<4x4x1x1x1x2xf32>) -> tensor<4x4x1x1x1x2xf32>
      return %r : tensor<4x4x1x1x1x2xf32>
    }}"""


def test_only_the_right_tile_is_proved_and_none_is_refuted():
    source = """func.func @src(%a: tensor<1x6x4x2xf32>, %b: tensor<4x4x1x1x1x2xf32>) -> tensor<4x4x1x1x1x2xf32> {
      %e = tensor.empty() : tensor<4x4x2x1x1x2xf32>
      %w = linalg.winograd_input_transform fmr(F_2_3) ins(%a : tensor<1x6x4x2xf32>)
        outs(%e : tensor<4x4x2x1x1x2xf32>) -> tensor<4x4x2x1x1x2xf32>
      %r = tensor.extract_slice %w[0, 0, 1, 0, 0, 0] [4, 4, 1, 1, 1, 2] [1, 1, 1, 1, 1, 1]
        : tensor<4x4x2x1x1x2xf32> to tensor<4x4x1x1x1x2xf32>
      return %r : tensor<4x4x1x1x1x2xf32>
    }"""
    assert check_text(source + row_of_tiles("tgt", 2)).verdict is Verdict.PROVED
    wrong = source + row_of_tiles("tgt", 1)
    assert prove_only(pair_of(wrong), Options(effort=0.1, **STEADY)).verdict is not Verdict.PROVED
    assert check_text(wrong).verdict is Verdict.UNSUPPORTED
