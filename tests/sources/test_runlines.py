import pytest
from support.command import write

from verifier.compilers.compiler import Compiler
from verifier.sources.runlines import Unchecked, read_pipes


def read(folder, *lines, first_only=False):
    file = write(folder / "a test.mlir", *(f"// {line}\n" for line in lines))
    return list(read_pipes(str(file), Compiler("bin/foo-opt", "/bin/foo-opt"), first_only))


@pytest.mark.parametrize(
    ("lines", "stages"),
    [
        (["RUN: mlir-opt %s -cse | FileCheck %s"], [["-cse"]]),
        (["RUN: foo-opt -cse \\", "RUN:   %s -a='b c' 2>&1 | FileCheck %s"], [["-cse", "-a=b c"]]),
        (["RUN: mlir-opt < %s -a | mlir-opt -b - | mlir-runner -e main"], [["-a"], ["-b"]]),
        (["RUN: cat %s | mlir-opt --pass-pipeline 'x(y)'"], [["--pass-pipeline=x(y)"]]),
        (["RUN: mlir-opt %s -a -verify-diagnostics -mlir-print-ir-after-all -o /etc/x --log-actions-to=y"], [["-a"]]),
        (["RUN: mlir-opt %s -a -o %t", "RUN: mlir-opt %t -b"], [["-a"], ["-b"]]),
        (["RUN: mlir-opt %s -a > %t.1 && mlir-opt %t.1 -b"], [["-a"], ["-b"]]),
        (["DEFINE: %{p} = -a", "DEFINE: %{go} = mlir-opt %s %{p}", "REDEFINE: %{p} = -b", "RUN: %{go}"], [["-b"]]),
        (["RUN: mlir-opt %s -a=$(touch-x)`y`; rm -rf %S"], [["-a=$(touch-x)`y`"]]),
        (["RUN: not mlir-opt %s -b && mlir-opt %s -a -mlir-print-ir-after cse"], [["-a"]]),
        (["UNSUPPORTED: asserts", "XFAIL: some-target", "RUN: mlir-opt %s -a"], [["-a"]]),
    ],
)
def test_understood(tmp_path, lines, stages):
    pipe = read(tmp_path, *lines)[-1]
    assert [list(stage) for stage in pipe.stages] == stages
    assert pipe.file.endswith("a test.mlir")


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["nothing"], "no RUN line"),
        (["RUN: FileCheck %s"], "does not run the compiler"),
        (["RUN: not mlir-opt %s"], "through `not`"),
        (["RUN: mlir-opt --version"], "does not run the compiler"),
        (["RUN: %runner %t | FileCheck %s"], "does not run the compiler"),
        (["REQUIRES: asserts", "RUN: mlir-opt %s"], "REQUIRES"),
        (["UNSUPPORTED: true", "RUN: mlir-opt %s"], "UNSUPPORTED"),
        (["XFAIL: *", "RUN: mlir-opt %s"], "XFAIL"),
    ],
)
def test_skipped(tmp_path, lines, reason):
    skipped = read(tmp_path, *lines)[-1]
    assert reason in skipped.reason
    assert not isinstance(skipped, Unchecked)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["RUN: sed s/a/b/ %s | mlir-opt -cse"], "another program"),
        (["RUN: mlir-opt %s -o %t", "RUN: sed -i s/a/b/ %t && mlir-opt %t -cse"], "another program"),
        (["RUN: mlir-opt -cse < *.mlir"], "another program"),
        (["RUN: mlir-opt -cse < > %t"], "another program"),
        (["RUN: mlir-opt %s --load-pass-plugin=%S/x.so"], "loads code"),
        (["RUN: mlir-opt %s -a=%unknown"], "not understood"),
        (["RUN: mlir-opt %s -verify-diagnostics %passes"], "not understood"),
        (["RUN: mlir-opt %s -o %unknown"], "not understood"),
        (["RUN: mlir-opt %s -split-input-file @%t.rsp"], "not understood"),
        (["RUN: mlir-opt %s | "], "not understood"),
        (["RUN: mlir-opt %s -a='b"], "not understood"),
        (["RUN: mlir-opt %s \\"], "not understood"),
        (["RUN: env A=1 mlir-opt %s"], "through `env`"),
        (["RUN: sh -c 'mlir-opt %s -cse'"], "through `sh`"),
        (["RUN: %compile %s -cse"], "unknown substitution"),
        (["RUN: cat %s | %tool -cse"], "unknown substitution"),
    ],
)
def test_what_lit_would_run_and_we_cannot_is_no_mere_skip(tmp_path, lines, reason):
    unchecked = read(tmp_path, *lines)[-1]
    assert reason in unchecked.reason
    assert isinstance(unchecked, Unchecked)


def test_a_response_file_is_read_and_guarded_like_the_line_itself(tmp_path):
    write(tmp_path / "good.rsp", "-a\n-b")
    write(tmp_path / "loads.rsp", "--load-pass-plugin=x.so")
    pipe, unchecked = read(tmp_path, "RUN: mlir-opt %s @%S/good.rsp", "RUN: mlir-opt %s @%S/loads.rsp")
    assert (pipe.stages, "loads code" in unchecked.reason) == ((("-a", "-b"),), True)


def test_a_skipped_line_is_quoted_and_the_others_go_on(tmp_path):
    skipped, pipe = read(tmp_path, "RUN: mlir-opt %s -a=%odd", "", "RUN: mlir-opt %s -split-input-file -l=%p/x")
    assert "mlir-opt %s -a=%odd" in skipped.detail
    assert (pipe.line, pipe.split_marker, pipe.stages) == (3, "// -----", ((f"-l={tmp_path}/x",),))


def test_first_run(tmp_path):
    assert len(read(tmp_path, "RUN: mlir-opt %s -a", "RUN: mlir-opt %s -b", first_only=True)) == 1
