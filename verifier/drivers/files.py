"""Writing files whole or not at all."""

import os
from pathlib import Path

from verifier.errors import InputError


def write_whole(path: Path, text: str) -> None:
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_text(text, encoding="utf-8", errors="backslashreplace")
            return
        real = path.resolve()
        draft = real.with_name(f".{real.name}.{os.getpid()}")
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def require_writable(path: Path) -> None:
    """Fails before the work starts, not after it."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is missing or read-only")
