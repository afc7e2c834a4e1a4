"""The tosa dialect against TOSA's reference model."""

import math
import random
import subprocess
from pathlib import Path

import pytest
from support.needs import need_module
from support.tosa import SAMPLES, Sample

from verifier.ir import Program
from verifier.options import Options
from verifier.semantics import Dialects
from verifier.semantics.concrete import execute

numpy, model = need_module("numpy"), need_module("tosa_tools.tosa_reference_model")
TRANSLATE = Path(model.__file__).parents[1] / "bin" / "tosa-translate"
TYPES = {"i1": "bool", "i8": "int8", "i16": "int16", "i32": "int32", "f16": "float16", "f32": "float32"}
SPECIAL = [math.nan, math.inf, -math.inf, 0.0, -0.0, 0.5, 2.5, -1.5, 127.5, -128.5, 40000.0]
UNCHECKED_BY_MODEL = ["the sum with the bias overflows"]  # a REQUIRE of the specification


def parts(type):
    *shape, element = type.split("x")
    return list(map(int, shape)), numpy.dtype(TYPES[element])


def inputs(sample):
    """Small positive numbers, which every op takes; then any sign; then edges; then one edge everywhere."""
    draw = random.Random(str(sample))

    def tensor(type, style):
        shape, dtype = parts(type)
        if dtype.kind == "b":
            pool = [False, True]
        elif style < 2:
            pool = range(-100 if style else 1, 100 if style else 8)
            pool = [each / 8 for each in pool] if dtype.kind == "f" else pool
        else:
            limits = dtype.kind == "i" and numpy.iinfo(dtype)
            pool = [limits.min, limits.max, limits.max // 3, -1, 0, 1, 7] if limits else SPECIAL
        values = [draw.choice(pool) if style < 3 else pool[style - 3] for _ in range(math.prod(shape))]
        return numpy.array(values, dtype).reshape(shape)

    styles = (0, 0, 1, 1, 2, 2, 2, 3, 4, *[5] * ("f" in sample.operands and "i1" not in sample.operands))
    return [[tensor(type, style) for type in sample.arguments] for style in styles]


def as_json(value):
    if isinstance(value, list):
        return list(map(as_json, value))
    return value if math.isfinite(value) else repr(value)


def disagreements(sample, folder, meant=None):
    """Where our run of `meant` and the model's of `sample` differ, in a value or in whether there is one."""
    subprocess.run([TRANSLATE, "--serialize", "-o", folder / "a.tosa"], input=sample.text(), text=True, check=True)
    module = Dialects.load().parse((meant or sample).text(), "sample")
    shape, dtype = parts(sample.result)
    found, compared = [], 0
    for arguments in inputs(sample):
        given = [as_json(each.tolist()) for each in arguments]
        ours = execute(Program(module, module.functions["main"]), given, Options())
        if ours.outcome.run.approximations or "poison" in str(ours.results):
            continue
        if ours.hazard and ours.hazard.reason in UNCHECKED_BY_MODEL:
            continue
        outputs, status = model.run((folder / "a.tosa").read_bytes(), arguments)
        if (status == model.GraphStatus.TOSA_VALID) != (ours.hazard is None):
            found.append(f"{given}: {ours.hazard and ours.hazard.reason}, but {status}")
        elif ours.hazard is None:
            compared += 1
            theirs, mine = outputs[0].view(dtype).reshape(shape), numpy.array(ours.results[0], object).astype(dtype)
            if not numpy.allclose(mine, theirs, rtol=1e-5 * (dtype.kind == "f"), atol=0, equal_nan=True):
                found.append(f"{given}: {mine.tolist()}, but {theirs.tolist()}")
    assert compared
    return found


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_runs_agree_with_the_reference_model(sample, tmp_path):
    assert disagreements(sample, tmp_path) == []


def test_a_wrong_meaning_is_noticed(tmp_path):
    run, meant = (Sample(name, "4xi32 4xi32", "4xi32") for name in ("add", "sub"))
    assert disagreements(run, tmp_path, meant)


def test_every_op_has_a_sample():
    """The model lacks MLIR's `apply_scale`, which is proved against `rescale` and against its own lowering."""
    names = {encoding.spec.name for encoding in Dialects.load() if encoding.spec.name.startswith("tosa.")}
    texts = "".join(sample.text() for sample in SAMPLES)
    assert {name for name in names if f'"{name}"' not in texts} == {"tosa.apply_scale"}
