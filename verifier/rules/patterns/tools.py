"""Running `llvm-tblgen` and `mlir-pdll` on a user's file."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from verifier.errors import InputError, Location

SECONDS = 120
_PACKAGES = {"llvm-tblgen": "llvm-22", "mlir-pdll": "mlir-22-tools"}


def find(tool: str) -> str:
    if found := shutil.which(f"{tool}-22") or shutil.which(tool):
        return found
    raise InputError(f"found no {tool}-22 or {tool} on PATH: it is in Debian's package {_PACKAGES[tool]}")


def folders(tool: str, file: str, includes: Sequence[str]) -> list[str]:
    """Where includes are looked for: those given, the file's own folder, and the one that came with the tool."""
    for folder in includes:
        if not os.path.isdir(folder):
            raise InputError(f"-I {folder}: there is no such folder")
    return [
        *map(os.path.abspath, [*includes, os.path.dirname(file)]),
        str(Path(find(tool)).resolve().parents[1] / "include"),
    ]


def run(tool: str, flag: str, file: str, includes: Sequence[str], text: str | None = None) -> str:
    """What the tool prints for the file, or for a text in its place."""
    path = os.path.abspath(file)
    command = [find(tool), flag, *(f"-I={each}" for each in includes), path if text is None else "-"]
    try:
        done = subprocess.run(
            command, input=text or "", capture_output=True, encoding="utf-8", errors="replace", timeout=SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot run {tool}: {error}", Location(file)) from None
    if done.returncode == 0:
        return done.stdout
    found = re.search(r"^(.*?):(\d+):(\d+): error: (.*)", done.stderr, re.MULTILINE)
    if not found:
        raise InputError(f"{tool} failed: {done.stderr.strip().partition(chr(10))[0]}", Location(file))
    lacks_include = re.search("(find|open) include file", found[4])
    hint = "; name its folder with -I. MLIR's are in Debian's package libmlir-22-dev" if lacks_include else ""
    raise InputError(found[4] + hint, Location(file if found[1] == path else found[1], int(found[2]), int(found[3])))
