"""Reading a user's file, and the limits on what it may hold."""

import codecs
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from verifier.errors import InputError, Location

MAX_FILE_BYTES = 2**30
MAX_ALIAS_BYTES = 2**26  # of its expansion, in a file that is shorter
MAX_NESTING = 64  # of brackets, types and aliases
MAX_AFFINE_DEPTH = 150

_BYTECODE_MAGIC = b"ML\xefR"


def _read(file: BinaryIO) -> bytes:
    """Up to just past the limit. In blocks, as one read would reserve memory for all that it may return."""
    blocks, size = [], 0
    while size <= MAX_FILE_BYTES and (block := file.read(1 << 20)):
        blocks.append(block)
        size += len(block)
    return b"".join(blocks)


def read_source(path: str | Path, disassemble: Callable[[bytes], str] | None = None) -> str:
    """The text of a file; `-` is standard input. MLIR takes any bytes in comments and strings, so none is refused."""
    start = Location("<stdin>" if str(path) == "-" else str(path))
    try:
        if str(path) == "-":
            data = _read(sys.stdin.buffer)
        else:
            with open(path, "rb") as file:
                data = _read(file)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", start) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MiB", start)
    if data.startswith(_BYTECODE_MAGIC):
        if disassemble is None:
            raise InputError("this is MLIR bytecode; turn it into text with mlir-opt first", start)
        try:
            return disassemble(data)
        except InputError as error:
            raise InputError(error.message, start) from None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as `>` gives in PowerShell
        raise InputError("the file is in UTF-16; save it as UTF-8", start)
    text = data.decode("utf-8-sig", "surrogateescape")
    if not text or text.isspace():
        raise InputError("the file is empty", start)
    return text
