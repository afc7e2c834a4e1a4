"""Pairs of programs from files and folders."""

import os
from dataclasses import dataclass
from pathlib import Path

from verifier.comparison.comparing import Comparison, Subject
from verifier.errors import InputError, Location
from verifier.files import mlir_files, read_input
from verifier.findings import WHOLE_CHUNK, Finding, Key, Programs, Skipped
from verifier.options import Options
from verifier.outline import definitions
from verifier.results import Result, Verdict
from verifier.workers.executor import GRACE, Products, Task

_SMALL = 50_000  # characters that parse too fast to need a worker's deadline


def compare(before: str, after: str | None, options: Options, mlir_opt: str | None = None) -> Products:
    """The work for one file with @src and @tgt, two files, or two folders."""
    if after is not None and os.path.isdir(before) and os.path.isdir(after):
        names = {os.path.relpath(file, root) for root in (before, after) for file in mlir_files(root)}
        return [_FilePair(str(Path(before, name)), str(Path(after, name)), options, mlir_opt) for name in sorted(names)]
    if os.path.isdir(before) or os.path.isdir(after or before):
        raise InputError("give two files, two folders, or one file with @src and @tgt")
    if before == after == "-":
        raise InputError("only one side can come from standard input")
    subject = _subject(before, after, options, mlir_opt)
    # Two files that are the same then need no worker at all.
    return Comparison(subject).run() if subject.size < _SMALL else [Comparison(subject)]


def _subject(before: str, after: str | None, options: Options, mlir_opt: str | None, lenient: bool = False) -> Subject:
    file, text = read_input(before)
    if after is None:
        programs = Programs(text, text, "src", "tgt", file, file)
    else:
        after_file, after_text = read_input(after)
        programs = Programs(text, after_text, "", "", file, after_file)
    return Subject(Finding.blank(Key(file)), programs, options, lenient=lenient, mlir_opt=mlir_opt)


@dataclass(frozen=True)
class _FilePair(Task):
    """Reads the two files of one name in two folders."""

    before: str
    after: str
    options: Options
    mlir_opt: str | None

    @property
    def deadline(self) -> float:
        return self.options.timeout + GRACE

    def run(self) -> Products:
        try:
            present = [file for file in (self.before, self.after) if os.path.lexists(file)]
            if len(present) == 2:
                return [Comparison(_subject(self.before, self.after, self.options, self.mlir_opt, lenient=True))]
            file, text = read_input(present[0])
        except InputError as error:
            return [Skipped("bad input", error.location or Location(self.before), error.message, bad_input=True)]
        reason = f"only the {'source' if file == self.before else 'target'} folder has this file"
        functions = [(span.name, span.line) for span in definitions(text)] or [(WHOLE_CHUNK, 1)]
        results = [Result(name, Verdict.UNSUPPORTED, reason, location=Location(file, line)) for name, line in functions]
        return [Finding.blank(Key(self.before)).about(result) for result in results]

    def lost(self, why: str) -> Products:
        return [Finding.undecided(Key(self.before), Verdict.UNKNOWN, f"{why} while reading")]
