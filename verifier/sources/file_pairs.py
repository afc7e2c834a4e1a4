"""Pairs of programs from files and folders."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from verifier.comparison.comparing import Comparison, Subject
from verifier.errors import InputError, Location
from verifier.files import PROGRAMS, files_below, read_input
from verifier.findings import WHOLE_CHUNK, Finding, Key, Programs, Skipped
from verifier.options import Options
from verifier.outline import SPLIT_MARKER, Chunk, definitions, independent_parts, without_comments, without_locations
from verifier.results import Result, Verdict
from verifier.sources.generic_form import comparison_of
from verifier.workers.executor import GRACE, Outcome, Products, Task, attempt

_SMALL = 50_000  # characters that parse too fast to need a worker's deadline


def compare(before: str, after: str | None, options: Options, mlir_opt: str | None = None) -> Products:
    """The work for one file with @src and @tgt, two files, or two folders."""
    if after is not None and os.path.isdir(before) and os.path.isdir(after):
        names = sorted({*_programs_in(before), *_programs_in(after)})
        return [_FilePair(str(Path(before, name)), str(Path(after, name)), options, mlir_opt) for name in names]
    if os.path.isdir(before) or os.path.isdir(after or before):
        raise InputError("give two files, two folders, or one file with @src and @tgt")
    if before == after == "-":
        raise InputError("only one side can come from standard input")
    match work := _comparisons(before, after, options, mlir_opt):
        case [Comparison() as only] if only.subject.size < _SMALL:
            return attempt(only)  # two files that are the same then need no worker at all
    return work


def _programs_in(folder: str) -> list[str]:
    if not (files := files_below(folder, PROGRAMS)):
        raise InputError(f"{folder} holds no .mlir file")
    return [os.path.relpath(file, folder) for file in files]


def _read(path: str, options: Options, mlir_opt: str | None) -> tuple[str, str]:
    file, text = read_input(path, partial(_disassembled, options, mlir_opt))
    return file, without_locations(text)


def _disassembled(options: Options, mlir_opt: str | None, bytecode: bytes) -> str:
    from verifier.compilers.bytecode import disassemble
    from verifier.compilers.compiler import Compiler

    return disassemble(Compiler.locate(mlir_opt, options.timeout), bytecode)


def _comparisons(
    before: str, after: str | None, options: Options, mlir_opt: str | None, lenient: bool = False
) -> Products:
    """One for each pair of chunks."""
    file, text = _read(before, options, mlir_opt)
    after_file, after_text = (file, text) if after is None else _read(after, options, mlir_opt)
    names = ("src", "tgt") if after is None else ("", "")
    pairs = _own_pairs(text) if after is None else _paired(text, after_text, after_file)
    work: list[Outcome | Task] = []
    for source, target in pairs:
        key = Key(file, chunk=source.index)
        if len(pairs) > 1 and _is_empty(target):  # as mlir-opt leaves it for a chunk on which it fails
            if not _is_empty(source):
                work += _unpaired(key, file, source, "the target has nothing for this chunk")
            continue
        programs = Programs(_in_place(source), _in_place(target), *names, file, after_file)
        is_lenient = lenient or len(pairs) > 1
        subject = Subject(Finding.blank(key, source.line), programs, options, lenient=is_lenient, mlir_opt=mlir_opt)
        work.append(comparison_of(subject))
    return work


def _own_pairs(text: str) -> list[tuple[Chunk, Chunk]]:
    """A marker may also just stand between @src and @tgt."""
    parts = independent_parts(text)
    if len(parts) > 1 and sum(span.name == "src" for span in definitions(text)) < 2:
        parts = [Chunk(text)]
    return [(part, part) for part in parts]


def _paired(before: str, after: str, after_file: str) -> list[tuple[Chunk, Chunk]]:
    """Chunks are paired by their place, unless the markers are only comments between the functions of one program."""
    sides = sources, targets = independent_parts(before), independent_parts(after)
    whole = [(Chunk(before), Chunk(after))]
    if len(sources) == 1 or len(targets) == 1:
        return whole
    places = [[(span.name, part.index) for part in side for span in definitions(part.text)] for side in sides]
    has_namesakes = any(len(dict(each)) < len(each) for each in places)
    in_target = dict(places[1])
    has_moved = any(in_target.get(name, index) != index for name, index in places[0])
    if not has_namesakes and (has_moved or len(sources) != len(targets)):
        return whole
    if len(sources) != len(targets):
        message = f"`{SPLIT_MARKER}` makes {len(targets)} chunks of this file, but {len(sources)} of the source"
        raise InputError(message, Location(after_file))
    return list(zip(sources, targets, strict=True))


def _is_empty(chunk: Chunk) -> bool:
    return not without_comments(chunk.text).strip()


def _in_place(chunk: Chunk) -> str:
    """The text of a chunk, with each line at its number in the file."""
    return "\n" * (chunk.line - 1) + chunk.text


def _unpaired(key: Key, file: str, chunk: Chunk, reason: str) -> list[Finding]:
    functions = [(span.name, span.line) for span in definitions(chunk.text)] or [(WHOLE_CHUNK, 1)]
    places = [(name, Location(file, chunk.line + line - 1)) for name, line in functions]
    return [Finding.blank(key).about(Result(name, Verdict.UNSUPPORTED, reason, location=at)) for name, at in places]


@dataclass(frozen=True)
class _FilePair(Task):
    """Reads the two files of one name in two folders."""

    before: str
    after: str
    options: Options
    mlir_opt: str | None

    @property
    def deadline(self) -> float:
        return 2 * (self.options.timeout + 3 * GRACE)  # a compiler may have to read each file

    def run(self) -> Products:
        try:
            present = [file for file in (self.before, self.after) if os.path.lexists(file)] or [self.before]
            if len(present) == 2:
                return _comparisons(self.before, self.after, self.options, self.mlir_opt, lenient=True)
            file, text = _read(present[0], self.options, self.mlir_opt)
        except InputError as error:
            return [Skipped("bad input", error.location or Location(self.before), error.message, bad_input=True)]
        reason = f"only the {'source' if file == self.before else 'target'} folder has this file"
        return _unpaired(Key(self.before), file, Chunk(text), reason)

    def lost(self, why: str) -> Products:
        return [Finding.undecided(Key(self.before), Verdict.UNKNOWN, f"{why} while reading")]
