import pytest
from support.command import write

from verifier.compilers.compiler import Compiler
from verifier.sources.runlines import read_pipes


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
        (["RUN: sed s/a/b/ %s | mlir-opt -cse"], "another program"),
        (["RUN: mlir-opt %s -o %t", "RUN: sed -i s/a/b/ %t && mlir-opt %t -cse"], "another program"),
        (["RUN: mlir-opt %s --load-pass-plugin=%S/x.so"], "loads code"),
        (["RUN: mlir-opt %s -a=%unknown"], "not understood"),
        (["RUN: mlir-opt %s | "], "not understood"),
        (["RUN: mlir-opt %s \\"], "not understood"),
        (["REQUIRES: asserts", "RUN: mlir-opt %s"], "REQUIRES"),
        (["UNSUPPORTED: true", "RUN: mlir-opt %s"], "UNSUPPORTED"),
        (["XFAIL: *", "RUN: mlir-opt %s"], "XFAIL"),
    ],
)
def test_skipped(tmp_path, lines, reason):
    assert reason in read(tmp_path, *lines)[-1].reason


def test_a_skipped_line_is_quoted_and_the_others_go_on(tmp_path):
    skipped, pipe = read(tmp_path, "RUN: mlir-opt %s -a=%odd", "", "RUN: mlir-opt %s -split-input-file -l=%p/x")
    assert "mlir-opt %s -a=%odd" in skipped.detail
    assert (pipe.line, pipe.split_marker, pipe.stages) == (3, "// -----", ((f"-l={tmp_path}/x",),))


def test_first_run(tmp_path):
    assert len(read(tmp_path, "RUN: mlir-opt %s -a", "RUN: mlir-opt %s -b", first_only=True)) == 1
