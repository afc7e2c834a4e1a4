"""The user's files. Every command finds and reads them here, and every report, baseline and hunt is written here."""

from verifier.files.manifest import INDEXES, RESULTS, Manifest, checksum
from verifier.files.reading import PROGRAMS, STANDARD_INPUT, files_below, read_input
from verifier.files.writing import (
    encoded,
    exclusively,
    identity,
    require_apart,
    require_writable,
    uninterrupted,
    write_together,
    write_whole,
)

__all__ = [
    "INDEXES",
    "PROGRAMS",
    "RESULTS",
    "STANDARD_INPUT",
    "Manifest",
    "checksum",
    "encoded",
    "exclusively",
    "files_below",
    "identity",
    "read_input",
    "require_apart",
    "require_writable",
    "uninterrupted",
    "write_together",
    "write_whole",
]
