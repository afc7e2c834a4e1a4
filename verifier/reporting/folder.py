"""--report-dir: the run in three forms, and a folder for each refutation.

`results.json` lists the files that were written, which is how a later run knows its own.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from verifier.errors import InputError
from verifier.files import require_writable, write_whole
from verifier.findings import Finding, Run
from verifier.reporting import json_report
from verifier.results import Verdict

RESULTS = "results.json"
_INDEXES = (RESULTS, "index.html", "index.md")
_OWN_FILE = re.compile(r"\w[\w-]*/\w[\w.-]*", re.ASCII)
_LONGEST_NAME = 60


class ReportFolder:
    """Making one fails, before the work starts, where the folder cannot be written."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {path}: {error.strerror}") from error
        if not os.access(path, os.W_OK):
            raise InputError(f"cannot write to the folder {path}: it is read-only")
        earlier = self._earlier_files()
        for name in _INDEXES:
            require_writable(path / name)
            if earlier is None and os.path.lexists(path / name):
                raise InputError(f"{path / name} is not from --report-dir: move it away, or name another folder")

    def write(self, run: Run) -> None:
        from verifier.reporting import html, markdown

        earlier = {file for file in self._earlier_files() or () if not (self._path / file).parent.is_symlink()}
        folders: dict[int, str] = {}
        files: dict[str, str] = {}
        taken: set[str] = set()
        for at, finding in enumerate(run.findings):
            if finding.result.verdict is Verdict.REFUTED and finding.programs:
                contents = _files_of(finding.smallest or finding)
                wanted = finding.extra.get("folder", finding.result.name)
                folders[at] = self._free_name(wanted, list(contents), taken, earlier)
                files |= {f"{folders[at]}/{name}": text for name, text in contents.items()}
        report = json_report.report(run)
        report["files"] = list(files)
        for at, folder in folders.items():
            report["results"][at]["folder"] = folder
        indexes = (json.dumps(report, indent=1) + "\n", html.render(run, folders), markdown.index(run, folders))
        for file in earlier:
            (self._path / file).unlink(missing_ok=True)
            with suppress(OSError):  # it holds more
                (self._path / file).parent.rmdir()
        for name, text in (dict(zip(_INDEXES, indexes, strict=True)) | files).items():
            path = self._path / name
            path.parent.mkdir(exist_ok=True)
            if path.is_symlink():
                path.unlink()
            write_whole(path, text)
            if name.endswith(".sh"):
                path.chmod(path.stat().st_mode | 0o111)

    def _earlier_files(self) -> list[str] | None:
        """None where no run has written here."""
        try:
            listed = json.loads((self._path / RESULTS).read_text(encoding="utf-8"))["files"]
            return [file for file in listed if _OWN_FILE.fullmatch(file)]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _free_name(self, name: str, files: list[str], taken: set[str], earlier: set[str]) -> str:
        """A folder in which these files replace nothing but those of the earlier run."""
        stem = re.sub(r"[^\w]+", "-", name, flags=re.ASCII).strip("-")[:_LONGEST_NAME] or "finding"
        folder, count = stem, 1

        def is_free() -> bool:
            path = self._path / folder
            if folder.lower() in taken or path.is_symlink() or path.is_file():
                return False
            return all(f"{folder}/{file}" in earlier or not os.path.lexists(path / file) for file in files)

        while not is_free():
            count += 1
            folder = f"{stem}-{count}"
        taken.add(folder.lower())
        return folder


def _files_of(finding: Finding) -> dict[str, str]:
    from verifier.reporting.issue import issue

    assert finding.programs
    programs = finding.programs
    files = {"before.mlir": programs.before} | ({} if programs.after is None else {"after.mlir": programs.after})
    files |= finding.reproducer.files if finding.reproducer else {}
    return files | {"issue.md": issue(finding, files["before.mlir"], files.get("after.mlir"))}
