"""The pairs whose targets are damaged. A file gives pairs in one of four ways:

- `right.mlir`, beside a `before.mlir`;
- chunks with @src and @tgt, unless a comment expects another verdict than `proved`;
- a @source, and variants under a comment that starts with "proved";
- a lit test, whose first RUN line is run.
"""

import json
import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from verifier.compilers.compiler import Compiler
from verifier.errors import LocatedError
from verifier.ir import Block, Module, Program, Region
from verifier.options import Options
from verifier.outline import SPLIT_MARKER, split
from verifier.proving import Pair
from verifier.reproducer.lowering import passes_of
from verifier.semantics import Dialects
from verifier.sources.lit_tests import LitTest

LARGEST = 200_000  # characters of a module
CHUNKS_A_BATCH = 6


@dataclass(frozen=True)
class Seed:
    label: str
    pair: Pair
    options: Options
    passes: frozenset = frozenset()  # that made the target


@dataclass(frozen=True)
class Batch:
    """Some chunks of a file: one worker's share at a time."""

    file: Path
    chunks: range
    is_lit_test: bool = False

    def seeds(self):
        try:
            return list(self._compiled() if self.is_lit_test else self._written())
        except LocatedError:
            return []

    def _written(self):
        if self.file.name == "right.mlir":
            texts = [_read(file) for file in (self.file.with_name("before.mlir"), self.file)]
            yield from _namesakes(str(self.file), *texts, Options())
            return
        for chunk in _chunks(self.file)[self.chunks.start : self.chunks.stop]:
            said = dict(re.findall(r"^// (expect|options): (.*)$", chunk.text, re.MULTILINE))
            names = [("source", name) for name in re.findall(r"// proved.*\nfunc.func @(\w+)", chunk.text)]
            if "@tgt" in chunk.text and said.get("expect", "proved") == "proved":
                names.append(("src", "tgt"))
            given = json.loads(said.get("options", "{}"))
            options = Options(**{name: tuple(x) if isinstance(x, list) else x for name, x in given.items()})
            module = Dialects.load().parse(chunk.text, self.file.name) if names else None
            for source, target in (pair for pair in names if set(pair) <= module.functions.keys()):
                pair = Pair(module, _only(module, target), source, target)
                yield Seed(f"{self.file}:{chunk.line} @{target}", pair, options)

    def _compiled(self):
        compiler = _compiler()
        for each in LitTest(str(self.file), compiler, compiler.options_for(Options()), first_run=True).jobs():
            if not isinstance(each, tuple):
                continue
            job, chunks = each[0], each[1][self.chunks.start : self.chunks.stop]
            for chunk, before, after in zip(
                chunks, job.compile(job.reading, chunks), job.transform(chunks), strict=True
            ):
                passes = frozenset(passes_of(job.finding(chunk).invocation))
                if before.output and after.output:
                    found = _namesakes(f"{self.file}:{chunk.line}", before.output, after.output, job.options)
                    yield from (replace(seed, passes=passes) for seed in found)


def batches_in(folder, *, lit_tests=True):
    for file in sorted(Path(folder).rglob("*.mlir")) if Path(folder).is_dir() else [Path(folder)]:
        text = _read(file)
        is_lit_test = "RUN:" in text and "@tgt" not in text
        if file.name == "right.mlir":
            yield Batch(file, range(1))
        elif lit_tests if is_lit_test else re.search(r"@tgt\b|@source\b", text):
            count, size = len(_chunks(file)), CHUNKS_A_BATCH if is_lit_test else 1
            yield from (Batch(file, range(at, at + size), is_lit_test) for at in range(0, count, size))


def _read(file):
    return file.read_text(encoding="utf-8", errors="replace")


@lru_cache(maxsize=32)
def _chunks(file):
    return split(_read(file), SPLIT_MARKER)


@cache
def _compiler():
    return Compiler.find()


def _namesakes(label, before, after, options):
    if max(len(before), len(after)) > LARGEST:
        return
    source, target = (Dialects.load().parse(text, name) for text, name in ((before, "before"), (after, "after")))
    for name, function in source.functions.items():
        if function.body and name in target.functions and target.functions[name].body:
            pair = Pair(source, _only(target, name), name, name)
            if not pair.is_unchanged:
                yield Seed(f"{label} @{name}", pair, options)


def _only(module, name):
    """Without the functions that this one does not reach, as each mutation copies the whole module."""
    reached = set(Program(module, module.functions[name]).symbols())
    ops = [op for op in module.op.regions[0].blocks[0].operations if op in reached or not module.function_of(op)]
    return Module(replace(module.op, regions=[Region([Block(operations=ops)])]), module.text, module.file)
