"""Results of earlier runs, one file each. The name of a file is the hash of all that its result depends on."""

from __future__ import annotations

import hashlib
import io
import pickle
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from verifier.errors import InputError, Location
from verifier.files import write_whole
from verifier.findings import CheckedByCallers, Skipped
from verifier.ir import print_op
from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.kernel.unread import namesakes
from verifier.results import Counterexample, Formula, Input, Kind, Need, Result, Role, Unknown, Verdict, Witness
from verifier.semantics.dialects import Dialects, bundled_folder

_STORED = (
    CheckedByCallers,
    Counterexample,
    Formula,
    Input,
    Kind,
    Location,
    Need,
    Result,
    Skipped,
    Verdict,
    Witness,
    Unknown,
    Role,
)
_DIGEST_BYTES = hashlib.sha256().digest_size


class Cache:
    """The folder of --cache. It holds nothing where the options name no folder, or ask for the solver's queries."""

    def __init__(self, options: Options) -> None:
        self._folder = Path(options.cache) if options.cache and not options.emit_smt else None
        self._encodings, self._dialects = options.encodings, Dialects.load(options.encodings)
        self._setting = _setting(options, self._dialects) if self._folder else ""

    def recall(self, *key: object) -> Any:
        """The stored value, or None for an entry that is missing or damaged."""
        if self._folder:
            path = self._path(key)
            with suppress(Exception):
                stored = path.read_bytes()
                if stored[:_DIGEST_BYTES] == _checksum(path, stored[_DIGEST_BYTES:]):
                    return _PlainData(io.BytesIO(stored[_DIGEST_BYTES:])).load()
        return None

    def keep(self, value: object, *key: object) -> None:
        """Stores a value. A full disk costs the entry, and not the run."""
        if self._folder and Dialects.load(self._encodings) is self._dialects:  # no plug-in was edited meanwhile
            path, data = self._path(key), pickle.dumps(value)
            with suppress(InputError):
                write_whole(path, _checksum(path, data) + data)

    def _path(self, key: tuple[object, ...]) -> Path:
        assert self._folder
        return self._folder / digest((self._setting, key))


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()


class _PlainData(pickle.Unpickler):
    """An unpickler that makes nothing but results, so that an entry cannot run code."""

    def find_class(self, module: str, name: str) -> type:
        return {(each.__module__, each.__name__): each for each in _STORED}[module, name]


@cache
def _setting(options: Options, dialects: Dialects) -> str:
    """The options, limits included, the user's plug-ins as they were loaded, our own code, and the tools that run."""
    folders = Path(__file__).parents[1], bundled_folder("encodings")
    files = [file for folder in folders for kind in ("*.py", "*.lark") for file in sorted(folder.rglob(kind))]
    contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    values = asdict(options) | {"cache": None, "dialects": options.dialects and sorted(options.dialects)}
    if options.cross_check:
        from verifier.reproducer.toolchain import Toolchain

        contents.append(Toolchain.find().identity)
    return digest((values, contents, dialects.plug_ins))


def description(pair: Pair) -> list[object]:
    """Both functions and all that they refer to, with the names and places that a result may quote."""
    parts: list[object] = [pair.source_name, pair.target_name, sorted(pair.shared_globals)]
    for program in (pair.before, pair.after):
        parts += [program.module.fingerprint(program.function), *map(print_op, program.symbols())]
        parts.append([str(op.location) for op in program.operations()])
    for old, new in namesakes(pair):  # compared even where only one side reaches the symbol
        parts += [pair.source.fingerprint_of([old] if old else []), pair.target.fingerprint_of([new] if new else [])]
    return parts
