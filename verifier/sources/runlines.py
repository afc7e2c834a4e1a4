"""What the RUN lines of a lit test ask of the compiler. LLVM's `lit` reads them; nothing here runs them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lit.ShCommands
import lit.ShUtil
import lit.Test
import lit.TestRunner

from verifier.compilers.compiler import Compiler
from verifier.compilers.flags import name_of, parse_stage
from verifier.errors import InputError, Location
from verifier.findings import Flags, Skipped

# Paths are put in only after a command is split into words, so that a space or a quote in one means nothing.
_FILE, _FOLDER, _TEMPORARY = "\ue000", "\ue001", "\ue002"
_SUBSTITUTIONS = [("%/?s", _FILE), ("%/?[Sp]", _FOLDER), ("%/?[tT]", _TEMPORARY)]
_LINE_MARK = re.compile(r"%dbg\([^)]*?(\d+)\)\s*")


@dataclass(frozen=True)
class Pipe:
    """A file, and the flags of each run of the compiler that it goes through."""

    file: str
    stages: tuple[Flags, ...] = ()
    split_marker: str | None = None
    line: int = 0


class _PassedOver(Exception):
    """Its argument is the reason."""


def read_pipes(file: str, compiler: Compiler, first_only: bool = False) -> Iterator[Pipe | Skipped]:
    try:
        commands = _commands(file, compiler)
    except _PassedOver as skip:
        yield Skipped(skip.args[0], Location(file), *skip.args[1:])
        return
    script = _Script(file, compiler)
    for line, command in commands[:1] if first_only else commands:
        try:
            pipes = [script.follow(pipeline) for pipeline in _pipelines(lit.ShUtil.ShParser(command).parse())]
            if not any(pipes):
                raise _PassedOver("the RUN line does not run the compiler")
            yield from (replace(pipe, line=line) for pipe in pipes if pipe)
        except _PassedOver as skip:
            yield Skipped(skip.args[0], Location(file, line), _as_written(command))
        except (ValueError, AssertionError, IndexError, InputError) as error:  # lit's parser raises the first three
            detail = _as_written(f"{command} ({error})")
            yield Skipped("the RUN line is not understood", Location(file, line), detail)


def _commands(file: str, compiler: Compiler) -> list[tuple[int, str]]:
    """Each RUN command with its line: continued lines joined, and DEFINE and %if applied."""
    features = {"shell", f"system-{os.uname().sysname.lower()}", *["asserts"] * compiler.has_assertions}
    config = SimpleNamespace(available_features=features, limit_to_features=set())
    test = lit.Test.Test(SimpleNamespace(getSourcePath=lambda _: file, test_times={}), (), config)
    try:
        script = lit.TestRunner.parseIntegratedTestScript(test, require_script=False)
        if isinstance(script, lit.Test.Result):
            if script.code is lit.Test.UNSUPPORTED:
                raise _PassedOver("REQUIRES or UNSUPPORTED rules the test out", script.output)
            raise ValueError(script.output)
        if test.isExpectedToFail():
            raise _PassedOver("the test is marked XFAIL")
        commands = lit.TestRunner.applySubstitutions(script, list(_SUBSTITUTIONS), dict.fromkeys(features, True), 10)
    except ValueError as error:
        raise _PassedOver("the RUN line is not understood", str(error)) from error
    if not commands:
        raise _PassedOver("the file has no RUN line")
    marks = [(_LINE_MARK.match(command), command) for command in commands]
    return [(int(mark[1]), command[mark.end() :]) if mark else (1, command) for mark, command in marks]


def _pipelines(tree: Any) -> list[Any]:
    """Those joined by `&&` and `;`, in order."""
    later = []
    while isinstance(tree, lit.ShCommands.Seq):
        later.append(tree.rhs)
        tree = tree.lhs
    return [tree, *reversed(later)]


def _as_written(command: str) -> str:
    return " ".join(command.replace(_FILE, "%s").replace(_FOLDER, "%S").replace(_TEMPORARY, "%t").split())


class _Script:
    """Follows the IR through the commands of one test, and through the temporary files between them."""

    def __init__(self, file: str, compiler: Compiler) -> None:
        self._file = file
        self._folder = os.path.dirname(os.path.abspath(file))
        names = {Path(program).name for program in ("mlir-opt", compiler.program, compiler.also_named) if program}
        self._names = names | {re.sub(r"-\d+$", "", name) for name in names}
        self._temporaries: dict[str, Pipe] = {}

    def follow(self, pipeline: Any) -> Pipe | None:
        """The IR after the last run of the compiler in a pipeline, if there is one."""
        flowing: Pipe | None = None
        compiled: Pipe | None = None
        for command in pipeline.commands:
            program, *words = (getattr(word, "pattern", word) for word in command.args)
            redirects = {operator[0]: word for operator, word in command.redirects if operator[1:] in ((), (1,))}
            output = redirects.get(">")
            if "<" in redirects:
                flowing = self._source(redirects["<"])
            if self._is_compiler(program):
                flowing, written = self._compiled(words, flowing)
                compiled, output = flowing, written or output
            elif program == "cat" and len(words) == 1:
                flowing = self._source(words[0])
            elif program in ("not", "env") and any(map(self._is_compiler, words)):
                raise _PassedOver(f"the RUN line starts the compiler through `{program}`")
            else:
                flowing = None
                for word in words if program != "FileCheck" else ():  # it may change the files that it is given
                    self._temporaries.pop(word, None)
            for written in (output, redirects.get(">>")):
                self._temporaries.pop(written or "", None)
            if output and flowing and _TEMPORARY in output:
                self._temporaries[output] = flowing
        return compiled

    def _is_compiler(self, program: str) -> bool:
        return Path(program).name.lstrip("%") in self._names

    def _source(self, word: str) -> Pipe | None:
        if word == _FILE:
            return Pipe(self._file)
        if word.startswith(_FOLDER):
            return Pipe(os.path.normpath(word.replace(_FOLDER, os.path.dirname(self._file) or ".")))
        return self._temporaries.get(word)

    def _compiled(self, words: list[str], flowing: Pipe | None) -> tuple[Pipe, str | None]:
        for index, word in enumerate(words):
            is_value = index > 0 and name_of(words[index - 1]) in ("o", "irdl-file") and "=" not in words[index - 1]
            if not is_value and word.startswith((_FILE, _FOLDER, _TEMPORARY)):
                flowing, words = self._source(word), words[:index] + words[index + 1 :]
                break
        if flowing is None:
            raise _PassedOver("the compiler's input comes from another program")
        stage = parse_stage(word for word in words if word != "-")
        for flag in stage.flags:
            if re.fullmatch(r"load(-\w+-plugin)?", name_of(flag)):
                raise _PassedOver("the RUN line loads code into the compiler")
            if unknown := re.search(r"%\{?[A-Za-z][\w-]*\}?", flag):
                raise ValueError(f"unknown substitution {unknown[0]}")
        paths = {_FILE: os.path.abspath(self._file), _FOLDER: self._folder, _TEMPORARY: "temporary"}
        flags = tuple(flag.translate(str.maketrans(paths)) for flag in stage.flags)
        marker = flowing.split_marker if flowing.stages else stage.split_marker
        return Pipe(flowing.file, (*flowing.stages, flags), marker), stage.output
