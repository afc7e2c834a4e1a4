"""A project's lit configuration. It is Python, so unless the user asks to run it, only its plain assignments count."""

from __future__ import annotations

import ast
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.errors import InputError

_SUITE = ("lit.cfg.py", "lit.cfg")
_LOCAL = ("lit.local.cfg.py", "lit.local.cfg")


@dataclass(frozen=True)
class Config:
    """What lit knows of the tests in a folder."""

    unsupported: bool = False
    excludes: frozenset[str] = frozenset()  # names of files and folders
    substitutions: tuple[tuple[str, str], ...] = ()  # a regular expression, and its replacement
    features: frozenset[str] = frozenset()


def read_config(folder: str | Path) -> Config:
    """What is certain without running anything. In doubt, a test is neither unsupported nor excluded."""
    files: list[Path] = []
    here = Path(os.path.abspath(folder))
    for each in (here, *here.parents):
        local, suite = (
            [each / name for name in names if os.path.isfile(each / name)][:1] for names in (_LOCAL, _SUITE)
        )
        files = [*suite, *local, *files]
        if suite:
            break
    config = Config()
    for file in files:
        try:
            statements = ast.parse(file.read_bytes()).body
        except (OSError, SyntaxError, ValueError):
            statements, config = [], Config()
        for statement in statements:
            config = _after(statement, config)
    return config


def _after(statement: ast.stmt, config: Config) -> Config:
    with suppress(ValueError, TypeError):  # it is no literal
        match statement:
            case ast.Assign([target], value) if ast.unparse(target) == "config.unsupported":
                return replace(config, unsupported=bool(ast.literal_eval(value)))
            case ast.Assign([target], value) if ast.unparse(target) == "config.excludes":
                return replace(config, excludes=frozenset(ast.literal_eval(value)))
            case ast.AugAssign(target, ast.Add() | ast.BitOr(), value) if ast.unparse(target) == "config.excludes":
                return replace(config, excludes=config.excludes.union(ast.literal_eval(value)))
            case ast.Expr(ast.Call(ast.Attribute(owner, method), [value])) if ast.unparse(owner) == "config.excludes":
                if method in ("add", "append"):
                    return replace(config, excludes=config.excludes | {ast.literal_eval(value)})
                if method in ("update", "extend"):
                    return replace(config, excludes=config.excludes.union(ast.literal_eval(value)))
    for node in ast.walk(statement):  # what may or may not run can only take a skip back
        match node:
            case ast.Assign([target], value) if ast.unparse(target) == "config.unsupported":
                config = replace(config, unsupported=config.unsupported and ast.unparse(value) == "True")
            case ast.Assign([owner]) | ast.Attribute(owner, "remove" | "discard" | "clear" | "pop"):
                config = replace(config, excludes=frozenset()) if ast.unparse(owner) == "config.excludes" else config
    return config


def is_excluded(file: str, top: str) -> bool:
    """Whether lit, looking through the folder `top`, would take the file for no test."""
    folder = Path(top)
    for name in Path(os.path.relpath(file, top)).parts:
        if name == "Inputs" or name in read_config(folder).excludes:
            return True
        folder /= name
    return False


def run_config(paths: Sequence[str]) -> Iterator[tuple[str, Config]]:
    """The `.mlir` tests that lit itself finds. It runs the project's configuration for that."""
    import lit.discovery
    import lit.LitConfig

    off = ("useValgrind", "valgrindLeakCheck", "noExecute", "debug", "isWindows")
    settings = lit.LitConfig.LitConfig(
        progname="lit",
        path=[],
        diagnostic_level="error",
        valgrindArgs=[],
        order=None,
        params={},
        **dict.fromkeys(off, False),
    )
    said = io.StringIO()
    try:
        with redirect_stdout(said), redirect_stderr(said):
            tests = lit.discovery.find_tests_for_inputs(settings, list(paths))
    except SystemExit:
        last = said.getvalue().strip().rpartition("\n")[2]
        raise InputError(
            f"lit cannot load the tests; name those of the build folder, if there is one: {last}"
        ) from None
    for test in tests:
        config, file = test.config, test.getSourcePath()
        if file.endswith(".mlir"):
            substitutions = tuple((str(name), str(text)) for name, text in config.substitutions)
            features = frozenset(config.available_features)
            yield os.path.relpath(file), Config(bool(config.unsupported), frozenset(), substitutions, features)
