"""What `lit` takes from a project's configuration."""

import pytest
from support.command import as_json, write

BODY = "func.func @{}(%x: i8) -> i8 {{\n%r = arith.ori %x, %x : i8\nreturn %r : i8\n}}\n"


def add_test(path, command="mlir-opt %s --canonicalize"):
    return write(path, f"// RUN: {command}\n", BODY.format(path.stem))


@pytest.fixture
def lit(mlir_opt):
    return lambda *words: as_json("lit", "--mlir-opt", mlir_opt, *words)


def test_only_what_lit_certainly_leaves_out_is_left_out(tmp_path, lit):
    for name in ("plain", "Inputs/helper", "off/a", "off/on/b", "some/c", "some/d", "maybe/e"):
        add_test(tmp_path / f"{name}.mlir")
    write(tmp_path / "off/lit.local.cfg", "config.unsupported = True")
    write(tmp_path / "off/on/lit.local.cfg", "if config.gpu:\n  config.unsupported = False")
    write(tmp_path / "some/lit.local.cfg", f"config.excludes.add('c.mlir')\nopen({str(tmp_path / 'ran')!r}, 'w')")
    write(tmp_path / "maybe/lit.local.cfg", "if not config.gpu:\n  config.unsupported = True")
    assert lit(tmp_path).verdicts == dict.fromkeys(("plain", "b", "d", "e"), "proved")
    assert not (tmp_path / "ran").exists()


def test_substitutions_come_from_the_user_or_from_a_configuration_that_is_run(tmp_path, lit):
    add_test(tmp_path / "f.mlir", "%opt %s %opt-flags")
    add_test(tmp_path / "off/g.mlir")
    write(tmp_path / "off/lit.local.cfg", "config.unsupported = 1 + 1 == 2")
    lines = ["import lit.formats", "config.test_format = lit.formats.ShTest()", "config.suffixes = ['.mlir']"]
    lines.append("config.substitutions += [('%opt-flags', '--canonicalize'), ('%opt', '/build/mlir-opt')]")
    write(tmp_path / "lit.cfg.py", "\n".join(lines))
    assert lit(tmp_path).verdicts == {"(module)": "unsupported", "g": "proved"}
    given = lit(tmp_path, "--substitute", "%opt=mlir-opt", "--substitute", "%opt-flags=--canonicalize")
    assert given.verdicts == {"f": "proved", "g": "proved"}
    assert lit(tmp_path, "--run-config").verdicts == {"f": "proved"}


def test_a_configuration_that_fails_is_bad_input(tmp_path, lit):
    add_test(tmp_path / "f.mlir")
    write(tmp_path / "lit.cfg.py", "config.obj_root")
    answer = lit(tmp_path, "--run-config")
    assert (answer.status, "build folder" in answer.err) == (2, True)


@pytest.mark.parametrize("passes", ["--canonicalize", "--pass-pipeline='func.func(cse,canonicalize)'"])
def test_no_implicit_module(tmp_path, lit, mlir_opt, passes):
    test = add_test(tmp_path / "f.mlir", f"mlir-opt %s --no-implicit-module {passes}")
    direct = as_json("opt", "--mlir-opt", mlir_opt, test, "--", "--no-implicit-module", passes.replace("'", ""))
    for answer in (lit(test), direct):
        assert [(each["verdict"], each["changed"]) for each in answer.results] == [("proved", True)]
