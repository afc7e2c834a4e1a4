"""Finding and reading the user's files, and writing files whole or not at all."""

import os
from pathlib import Path

from verifier.errors import InputError

STANDARD_INPUT = "<stdin>"


def mlir_files(folder: str) -> list[str]:
    """Follows links, as lit does. A folder that cannot be listed is an error, as its files would go unchecked."""

    def fail(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    files: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        above = {each.resolve() for each in (Path(parent), *Path(parent).parents)}
        folders[:] = [name for name in folders if Path(parent, name).resolve() not in above]  # a link may lead back
        files += (str(Path(parent, name)) for name in names if name.endswith(".mlir"))
    if not files:
        raise InputError(f"{folder} holds no .mlir file")
    return sorted(files)


def read_input(path: str) -> tuple[str, str]:
    """The name under which reports show a file or `-`, and its text."""
    from verifier.ir import read_source

    return STANDARD_INPUT if path == "-" else path, read_source(path)


def write_whole(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        real = path.resolve()
        draft = real.with_name(f".{real.name}.{os.getpid()}")
        try:
            draft.write_bytes(data)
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
