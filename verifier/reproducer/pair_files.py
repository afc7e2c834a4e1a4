"""The pair by itself: `before.mlir`, `after.mlir`, and a lit test that fails while the fault is there."""

from __future__ import annotations

import re
import shlex

from verifier.compilers.flags import reading_flags
from verifier.findings import Invocation, Programs
from verifier.ir import Operation, Program, canonical_text, print_op
from verifier.options import Options
from verifier.outline import Chunk, isolate
from verifier.reproducer.subject import renamed, symbol_name

_LIT_LINE = re.compile(
    r"//.*\b(RUN|XFAIL|REQUIRES|UNSUPPORTED|DEFINE|REDEFINE|ALLOW_RETRIES|CHECK[\w{}-]*):.*|//.*\bEND\..*"
)


def sides(programs: Programs) -> dict[str, str]:
    """`before.mlir` and `after.mlir`, without unused functions, and with the function under one name."""
    files = {"before.mlir": _alone(programs.before, programs.source_name)}
    if programs.after is not None:
        files["after.mlir"] = after = _alone(programs.after, programs.target_name)
        if programs.source_name != programs.target_name:
            old = re.escape(programs.target_name)
            pattern = rf'(?<=@){old}(?![\w$.])|(?<=sym_name = "){old}(?=")'
            files["after.mlir"] = re.sub(pattern, lambda _: programs.source_name, after)
    return files


def _alone(text: str, name: str) -> str:
    parts = [part.text for part in isolate(Chunk(text)) if part.only == name.rpartition("::")[2]]
    return re.sub(r"\n\s*\n", "\n\n", _LIT_LINE.sub("", parts[0] if parts else text)).strip() + "\n"


def compiler_test(before: str, invocation: Invocation) -> str:
    """A lit test that runs the compiler, and has it read its own output."""
    stages = [*invocation.stages, reading_flags(invocation.stages[0])]
    files = ["%s", *(f"%t.{at}" for at in range(1, len(stages))), "%t"]
    commands = [f"mlir-opt {files[at]} {run_words(flags)}-o {files[at + 1]}" for at, flags in enumerate(stages)]
    return "".join(f"// RUN: {command}\n" for command in commands) + f"\n{before}"


def pair_test(source: Program, target: Program, options: Options) -> str:
    """@src and @tgt in one file. They share their declarations and globals."""
    texts: dict[str, str] = {}
    for program, entry in ((source, "src"), (target, "tgt")):
        names = {op: _name_in_pair(program, op, entry, source) for op in program.symbols()}
        for op, name in names.items():
            texts.setdefault(name, print_op(renamed(program, op, names)))
    return f"// RUN: mlir-verify check {run_words(_semantic_flags(options))}%s\n\n" + "\n".join(texts.values())


def _name_in_pair(program: Program, op: Operation, entry: str, source: Program) -> str:
    name, function = symbol_name(op), program.module.function_of(op)
    if op is program.function.op:
        return entry
    differs = any(
        symbol_name(other) == name and canonical_text(other) != canonical_text(op) for other in source.symbols()
    )
    return f"{entry}.{name}" if differs or name in ("src", "tgt") or (function and function.body) else name


def _semantic_flags(options: Options) -> tuple[str, ...]:
    return (
        *[f"--index-width={options.index_width}"] * (options.index_width != Options.index_width),
        *["--poison-inputs"] * options.poison_inputs,
        *["--distinct-memrefs"] * options.distinct_memrefs,
        *[f"--fastmath={','.join(options.fastmath)}"] * bool(options.fastmath),
        *(f"--pure={glob}" for glob in options.pure),
        *(f"--assume={condition}" for condition in options.assume),
        *(f"--encoding={file}" for file in options.encodings),
    )


def run_words(flags: tuple[str, ...]) -> str:
    """Flags as the words of a RUN line: on one line, and with no substitution."""
    return "".join(shlex.quote(" ".join(flag.split())).replace("%", "%%") + " " for flag in flags)
