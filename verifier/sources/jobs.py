"""A pipeline of a compiler, applied to the chunks of one file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.comparison.comparing import Subject
from verifier.compilers.compiler import Compiler, Ending, Reply
from verifier.compilers.flags import reading_flags, with_verifier_of
from verifier.findings import Finding, Flags, Invocation, Key, Programs
from verifier.options import Options
from verifier.outline import Chunk
from verifier.sources.lowering import lowered
from verifier.sources.origins import (
    errors_by_line,
    printed_by_line,
    relocate,
    relocate_messages,
    restore_names,
)

_MARKER = "=-=-= next chunk =-=-="
_BATCH = (f"--split-input-file={_MARKER}", f"--output-split-marker={_MARKER}")


@dataclass(frozen=True)
class Job:
    """Which compiler to run on a file, with which flags, and how to check the outcome."""

    key: Key
    compiler: Compiler
    stages: tuple[Flags, ...]
    options: Options
    strict: bool = False  # whether an input that the compiler cannot read is the user's error
    pass_name: str | None = None
    by_steps: bool = False  # whether to check the passes one by one, where the two ends are not proved
    verifies_diagnostics: bool = False  # whether `expected-error` comments announce the compiler's errors
    error_is_expected: bool = False  # set for the functions of a chunk that gave an announced error

    @property
    def reading(self) -> Flags:
        return reading_flags(self.stages[0])

    def compile(self, flags: Flags, chunks: Sequence[Chunk]) -> list[Reply]:
        """The reply for each chunk. All share one run, as starting a compiler costs more than most chunks do."""
        if not chunks:
            return []
        file, text = self.key.file, f"\n{_MARKER}\n".join(chunk.text for chunk in chunks)
        text = with_verifier_of(flags, text)
        reply = self.compiler.compile(flags + _BATCH * (len(chunks) > 1), text, self.options.timeout)
        if len(chunks) == 1:
            shift = chunks[0].line - 1
            messages = relocate_messages(reply.messages, file, shift)
            return [replace(reply, output=relocate(reply.output, file, shift), messages=messages)]
        outputs = reply.output.split(_MARKER + "\n")
        if reply.ending not in (Ending.SUCCESS, Ending.ERROR) or len(outputs) != len(chunks):
            ending = Ending.ERROR if reply.ending is Ending.SUCCESS else reply.ending
            return [Reply(ending, "", "", is_shared=True)] * len(chunks)
        replies, line, errors = [], 1, errors_by_line(reply.messages)
        printed = printed_by_line(reply.printed)
        for chunk, output in zip(chunks, outputs, strict=True):
            shift, end = chunk.line - line, line + chunk.text.count("\n") + 2
            if output.strip():
                own = "\n".join(said for place, said in printed if line <= place < end)
                replies.append(Reply(Ending.SUCCESS, relocate(output, file, shift), "", printed=own))
            else:
                own = "\n".join(message for place, message in errors if line <= place < end)
                replies.append(Reply(Ending.ERROR, "", relocate_messages(own, file, shift), is_shared=not own))
            line = end
        return replies

    def transform(self, chunks: Sequence[Chunk], extra: Flags = ()) -> list[Reply]:
        """For each chunk, the reply of the last stage, or of the first that failed."""
        replies = self.compile(self.stages[0] + extra, chunks)
        for flags in self.stages[1:]:
            alive = [index for index, reply in enumerate(replies) if reply.ending is Ending.SUCCESS]
            inputs = [Chunk(replies[index].output) for index in alive]
            for index, reply in zip(alive, self.compile(flags + extra, inputs), strict=True):
                replies[index] = reply
        return replies

    def finding(self, chunk: Chunk) -> Finding:
        """The record that each function of the chunk starts from."""
        invocation = Invocation(self.compiler.program, self.compiler.version, self.stages, self.compiler.test_folder)
        blank = Finding.blank(replace(self.key, chunk=chunk.index), chunk.line)
        return replace(blank, invocation=invocation, pass_name=self.pass_name)

    def subject(self, chunk: Chunk, before: str, after: str) -> Subject:
        """What to compare, given the compiler's reading of the chunk and its output."""
        plain = Subject(self.finding(chunk), self.programs(chunk, before, after), self.options)
        return lowered(plain, self.compiler, (chunk, chunk), self.stages)

    def programs(self, chunk: Chunk, before: str, after: str | None, name: str = "") -> Programs:
        file = self.key.file
        return Programs(restore_names(before, chunk), after and restore_names(after, chunk), name, name, file, file)
