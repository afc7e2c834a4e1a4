"""Running the command line as a user does, but in this process."""

import contextlib
import io
import json
from dataclasses import dataclass
from unittest import mock

from verifier.cli import main
from verifier.options import Options


@dataclass
class Answer:
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def results(self):
        return self.report["results"]

    @property
    def verdicts(self):
        return {result["name"]: result["verdict"] for result in self.results}


@mock.patch.object(Options, "timeout", 60.0)  # the default of --timeout, which a busy machine could reach
def mlir_verify(*words):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
    out.seek(0)
    return Answer(status, out.read(), err.getvalue())


def as_json(command, *words):
    return mlir_verify(command, "--format", "json", "--jobs", "1", *words)


def adds(name, constant, visibility=""):
    """A function that adds a constant to its argument."""
    return f"""func.func {visibility} @{name}(%x: i32) -> i32 {{
  %c = arith.constant {constant} : i32
  %sum = arith.addi %x, %c : i32
  return %sum : i32
}}
"""


def write(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(parts), encoding="utf-8")
    return path


def script(path, body):
    write(path, "#!/bin/sh\n", body, "\n").chmod(0o755)
    return path
