"""Finding and reading the user's files."""

import os
from collections.abc import Callable
from pathlib import Path

from verifier.errors import InputError
from verifier.files.manifest import RESULTS, Manifest

STANDARD_INPUT = "<stdin>"
PROGRAMS = (".mlir", ".mlirbc")


def files_below(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """Follows links, as lit does. A folder that cannot be listed is an error, as its files would go unchecked.

    What --report-dir wrote there is left out, unless there is nothing else.
    """

    def fail(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    files: list[str] = []
    reported: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        above = {each.resolve() for each in (Path(parent), *Path(parent).parents)}
        folders[:] = [name for name in folders if Path(parent, name).resolve() not in above]  # a link may lead back
        files += (str(Path(parent, name)) for name in names if name.endswith(suffixes))
        if RESULTS in names and (manifest := Manifest.read(Path(parent))):
            reported.update(str(Path(parent, name)) for name in manifest.files)
    return sorted(set(files) - reported or files)


def read_input(path: str, disassemble: Callable[[bytes], str] | None = None) -> tuple[str, str]:
    """The name under which reports show a file or `-`, and its text. Bytecode needs `disassemble`."""
    from verifier.ir import read_source

    return STANDARD_INPUT if path == "-" else path, read_source(path, disassemble)
