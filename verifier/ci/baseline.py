"""Known findings and undecided functions, so that CI fails only on news.

An entry holds no line and no chunk, so moving a function within its file changes nothing. Namesakes in one file each
have an entry.
"""

import json
import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from verifier.errors import InputError, Location
from verifier.files import exclusively, write_whole
from verifier.findings import WHOLE_CHUNK, Finding, Standing
from verifier.ir import read_source
from verifier.results import Verdict

VERSION = 1


class Entry(NamedTuple):
    """One line of a baseline."""

    file: str  # relative to the baseline's folder
    flags: str
    function: str
    verdict: str
    kind: str

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.file, self.flags, self.function


class Baseline:
    """The file of --baseline."""

    def __init__(self, path: Path, *, may_be_missing: bool = False) -> None:
        self._path = path
        self._folder = str(path.resolve().parent)
        self._entries = [] if may_be_missing and not path.exists() else _read(path)

    def mark(self, findings: Sequence[Finding]) -> None:
        """Gives each finding its standing. An entry excuses one finding at most."""
        unused: dict[tuple[str, str, str], Counter[str]] = {}
        for entry in self._entries:
            unused.setdefault(entry.subject, Counter())[entry.kind] += 1
        # Refutations choose first, as they need an entry of their own kind; any entry excuses an undecided function.
        order = {Verdict.REFUTED: 0, Verdict.PROVED: 2}
        for finding in sorted(findings, key=lambda each: order.get(each.result.verdict, 1)):
            entry, verdict = self._entry(finding), finding.result.verdict
            kinds = unused.get(entry.subject, Counter())
            fitting = [kind for kind in +kinds if verdict is not Verdict.REFUTED or kind == entry.kind]
            kinds.subtract(fitting[:1])
            if fitting:
                finding.standing = Standing.REPAIRED if verdict is Verdict.PROVED else Standing.KNOWN
            elif verdict is not Verdict.PROVED:
                finding.standing = finding.standing or Standing.NEW

    def update(self, findings: Sequence[Finding], *, every_run_line: bool = False) -> None:
        """Replaces the entries of each file and pipeline that was checked, and drops those of files that are gone.

        With `every_run_line`, that includes a file's entries for RUN lines that could not be followed.
        """
        current = [self._entry(finding) for finding in findings]
        checked = {(entry.file, entry.flags) for entry in current}
        unfollowed = {(entry.file, "", WHOLE_CHUNK) for entry in current if every_run_line}

        def stays(entry: Entry) -> bool:
            is_replaced = (entry.file, entry.flags) in checked or entry.subject in unfollowed
            return not is_replaced and Path(self._folder, entry.file).exists()

        self._rewrite(lambda old: [*filter(stays, old), *(each for each in current if each.verdict != Verdict.PROVED)])

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._entries

    def add(self, entries: Iterable[Entry]) -> None:
        self._rewrite(lambda old: [*old, *(entry for entry in entries if entry not in old)])

    def _rewrite(self, change: Callable[[list[Entry]], list[Entry]]) -> None:
        """Changes the entries that the file has now, as another run may have updated it since this one began."""
        with exclusively(self._folder):
            self._entries = sorted(change(_read(self._path) if self._path.exists() else []))
            lines = ",\n".join(" " + json.dumps(entry._asdict()) for entry in self._entries)
            write_whole(self._path, f'{{"version": {VERSION}, "entries": [\n{lines}\n]}}\n')

    def _entry(self, finding: Finding) -> Entry:
        file = Path(os.path.relpath(os.path.realpath(finding.key.file), self._folder)).as_posix()
        stages = finding.invocation.stages if finding.invocation else ()
        # %S and %p put the place of the checkout into flags.
        flags = " | ".join(shlex.join(flag.replace(self._folder + "/", "") for flag in stage) for stage in stages)
        result = finding.result
        return Entry(file, flags, result.name, result.verdict.value, result.kind.value if result.kind else "")


def _read(path: Path) -> list[Entry]:
    if not path.exists():
        raise InputError(f"there is no baseline {path}; --update-baseline makes one")
    try:
        stored = json.loads(read_source(path))
        if stored["version"] != VERSION:
            raise InputError(f"{path} is a baseline of version {stored['version']!r}; this release reads {VERSION}")
        return [Entry(*(str(entry[name]) for name in Entry._fields)) for entry in stored["entries"]]
    except json.JSONDecodeError as error:
        raise InputError(f"not a baseline: {error.msg}", Location(str(path), error.lineno, error.colno)) from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a baseline that --update-baseline wrote") from error
