"""What `--lower` means for the results of a comparison."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from verifier.errors import Location
from verifier.findings import CheckedByCallers, Skipped
from verifier.results import Result, Verdict


@dataclass(frozen=True)
class Lowered:
    """The passes that were run on both sides, and what differed before that."""

    command: str
    changed: tuple[tuple[str, bool, Location], ...]  # each function's name, whether it is private, and its place
    refusal: str = ""  # why they could not be run or trusted; the programs are then as they were

    def applied_to(self, result: Result) -> Result:
        if self.refusal:
            return result
        is_changed = result.changed or any(name == result.name for name, _, _ in self.changed)
        if result.verdict is Verdict.REFUTED:
            result = replace(result, reason=f"{result.reason}, if `{self.command}` is right")
        trusted = [f"the lowering `{self.command}` is trusted"] * is_changed
        return replace(result, changed=is_changed, assumptions=[*trusted, *result.assumptions])

    def lost(self, kept: Collection[str]) -> Iterator[Result | Skipped]:
        """The changed functions that the lowering left on neither side."""
        reason = "the lowering removes this function"
        for name, is_private, location in self.changed:
            if name not in kept:
                result = Result(name, Verdict.UNSUPPORTED, reason, location=location)
                yield CheckedByCallers.of(name, location, reason) if is_private else result
