"""Finding a program like `mlir-opt`, and running it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from verifier.compilers.children import run_child
from verifier.compilers.flags import name_of
from verifier.errors import InputError
from verifier.options import Options

_STARTING_SECONDS = 3.0  # that a question may take, however short the time limit is
_ADVICE = "install one (Debian: mlir-22-tools), or name it with --mlir-opt or $MLIR_OPT"

_PRINTING = ("--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-disable-threading")
_OUT_OF_MEMORY = re.compile(r"out of memory|bad_alloc|Allocation failed|Sanitizer failed to allocate")
# A sanitizer exits with a plain status. A leak is no crash.
SANITIZER_REPORT = re.compile(
    r"^(?:==\d+==)?(?:ERROR|WARNING): (?!Leak)(\w+Sanitizer: [\w-]+(?: race)?)|^\S+:\d+: (runtime error: .*)",
    re.MULTILINE,
)
_NO_ROOM = re.compile(
    r"^LLVM ERROR: IO failure.*|^.*: (?:No space left on device|Dis[kc] quota exceeded)$", re.MULTILINE
)
_CANNOT_START = (126, 127)  # the statuses of a shell or a loader that finds no program or library
_PATH = r"""[^\s,='"{}()]"""


class Ending(Enum):
    """How a run of the compiler ended."""

    SUCCESS = auto()
    ERROR = auto()
    CRASH = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()


@dataclass(frozen=True)
class Reply:
    """What one run of the compiler gave."""

    ending: Ending
    output: str
    messages: str
    status: int = 0  # as `subprocess` gives it: a signal is negative
    printed: str = ""  # standard output, where `output` is the IR
    is_shared: bool = False  # a run on several chunks failed, and this one may not be to blame


@dataclass(frozen=True)
class Compiler:
    """A program that takes the flags of `mlir-opt`."""

    program: str  # as the user would type it
    path: str
    version: str = ""
    dialects: frozenset[str] | None = None
    has_assertions: bool = False
    also_named: str = ""  # the program that it stands in for in RUN lines
    test_folder: str | None = None  # set where the flags come from a test: the compiler then works on copies
    patience: float = 30.0  # seconds, for questions that compile nothing

    @staticmethod
    def locate(named: str | None, timeout: float) -> Compiler | None:
        """The one named, else $MLIR_OPT, else one on PATH, if there is any. It is not started."""
        program = named or os.environ.get("MLIR_OPT") or _newest_on_path()
        if program is None:
            return None
        if (path := shutil.which(program)) is None:
            raise InputError(f"cannot run the compiler `{program}`: {_ADVICE}")
        return Compiler(program, os.path.abspath(path), patience=max(timeout, _STARTING_SECONDS))

    @staticmethod
    def find(named: str | None = None, timeout: float = Options.timeout) -> Compiler:
        """As `locate`, for a command that needs one, with its version and its dialects."""
        if (compiler := Compiler.locate(named, timeout)) is None:
            raise InputError(f"found no mlir-opt on PATH: {_ADVICE}")
        greeting = compiler.ask("--version")
        if greeting.ending is Ending.OUT_OF_TIME:
            return replace(compiler, patience=timeout)
        version = re.search(r".*version.*", greeting.output)
        listed = re.search(r"Available Dialects:(.*)", compiler.ask("--show-dialects").output, re.DOTALL)
        return replace(
            compiler,
            version=version[0].strip() if version else "",
            dialects=frozenset(re.findall(r"\w+", listed[1])) if listed else None,
            has_assertions="with assertions" in greeting.output,
        )

    def options_for(self, options: Options) -> Options:
        """The options for checking what this compiler prints."""
        return replace(options, dialects=self.dialects, release=release_in(self.version))

    def require_working(self) -> None:
        """Raises if the compiler fails even on an empty module."""
        reply = self.compile((), "module {}", self.patience)
        if reply.ending not in (Ending.SUCCESS, Ending.OUT_OF_TIME):
            why = reply.messages.strip().partition("\n")[0] or f"exit status {reply.status}"
            raise InputError(f"the compiler `{self.program}` fails even on an empty module: {why}")

    def ask(self, *flags: str) -> Reply:
        """Runs on an empty input; the output is what the compiler prints."""
        return self.run(flags, "", self.patience)

    def run(
        self, flags: Sequence[str], text: str, seconds: float, meanwhile: Callable[[], object] | None = None
    ) -> Reply:
        """Runs with these flags and no others. The output is what the program prints."""
        with tempfile.TemporaryDirectory(prefix="mlir-verify-") as scratch:
            return self._start(flags, (), text, seconds, scratch, meanwhile)

    def refusal(self, flags: Sequence[str]) -> str | None:
        """The compiler's message, if it accepts these flags for no input at all."""
        # An empty input has no top-level op. The pipeline is printed before it is matched against the implicit one.
        reply = self.ask(*(flag for flag in flags if name_of(flag) != "no-implicit-module"), "--dump-pass-pipeline")
        if unscheduled := re.search(r"unable to schedule pass.*", reply.messages):
            return unscheduled[0]
        if reply.ending is Ending.ERROR and "Pass Manager with" not in reply.messages:
            return reply.messages.strip() or f"exit status {reply.status}"
        return None

    def compile(self, flags: Sequence[str], text: str, seconds: float) -> Reply:
        """Runs passes. The output is in generic form, with locations."""
        with tempfile.TemporaryDirectory(prefix="mlir-verify-") as scratch:
            # Passes may print to standard output, so the IR goes to a file. The compiler deletes that when one chunk
            # of many fails; an open handle still reads the others.
            target = Path(scratch, "output.mlir")
            with target.open("w+", encoding="utf-8", errors="replace") as output:
                reply = self._start(flags, (*_PRINTING, "-o", str(target)), text, seconds, scratch)
                return replace(reply, output=output.read(), printed=reply.output)

    def _confined(self, flags: Sequence[str], scratch: str, originals: dict[str, str]) -> list[str]:
        """Points each path in a test's flags at a copy in the scratch folder, as any option may write to its path."""
        if self.test_folder is None:
            return list(flags)

        def copy(match: re.Match[str]) -> str:
            original = Path(match[0])
            if not original.is_absolute() and ".." not in original.parts:
                return match[0]
            folder = Path(tempfile.mkdtemp(dir=scratch))
            originals[str(folder)] = str(original if original.is_dir() else original.parent)
            for file in original.glob("*.mlir") if original.is_dir() else [original]:
                if file.is_file():
                    shutil.copyfile(file, folder / file.name)
            return str(folder if original.is_dir() else folder / original.name)

        word = re.compile(rf"{re.escape(self.test_folder)}{_PATH}*|{_PATH}+")
        return [word.sub(copy, flag) for flag in flags]

    def _start(
        self,
        flags: Sequence[str],
        our_flags: Sequence[str],
        text: str,
        seconds: float,
        scratch: str,
        meanwhile: Callable[[], object] | None = None,
    ) -> Reply:
        originals: dict[str, str] = {}  # the user's folder for each copy, so that messages can name it
        command = [self.path, *self._confined(flags, scratch, originals), *our_flags]
        environment = os.environ | {"TMPDIR": scratch, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        try:
            done = run_child(command, text, seconds, scratch if self.test_folder else None, environment, meanwhile)
        except subprocess.TimeoutExpired:
            return Reply(Ending.OUT_OF_TIME, "", "")
        except OSError as error:
            raise InputError(f"cannot run the compiler `{self.program}`: {error.strerror}") from error
        # A wrapper script passes a signal on as 128 and its number.
        status = 128 - done.returncode if 128 < done.returncode < 128 + signal.NSIG else done.returncode
        # These are faults of the machine, and must not become a verdict on the pass.
        if status in _CANNOT_START:
            raise InputError(f"cannot run the compiler `{self.program}`: {done.stderr.strip() or f'status {status}'}")
        if status and ((full := _NO_ROOM.search(done.stderr)) or -status == signal.SIGXFSZ):
            why = full[0].rpartition(": ")[2] if full else signal.strsignal(-status)
            raise InputError(f"the compiler `{self.program}` cannot write in {os.path.dirname(scratch)}: {why}")
        messages = done.stderr
        for copy, original in originals.items():
            messages = messages.replace(copy, original)
        return Reply(_ending(status, messages), done.stdout, messages, status)


def release_in(version: str) -> int | None:
    """The major version of LLVM in what `--version` prints."""
    found = re.search(r"LLVM version (\d+)", version)
    return int(found[1]) if found else None


def _ending(status: int, messages: str) -> Ending:
    if status == 0:
        return Ending.SUCCESS
    if status > 0 and not SANITIZER_REPORT.search(messages):
        return Ending.ERROR
    if -status == signal.SIGKILL or _OUT_OF_MEMORY.search(messages):
        return Ending.OUT_OF_MEMORY
    if -status in (signal.SIGTERM, signal.SIGXCPU):
        return Ending.OUT_OF_TIME
    return Ending.CRASH


def programs_on_path(pattern: str) -> list[str]:
    """The names that fit a glob. Like a shell, it passes over what it cannot search or run."""
    return [name for folder in os.get_exec_path() for name in glob.glob(pattern, root_dir=folder) if shutil.which(name)]


def _newest_on_path() -> str | None:
    if shutil.which("mlir-opt"):
        return "mlir-opt"
    names = programs_on_path("mlir-opt-*")
    versions = [int(match[1]) for name in names if (match := re.fullmatch(r"mlir-opt-(\d+)", name))]
    return f"mlir-opt-{max(versions)}" if versions else None
