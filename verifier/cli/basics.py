"""What every command does, with verdicts or without."""

import sys
from pathlib import Path

from verifier.errors import InputError
from verifier.options import Options
from verifier.semantics import Dialects


def load_encodings(options: Options) -> Dialects:
    """Loads the files of --encoding. One that fails to load is a warning."""
    for file in options.encodings:
        if not Path(file).is_file():
            raise InputError(f"cannot read the encoding {file}: no such file")
    dialects = Dialects.load(options.encodings)
    for problem in dialects.problems:
        print(f"{problem.location}: warning: {problem.message}", file=sys.stderr)
    return dialects


def write_out(text: str) -> None:
    sys.stdout.write(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
