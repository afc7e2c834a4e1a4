"""--report-dir: the run in three forms, and a folder for each refutation.

`results.json` lists the files that were written, with checksums, which is how a later run knows what it may replace.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from verifier.errors import InputError
from verifier.files import (
    INDEXES,
    RESULTS,
    Manifest,
    checksum,
    encoded,
    exclusively,
    identity,
    require_writable,
    uninterrupted,
    write_together,
)
from verifier.findings import Finding, Run
from verifier.reporting import json_report
from verifier.results import Verdict

_LONGEST_NAME = 60


class ReportFolder:
    """Making one fails, before the work starts, where the folder cannot be written."""

    def __init__(self, path: Path, spared: Iterable[str | Path] = ()) -> None:
        """`spared` are files that the run reads or writes otherwise. A finding's folder that holds one stays."""
        self.path, self._spared = path, list(spared)
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {path}: {error.strerror}") from error
        if not os.access(path, os.W_OK):
            raise InputError(f"cannot write to the folder {path}: it is read-only")
        with exclusively(path):
            self._earlier_files()

    @property
    def has_whole_report(self) -> bool:
        manifest = Manifest.read(self.path)
        return manifest is not None and not manifest.interrupted

    def write(self, run: Run, keep: tuple[str, ...] = ()) -> None:
        """Replaces the earlier report, but for the folders whose names start with one of `keep`."""
        with exclusively(self.path), uninterrupted():
            earlier, spared = self._earlier_files(), set(map(identity, self._spared))
            in_use = tuple(f"{os.path.dirname(name)}/" for name in earlier if identity(self.path / name) in spared)
            kept = {name: earlier.pop(name) for name in list(earlier) if name.startswith(keep + in_use)}
            contents = self._contents(run, set(earlier), kept)
            made = [each for each in {(self.path / name).parent for name in contents} if not each.exists()]
            try:
                for folder in made:
                    folder.mkdir()
                write_together({self.path / name: data for name, data in contents.items()})
                for name in earlier.keys() - contents.keys():
                    (self.path / name).unlink(missing_ok=True)
            finally:
                for folder in {*made, *((self.path / name).parent for name in earlier)}:
                    with suppress(OSError):  # it is not empty
                        folder.rmdir()

    def _contents(self, run: Run, replaceable: set[str], kept: dict[str, str]) -> dict[str, bytes]:
        from verifier.reporting import html, markdown

        folders: dict[int, str] = {}
        files: dict[str, str] = {}
        taken: set[str] = set()
        for at, finding in enumerate(run.findings):
            if finding.result.verdict is Verdict.REFUTED and finding.programs:
                own = _files_of(finding.smallest or finding)
                wanted = finding.extra.get("folder", finding.result.name)
                folders[at] = self._free_name(wanted, list(own), taken, replaceable)
                files |= {f"{folders[at]}/{name}": text for name, text in own.items()}
        report = json_report.report(run)
        report["files"] = [*files, *kept]
        for at, folder in folders.items():
            report["results"][at]["folder"] = folder
        files |= {"index.html": html.render(run, folders), "index.md": markdown.index(run, folders)}
        contents = {name: encoded(text) for name, text in files.items()}
        report["checksums"] = kept | {name: checksum(data) for name, data in contents.items()}
        return contents | {RESULTS: encoded(json.dumps(report, indent=1) + "\n")}

    def _earlier_files(self) -> dict[str, str]:
        """The files of the earlier run's findings. Raises if an index is not that run's."""
        manifest = Manifest.read(self.path)
        files = manifest.files if manifest else {}
        for name in INDEXES:
            require_writable(path := self.path / name)
            if name not in files and os.path.lexists(path):
                advice = "move it away, or name another folder"
                raise InputError(f"{path} is not from --report-dir, or was changed since: {advice}")
        return {name: files[name] for name in files if name not in INDEXES}

    def _free_name(self, name: str, files: list[str], taken: set[str], replaceable: set[str]) -> str:
        """A folder in which these files replace nothing but those of the earlier run."""
        stem = re.sub(r"[^\w]+", "-", name, flags=re.ASCII).strip("-")[:_LONGEST_NAME] or "finding"
        folder, count = stem, 1

        def is_free() -> bool:
            path = self.path / folder
            if folder.lower() in taken or path.is_symlink() or path.is_file():
                return False
            return all(f"{folder}/{file}" in replaceable or not os.path.lexists(path / file) for file in files)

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
