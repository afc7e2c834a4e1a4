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
from verifier.compilers.flags import expand_response_files, gives_no_ir, name_of, parse_stage
from verifier.errors import InputError, Location
from verifier.findings import Flags, Skipped
from verifier.sources.lit_config import Config

# Paths are put in only after a command is split into words, so that a space or a quote in one means nothing.
_FILE, _FOLDER, _TEMPORARY = "\ue000", "\ue001", "\ue002"
# `%passes` is a substitution of the project's own, and not `%p` with a suffix.
_SUBSTITUTIONS = [("%/?s(?![A-Za-z])", _FILE), ("%/?[Sp](?![A-Za-z])", _FOLDER), ("%/?[tT]", _TEMPORARY)]
_UNKNOWN_SUBSTITUTION = re.compile(r"%\{?[A-Za-z][\w-]*\}?")
_NOT_UNDERSTOOD = "the RUN line is not understood"
_LINE_MARK = re.compile(r"%dbg\([^)]*?(\d+)\)\s*")


@dataclass(frozen=True)
class Pipe:
    """A file, and the flags of each run of the compiler that it goes through."""

    file: str
    stages: tuple[Flags, ...] = ()
    split_marker: str | None = None
    line: int = 0
    verifies_diagnostics: bool = False


class Unchecked(Skipped):
    """A test or a RUN line that lit would run, and that we cannot follow."""


class _NothingToCheck(Exception):
    """A test or a command that needs no check. Its arguments are the reason, and perhaps a detail."""


class _CannotFollow(Exception):
    """A command that may run the compiler in a way that we cannot repeat. Its argument is the reason."""


def read_pipes(
    file: str, compiler: Compiler, first_only: bool = False, config: Config | None = None
) -> Iterator[Pipe | Skipped]:
    try:
        commands = _commands(file, compiler, config or Config())
    except _NothingToCheck as skip:
        yield Skipped(skip.args[0], Location(file), *skip.args[1:])
        return
    except ValueError as error:
        yield Unchecked(_NOT_UNDERSTOOD, Location(file), str(error))
        return
    except OSError as error:
        yield Unchecked("the test cannot be read", Location(file), error.strerror or "")
        return
    script = _Script(file, compiler)
    for line, command in commands[:1] if first_only else commands:
        where, quoted = Location(file, line), _as_written(command)
        try:
            pipelines = _pipelines(lit.ShUtil.ShParser(command).parse())
        except (ValueError, AssertionError, IndexError) as error:  # what lit's parser raises
            yield Unchecked(_NOT_UNDERSTOOD, where, f"{quoted} ({error})")
            continue
        except AttributeError:  # it fails while it warns of this
            yield Unchecked(_NOT_UNDERSTOOD, where, f"{quoted} (a quote or an escape is left open)")
            continue
        found: list[Pipe | Skipped] = []
        for pipeline in pipelines:
            try:
                if pipe := script.follow(pipeline):
                    found.append(replace(pipe, line=line))
            except _NothingToCheck as skip:
                found.append(Skipped(skip.args[0], where, quoted))
            except _CannotFollow as obstacle:
                found.append(Unchecked(obstacle.args[0], where, quoted))
            except InputError as error:
                found.append(Unchecked(_NOT_UNDERSTOOD, where, f"{quoted} ({_as_written(error.message)})"))
        yield from dict.fromkeys(found) or [Skipped("the RUN line does not run the compiler", where, quoted)]


def _commands(file: str, compiler: Compiler, project: Config) -> list[tuple[int, str]]:
    """Each RUN command with its line: continued lines joined, and DEFINE and %if applied."""
    features = {
        "shell",
        f"system-{os.uname().sysname.lower()}",
        *["asserts"] * compiler.has_assertions,
        *project.features,
    }
    config = SimpleNamespace(available_features=features, limit_to_features=set())
    test = lit.Test.Test(SimpleNamespace(getSourcePath=lambda _: file, test_times={}), (), config)
    script = lit.TestRunner.parseIntegratedTestScript(test, require_script=False)
    if isinstance(script, lit.Test.Result):
        if script.code is lit.Test.UNSUPPORTED:
            raise _NothingToCheck("REQUIRES or UNSUPPORTED rules the test out", script.output)
        raise ValueError(script.output)
    if test.isExpectedToFail():
        raise _NothingToCheck("the test is marked XFAIL")
    substitutions = [*project.substitutions, *_SUBSTITUTIONS]
    commands = lit.TestRunner.applySubstitutions(script, substitutions, dict.fromkeys(features, True), 10)
    if not commands:
        raise _NothingToCheck("the file has no RUN line")
    marks = [(_LINE_MARK.match(command), command) for command in commands]
    return [(int(mark[1]), command[mark.end() :]) if mark else (1, command) for mark, command in marks]


def _pipelines(tree: Any) -> list[Any]:
    """The pipelines that `&&` and `;` join, in order."""
    later = []
    while isinstance(tree, lit.ShCommands.Seq):
        later.append(tree.rhs)
        tree = tree.lhs
    return [tree, *reversed(later)]


def _spelling(word: object) -> str:
    """lit gives an object for a glob, and even an operator as the file of a redirection."""
    return str(getattr(word, "pattern", word))


def _may_be_substitution(program: str) -> bool:
    """Whether a program is a substitution that we lack. `%t` may have replaced the start of one, as of `%tool`."""
    return bool(_UNKNOWN_SUBSTITUTION.match(program.replace(_TEMPORARY, "%t") if program[1:2].isalpha() else program))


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
            program, *words = map(_spelling, command.args)
            redirects = {sign[0]: _spelling(word) for sign, word in command.redirects if sign[1:] in ((), (1,))}
            output = redirects.get(">")
            if "<" in redirects:
                flowing = self._source(redirects["<"])
            if self._is_compiler(program) and not any(map(gives_no_ir, words)):
                flowing, written = self._compiled(words, flowing)
                compiled, output = flowing, written or output
            elif program == "cat" and len(words) == 1:
                flowing = self._source(words[0])
            elif program == "not" and any(map(self._is_compiler, words)):
                raise _NothingToCheck("the RUN line expects the compiler to fail, through `not`")
            elif program not in ("FileCheck", "echo") and any(map(self._starts_compiler, words)):
                raise _CannotFollow(f"the RUN line starts the compiler through `{_as_written(program)}`")
            elif _may_be_substitution(program) and not compiled and (flowing or _FILE in words):
                raise _CannotFollow("the RUN line gives the test to an unknown substitution, which may be the compiler")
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

    def _starts_compiler(self, word: str) -> bool:
        """Whether it is the compiler, or a command for a shell that begins with it."""
        return self._is_compiler(word.partition(" ")[0])

    def _source(self, word: str) -> Pipe | None:
        if word == _FILE:
            return Pipe(self._file)
        if word.startswith(_FOLDER):
            return Pipe(os.path.normpath(word.replace(_FOLDER, os.path.dirname(self._file) or ".")))
        return self._temporaries.get(word)

    def _compiled(self, words: list[str], flowing: Pipe | None) -> tuple[Pipe, str | None]:
        words = [each for word in words for each in self._expanded(word)]
        for index, word in enumerate(words):
            is_value = index > 0 and name_of(words[index - 1]) in ("o", "irdl-file") and "=" not in words[index - 1]
            if not is_value and word.startswith((_FILE, _FOLDER, _TEMPORARY)):
                flowing, words = self._source(word), words[:index] + words[index + 1 :]
                break
        if flowing is None:
            raise _CannotFollow("the compiler's input comes from another program")
        if unknown := _UNKNOWN_SUBSTITUTION.search(" ".join(words)):
            raise InputError(f"unknown substitution {unknown[0]}")
        stage = parse_stage(word for word in words if word != "-")
        if any(re.fullmatch(r"load(-\w+-plugin)?", name_of(flag)) for flag in stage.flags):
            raise _CannotFollow("the RUN line loads code into the compiler")
        stages = (*flowing.stages, tuple(map(self._with_paths, stage.flags)))
        marker = flowing.split_marker if flowing.stages else stage.split_marker
        verifies = flowing.verifies_diagnostics or stage.verifies_diagnostics
        return Pipe(flowing.file, stages, marker, verifies_diagnostics=verifies), stage.output

    def _expanded(self, word: str) -> list[str]:
        """The words of a response file beside the test. Any other would be in a folder that only lit knows."""
        is_beside = word.startswith(("@" + _FOLDER, "@" + _FILE))
        return list(expand_response_files([self._with_paths(word)])) if is_beside else [word]

    def _with_paths(self, word: str) -> str:
        paths = {_FILE: os.path.abspath(self._file), _FOLDER: self._folder, _TEMPORARY: "temporary"}
        return word.translate(str.maketrans(paths))
