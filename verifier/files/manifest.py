"""Which files of a report folder an earlier run wrote, by its `results.json`."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

RESULTS = "results.json"
INDEXES = ("index.html", "index.md", RESULTS)
_OF_A_FINDING = re.compile(r"\w[\w-]*/\w[\w.-]*", re.ASCII)


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Manifest:
    """What a run left in a report folder."""

    files: dict[str, str]  # the checksum of each file that is still as the run wrote it, by its path in the folder
    interrupted: bool

    @staticmethod
    def read(folder: Path) -> Manifest | None:
        """None where the folder holds no report of ours."""
        try:
            if not (folder / RESULTS).is_file():
                return None
            report = json.loads((folder / RESULTS).read_bytes())
            if not (isinstance(report["schema"], int) and isinstance(report["summary"]["verdicts"], dict)):
                return None
            stored = report.get("checksums")  # 0.1.0 has none
            named = {result.get("folder") for result in report["results"]}
            listed = [
                name
                for name in report["files"]
                if _OF_A_FINDING.fullmatch(name) and (stored or name.partition("/")[0] in named)
            ]
            files = {}
            for name in (*listed, *INDEXES):
                path = folder / name
                is_linked = path.is_symlink() or (name in listed and path.parent.is_symlink())
                if path.is_file() and not is_linked:
                    found = checksum(path.read_bytes())
                    if stored is None or name == RESULTS or stored.get(name) == found:
                        files[name] = found
            return Manifest(files, bool(report["interrupted"]))
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None
