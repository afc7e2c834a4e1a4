"""Writing files whole or not at all, and never over something that the run reads."""

import fcntl
import os
import signal
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from verifier.errors import InputError

# A test, a pattern or a flag may lead to such a file, and no report is one.
_SOURCES = (".mlir", ".mlirbc", ".rewrite", ".td", ".pdll", ".py", ".cfg")


def encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write_whole(path: Path, content: str | bytes) -> None:
    """Replaces a file. A device, a pipe, or a file that the caller has open for us is written to instead."""
    with _naming(path):
        if (descriptor := _descriptor_of(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(encoded(content))
        elif path.exists() and not path.is_file():
            path.write_bytes(encoded(content))
        else:
            write_together({path: encoded(content)})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replaces the files, in this order, once all are on the disk. Each keeps its permissions."""
    drafts: dict[Path, tuple[Path, Path]] = {}
    with uninterrupted(), ExitStack() as cleanup:
        for path, data in contents.items():
            with _naming(path):
                real = Path(os.path.realpath(path))
                draft = real.with_name(f".draft-{os.urandom(8).hex()}")
                old = real.stat() if real.exists() else None
                mode = 0o600 if old else 0o777 if data.startswith(b"#!") else 0o666
                with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                    cleanup.callback(draft.unlink, missing_ok=True)
                    file.write(data)
                    if old:
                        with suppress(PermissionError):  # only root may give a file away
                            os.fchown(file.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                        os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                drafts[path] = draft, real
        for path, (draft, real) in drafts.items():
            with _naming(path):
                draft.replace(real)


def require_writable(path: Path) -> None:
    """Fails before the work starts, not after it."""
    with _naming(path):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if _descriptor_of(path) is not None:
            return
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        is_replaced = path.is_file() or not path.exists()
        if is_replaced and not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
            raise InputError(f"cannot write {path}: its folder is missing or read-only")


def identity(path: str | Path) -> object:
    """A value that is equal for all names of one file, even of one that is yet to be made. `-` is standard input."""
    try:
        found = os.stat(0 if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def require_apart(outputs: Iterable[tuple[str, Path]], inputs: Iterable[str | Path]) -> None:
    """Fails if an output, which comes after its flag, would replace an input or another output."""
    uses = dict.fromkeys(map(identity, inputs), "this run reads it")
    for flag, path in outputs:
        if path.exists() and not path.is_file():  # a terminal may well be both
            continue
        if (use := uses.get(identity(path))) is None and path.is_file() and path.suffix in _SOURCES:
            use = f"a {path.suffix} file is no report"
        if use:
            raise InputError(f"{flag} would overwrite {path}, but {use}")
        uses[identity(path)] = f"{flag} writes it too"


@contextmanager
def exclusively(folder: str | Path) -> Iterator[None]:
    """Makes runs take turns at reading and replacing a file. The lock is on the folder, as that stays."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Puts off Ctrl-C and SIGTERM until the block ends."""
    received: list[int] = []
    with ExitStack() as stack:
        stack.callback(lambda: signal.raise_signal(received[0]) if received else None)
        if threading.current_thread() is threading.main_thread():  # no other is interrupted
            for number in (signal.SIGINT, signal.SIGTERM):
                previous = signal.signal(number, lambda number, frame: received.append(number))
                stack.callback(signal.signal, number, previous)
        yield


def _descriptor_of(path: Path) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    numbered = [int(path.name)] if path.parent.name == "fd" and path.name.isdecimal() else []
    for descriptor in (*numbered, 1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # it has an exit status of its own
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
