"""Checking lit tests by their own RUN lines."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from verifier.compilers.bytecode import disassemble
from verifier.compilers.compiler import Compiler
from verifier.errors import InputError, Location
from verifier.files import files_below
from verifier.findings import Finding, Key, Skipped
from verifier.ir import read_source
from verifier.options import Options
from verifier.outline import Chunk, split, without_locations
from verifier.results import Verdict
from verifier.sources.compiling import compilations
from verifier.sources.jobs import Job
from verifier.sources.lit_config import Config, is_excluded, read_config
from verifier.sources.runlines import Unchecked, read_pipes
from verifier.workers.executor import GRACE, Outcome, Products, Task


def find_tests(paths: Iterable[str]) -> list[str]:
    """The files named, and the `.mlir` files below the folders named that lit takes for tests, each once."""
    files: dict[str, str] = {}
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"cannot read {path}: no such file or folder")
        if not (found := files_below(path, (".mlir",)) if os.path.isdir(path) else [path]):
            raise InputError(f"{path} holds no .mlir file")
        for file in found:
            if file == path or not is_excluded(file, path):
                files.setdefault(os.path.realpath(file), file)
    return list(files.values())


@dataclass(frozen=True)
class LitTest(Task):
    """Reads one test, and gives the compilations that its RUN lines ask for."""

    file: str
    compiler: Compiler
    options: Options
    first_run: bool = False
    substitutions: tuple[tuple[str, str], ...] = ()  # the user's: a word, and the text for it
    config: Config | None = None  # the project's, if it was run

    @property
    def deadline(self) -> float:
        return self.options.timeout + 4 * GRACE

    def jobs(self) -> list[tuple[Job, list[Chunk]] | Skipped]:
        """What each RUN line does, and to which chunks."""
        compiler = replace(self.compiler, test_folder=os.path.dirname(os.path.abspath(self.file)))
        jobs: list[tuple[Job, list[Chunk]] | Skipped] = []
        config = self.config or read_config(os.path.dirname(self.file))
        if config.unsupported:
            return [Skipped("lit's configuration marks the folder as unsupported", Location(self.file))]
        # Of two names with one beginning, the longer must come first.
        own = [(re.escape(name), text.replace("\\", "\\\\")) for name, text in sorted(self.substitutions, reverse=True)]
        config = replace(config, substitutions=(*own, *config.substitutions))
        for pipe in read_pipes(self.file, compiler, self.first_run, config):
            if isinstance(pipe, Skipped):
                jobs.append(pipe)
                continue
            where = Location(self.file, pipe.line)
            try:
                chunks = split(
                    without_locations(read_source(pipe.file, partial(disassemble, compiler))), pipe.split_marker
                )
            except InputError as error:
                jobs.append(Unchecked("the input cannot be read", where, str(error)))
                continue
            if not chunks:
                jobs.append(Skipped("the input is empty", where))
            else:
                job = Job(Key(pipe.file, pipe.line), compiler, pipe.stages, self.options)
                jobs.append((replace(job, verifies_diagnostics=pipe.verifies_diagnostics), chunks))
        return jobs

    def run(self) -> Products:
        products: list[Outcome | Task] = []
        for each in self.jobs():
            if isinstance(each, Unchecked):
                line, reason = each.location.line, f"{each.reason}: {each.detail}"
                products.append(Finding.undecided(Key(self.file, line), Verdict.UNSUPPORTED, reason, line))
            elif isinstance(each, Skipped):
                products.append(each)
            else:
                products += compilations(replace(each[0], by_steps=True), each[1], flags_are_new=True)
        return products

    def lost(self, why: str) -> Products:
        return [Finding.undecided(Key(self.file), Verdict.UNKNOWN, f"{why} while reading the test")]
