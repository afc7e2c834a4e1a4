"""What a hunt starts from: each function of a test by itself, with the passes of one RUN line."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.errors import Location
from verifier.findings import Skipped
from verifier.outline import Chunk, definitions, isolate, without_comments
from verifier.sources.jobs import Job
from verifier.sources.lit_tests import LitTest
from verifier.workers.executor import Note, Outcome, Products

_LARGEST = 30_000  # characters


@dataclass(frozen=True)
class Seed(Note):
    """One function of a test, with the passes to run on its mutants."""

    job: Job  # its key is the place of the function in the tests
    line: int
    text: str
    identity: str  # the same wherever the function and its flags are the same
    is_generic: bool = False  # whether the compiler has read the text, and printed it in generic form

    @property
    def name(self) -> str:
        return self.job.key.function

    @property
    def location(self) -> Location:
        return Location(self.job.key.file, self.line)

    def skipped(self, reason: str, detail: str = "") -> Skipped:
        return Skipped(reason, self.location, detail, self.name)


def seeds_of(job: Job, chunks: Sequence[Chunk]) -> list[Outcome]:
    found: list[Outcome] = []
    for chunk in chunks:
        lines = {span.name: chunk.line + span.line - 1 for span in definitions(chunk.text)}
        for part in isolate(replace(chunk, text=without_comments(chunk.text))):
            assert part.only is not None
            text = "".join(line + "\n" for line in part.text.splitlines() if line.strip())
            flags = repr(job.stages).replace(job.compiler.test_folder or "\0", "")
            identity = hashlib.sha256(repr((flags, part.only, text)).encode()).hexdigest()[:16]
            own = replace(job, key=replace(job.key, chunk=chunk.index, function=part.only), strict=False)
            seed = Seed(own, lines.get(part.only, chunk.line), text, identity)
            found.append(seed if len(text) <= _LARGEST else seed.skipped("the function is too large to vary"))
    return found or [Skipped("there is no function to vary", Location(job.key.file, job.key.run_line or 1))]


class LitSeeds(LitTest):
    """Reads one test for its seeds. A hunt is a search, so a test that it cannot use is only skipped."""

    def lost(self, why: str) -> Products:
        return [Skipped("the test cannot be read", Location(self.file), why)]

    def run(self) -> Products:
        return [found for each in self.jobs() for found in ([each] if isinstance(each, Skipped) else seeds_of(*each))]
