"""Checking one pipeline on one file."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.compilers.bytecode import disassemble
from verifier.compilers.compiler import Compiler
from verifier.compilers.flags import expand_response_files, parse_stage, reading_flags
from verifier.compilers.pipelines import passes_of
from verifier.errors import InputError, Location
from verifier.files import read_input
from verifier.findings import Flags, Key
from verifier.options import Options
from verifier.outline import Chunk, split, without_locations
from verifier.sources.bisect import EachPass
from verifier.sources.compiling import compilations
from verifier.sources.jobs import Job
from verifier.workers.executor import Task


def _with_weights_named(text: str) -> str:
    """Gives each elided constant a name. To the compiler they are all one value, which it would merge."""
    numbers = itertools.count(1)
    return re.sub(r"dense_resource<__elided__>", lambda _: f"dense_resource<__elided__{next(numbers)}>", text)


@dataclass(frozen=True)
class Request:
    """The input and the flags that the user gave to `opt`."""

    file: str
    chunks: list[Chunk]
    flags: Flags

    @staticmethod
    def read(path: str, words: Sequence[str], compiler: Compiler) -> Request:
        if not (words := list(expand_response_files(words))):
            raise InputError("name the passes after `--`, as in: mlir-verify opt test.mlir -- --canonicalize")
        stage = parse_stage(words)
        file, text = read_input(path, partial(disassemble, compiler, flags=reading_flags(stage.flags)))
        chunks = split(_with_weights_named(without_locations(text)), stage.split_marker)
        if not chunks:
            raise InputError("the input is empty", Location(file))
        return Request(file, chunks, stage.flags)

    def job(self, compiler: Compiler, options: Options) -> Job:
        if refusal := compiler.refusal(self.flags):
            raise InputError(f"{compiler.program} refuses the flags:\n{refusal}")
        return Job(Key(self.file), compiler, (self.flags,), options, strict=True)

    def work(self, compiler: Compiler, options: Options, each_pass: bool = False) -> Sequence[Task]:
        job = self.job(compiler, options)
        if each_pass and (passes := passes_of(compiler, self.flags)):
            return [EachPass(job, tuple(passes), chunk) for chunk in self.chunks]
        return compilations(replace(job, by_steps=True), self.chunks)
