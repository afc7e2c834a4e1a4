"""Places in the user's files, and the two ways in which an input can stop a check."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Location:
    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class LocatedError(Exception):
    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class InputError(LocatedError):
    """Bad usage or unreadable input: exit status 2."""


class Unsupported(LocatedError):
    """Valid MLIR that has no model here. `subject` names the op, type or attribute, for summaries."""

    def __init__(self, message: str, location: Location | None = None, subject: str | None = None) -> None:
        super().__init__(message, location)
        self.subject = subject
