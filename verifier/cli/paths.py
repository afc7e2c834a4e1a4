"""The files that a command line has a run read and write."""

import os
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from verifier.errors import InputError
from verifier.files import INDEXES, PROGRAMS, RESULTS, files_below, require_apart
from verifier.hunting import JOURNAL

_NAMING_INPUTS = ("before", "after", "input", "paths", "rules", "encodings", "mlir_opt", "base_opt")


def inputs_of(arguments: Namespace) -> list[str]:
    """All that the command line names to be read, the files in its folders, and those in the compiler's flags."""
    named: list[str] = []
    for name in _NAMING_INPUTS:
        value = getattr(arguments, name, None) or []
        named += [value] if isinstance(value, str) else value
    below = [file for path in named if os.path.isdir(path) for file in files_below(path, (*PROGRAMS, ".rewrite"))]
    return [*named, *below, *_files_in(getattr(arguments, "pass_flags", ()), set())]


def _files_in(flags: Iterable[str], seen: set[str]) -> Iterator[str]:
    """The files that these flags name, and those that their response files do."""
    for flag in flags:
        for file in filter(os.path.isfile, re.split(r"""[\s=,@{}"']""", flag)):
            yield file
            if f"@{file}" in flag and file not in seen:
                seen.add(file)
                yield from _files_in([Path(file).read_text("utf-8-sig", "replace")], seen)


def require_harmless_outputs(arguments: Namespace, inputs: list[str]) -> None:
    """Fails if the run would write over an input, the baseline, a hunt, or another of its outputs."""
    outputs = [("--baseline", arguments.baseline)] if arguments.baseline else []
    if folder := arguments.report_dir:
        if arguments.command != "hunt" and os.path.lexists(folder / JOURNAL):
            raise InputError(f"{folder} holds the findings of a hunt: name another --report-dir")
        outputs += [("--report-dir", folder / name) for name in (*INDEXES, JOURNAL)]
    if arguments.output not in (None, "-"):
        output = Path(arguments.output)
        if output.name == JOURNAL and (output.parent / RESULTS).exists():
            raise InputError(f"--output would overwrite {output}, but a hunt keeps its findings there")
        outputs.append(("--output", output))
    require_apart(outputs, inputs)
