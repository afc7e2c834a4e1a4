"""Every encoding against the real compiler. `support/samples.py` describes the sample files."""

import subprocess

import pytest
from support.samples import FILES, cases_of, disagreements, modules_of, samples_of

from verifier.errors import Unsupported
from verifier.ir import verify
from verifier.outline import SPLIT_MARKER, split
from verifier.semantics.dialects import Dialects

each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def report(problems):
    if problems:
        pytest.fail("\n".join(problem[:700] for problem in problems), pytrace=False)


@each_file
def test_custom_and_generic_form_are_the_same_valid_ir(file, mlir_opt):
    command = [mlir_opt, file, "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    printed = subprocess.run(command, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    dialects, problems = Dialects.load(), []
    chunks = [chunk for chunk in split(printed.stdout, SPLIT_MARKER) if "sym_name" in chunk.text]
    for custom, chunk in zip([module for module in modules_of(file) if module.functions], chunks, strict=True):
        generic = dialects.parse(chunk.text, "generic form")
        assert list(custom.functions) == list(generic.functions)
        for name, function in custom.functions.items():
            if function.problem:
                problems.append(str(function.problem))
                continue
            problems += [f"@{name}: {violation}" for violation in verify(custom, function, dialects.spec)]
            ours, theirs = (module.fingerprint(module.functions[name]).splitlines() for module in (custom, generic))
            pairs = zip(ours, theirs, strict=False)
            problems += [f"@{name}:\n  custom:  {a.strip()}\n  generic: {b.strip()}" for a, b in pairs if a != b][:1]
    report(problems)


@each_file
def test_runs_agree_with_mlir_runner(file, toolchain):
    batch, problems = [], []
    for sample in samples_of(file):
        if sample.not_run:
            continue
        try:
            cases = cases_of(sample)
        except Unsupported as error:
            problems.append(f"{sample}: {error}")
            continue
        if cases:
            batch.append((sample, cases))
        else:
            problems.append(f"{sample}: no input was defined; give one in a line `// args: [...]`")
    report(problems + disagreements(toolchain, batch))


def test_every_encoding_has_a_sample():
    programs = [sample.program for file in FILES for sample in samples_of(file)]
    sampled = {op.name for each in programs for op in (*each.operations(), *each.module.holders(each.function.op))}
    sampled |= {"vector.splat", "vector.extractelement", "vector.insertelement"}  # MLIR 19's: see test_vector.py
    sampled.add("bufferization.to_memref")  # likewise: see test_control_and_memory.py
    sampled |= {"tensor.pack", "tensor.unpack"}  # likewise, with these: see test_tensor_and_linalg.py
    sampled |= {f"linalg.{batch}matmul_transpose_{side}" for batch in ("", "batch_") for side in "ab"}
    sampled.add("linalg.fill_rng_2d")  # see below
    # See test_tosa.py and test_llvm.py.
    sampled |= {
        each.spec.name
        for each in Dialects.load()
        if each.spec.name.startswith(("tosa.", "llvm.", "util.", "flow.", "iree_"))
    }
    missing = [encoding.spec.name for encoding in Dialects.load() if encoding.spec.name not in sampled]
    assert not missing, f"no function in tests/ops/*.mlir uses {', '.join(missing)}"


@pytest.mark.parametrize(
    ("type", "meant", "run"),
    [("i8", "arith.addi", "arith.subi"), ("vector<2xf32>", "arith.minimumf", "arith.maximumf")],
)
def test_a_wrong_meaning_is_noticed(type, meant, run, toolchain, tmp_path):
    def sample_of(op):
        file = tmp_path / f"{op}.mlir"
        body = f"%r = {op} %a, %b : {type}\nreturn %r : {type}"
        file.write_text(f"func.func @f(%a: {type}, %b: {type}) -> {type} {{\n{body}\n}}")
        return samples_of(file)[0]

    ours = sample_of(meant)
    assert disagreements(toolchain, [(ours, cases_of(ours))]) == []
    (problem,) = disagreements(toolchain, [(sample_of(run), cases_of(ours))])
    assert "on mlir-runner" in problem


def test_an_op_that_is_read_in_generic_form_alone(mlir_opt, toolchain, tmp_path):
    text = """func.func @f(%a: f64, %b: f64, %seed: i32, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
      %r = linalg.fill_rng_2d ins(%a, %b, %seed : f64, f64, i32) outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
      return %r : tensor<2x2xf32>
    }"""
    file = tmp_path / "generic.mlir"
    subprocess.run([mlir_opt, "--mlir-print-op-generic", "-o", file], input=text, text=True, check=True)
    (sample,) = samples_of(file)
    assert (cases := cases_of(sample)) and disagreements(toolchain, [(sample, cases)]) == []
