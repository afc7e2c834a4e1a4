"""The text of `run.sh`. It exits like `diff`: 1 if it shows the fault, 0 if it does not, 2 if it cannot tell."""

from __future__ import annotations

import os
import shlex
import textwrap
from collections.abc import Sequence

from verifier.compilers.flags import reading_flags
from verifier.findings import Invocation
from verifier.reproducer.toolchain import LIBRARIES, RUNNER_FLAGS, runner_name

SHOWN = 1
RUN_SECONDS, NETWORK_SECONDS = 5, 600

_START = """\
cd "$(dirname "$0")" || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
"""

_TOOLS = """\
# The stock tools: $MLIR_RUNNER, and the mlir-opt and libraries that were installed with it.
runner=$(command -v "${{MLIR_RUNNER:-{runner}}}") || {{ echo "No mlir-runner: name it in MLIR_RUNNER." >&2; exit 2; }}
bin=$(dirname "$(readlink -f "$runner")")
"""

_EXECUTE = """\
libraries=
for name in {libraries}; do
  for file in "$bin/../lib/$name".so* "$bin/../lib/$name".*dylib; do  # a package may have only NAME.so.VERSION
    [ -e "$file" ] && libraries=${{libraries:+$libraries,}}$file && break
  done
done
seconds=$(awk -v s="${{RUN_SECONDS:-{seconds}}}" 'BEGIN {{ print int(s) + (s > int(s)) }}')

run() {{
  side=$1; shift
  "$bin/mlir-opt" "run-$side.mlir" "$@" -o "$scratch/$side.mlir" || exit 2
  for level in -O0 -O1; do  # without optimisation, LLVM's code generator fails on some vectors of i1
    # The limit is on processor time, so load does not matter.
    # glibc fills fresh and freed memory with a pattern, so that reading it shows.
    (ulimit -c 0; ulimit -S -t "$seconds" || exit 1
      MALLOC_PERTURB_=165 MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=1000000000 \\
      GLIBC_TUNABLES=glibc.malloc.tcache_count=0 LLVM_DISABLE_SYMBOLIZATION=1 \\
      "$runner" "$scratch/$side.mlir" $level {flags} ${{libraries:+"--shared-libs=$libraries"}}
      exit $?) >"$scratch/printed" 2>"$scratch/errors"
    status=$?
    grep -q "LLVM ERROR" "$scratch/errors" || break
    status=1
  done
  case $status in
    0) ;;
    1) cat "$scratch/errors" >&2; exit 2 ;;
    152) echo "the run did not end in time" >>"$scratch/printed" ;;  # SIGXCPU
    *) echo "the run ended with signal $(kill -l $status)" >>"$scratch/printed" ;;
  esac
  {filter} "$scratch/printed" >"$scratch/$side"
  echo "== $side"; head -n 30 "$scratch/$side"
}}
"""

_UNDEFINED = """\
# The source leaves these undefined, so they may differ.
cat >"$scratch/undefined" <<'END'
{labels}
END
defined() {{
  awk -F ' = ' 'NR == FNR {{ skip[$0]; next }}
    {{ whole = $1; sub(/\\[[^[]*$/, "", whole) }}
    ("but " $1) in skip || !($1 in skip || whole in skip)' \\
    "$scratch/undefined" "$1"
}}
"""

_DOUBT = 'if grep -q {words} "$scratch/{side}"; then echo "That is not what the replay did." >&2; exit 2; fi'

_COMPARE = """\
if cmp -s "$scratch/before" "$scratch/after"; then echo "Execution shows no difference."; exit 0; fi
echo "== difference (< before, > after)"
diff "$scratch/before" "$scratch/after" | grep '^[<>]' | head -n 40
exit 1
"""


def executing(
    about: str,
    before: Sequence[str],
    after: Sequence[str],
    undefined: Sequence[str],
    *,
    aborts: bool,
    fails: bool,
    seconds: int = RUN_SECONDS,
) -> str:
    """Lowers each side with its flags, runs both, and compares all but the lines with the `undefined` labels.

    A run that does not return shows nothing, unless in the replay too the source `aborts` or the target `fails`.
    """
    doubts = [_DOUBT.format(words="'^the run did not'" if aborts else "'^the run '", side="before")]
    doubts += [] if fails else [_DOUBT.format(words="'^the run '", side="after")]
    run = _execute(seconds, "defined" if undefined else "cat")
    filter = [_UNDEFINED.format(labels="\n".join(undefined))] if undefined else []
    runs = f"run before {shlex.join(before)}\nrun after {shlex.join(after)}\n"
    return _script(about, _tools(), *filter, run, runs, *doubts, _COMPARE)


def printing(about: str, after: Sequence[str], seconds: int) -> str:
    """Runs the target alone."""
    return _script(about, _tools(), _execute(seconds, "cat"), f"run after {shlex.join(after)}\nexit 2\n")


def _execute(seconds: int, filter: str) -> str:
    flags = shlex.join(RUNNER_FLAGS)
    return _EXECUTE.format(libraries=" ".join(LIBRARIES), seconds=seconds, flags=flags, filter=filter)


def ignores_lines(script: str) -> bool:
    return _UNDEFINED.partition("\n")[0] in script


def compiling(about: str, invocation: Invocation) -> str:
    """Runs the compiler under test, and has it read its own output."""
    program = os.path.abspath(invocation.program) if os.sep in invocation.program else invocation.program
    files = ["before.mlir", *(f'"$scratch/{at}.mlir"' for at in range(len(invocation.stages) + 1))]
    stages = [*invocation.stages, reading_flags(invocation.stages[0])]
    commands = [f'"$opt" {files[at]} {shlex.join(flags)} -o {files[at + 1]}' for at, flags in enumerate(stages)]
    return _script(
        about,
        f'opt={shlex.quote(program)}\nopt=$(command -v "${{MLIR_OPT:-$opt}}")'
        ' || { echo "No compiler: name it in MLIR_OPT." >&2; exit 2; }\n',
        f'"$opt" before.mlir {shlex.join(stages[-1])} -o /dev/null || exit 2\n',
        *(f'{command} || {{ echo "The compiler fails."; exit 1; }}' for command in commands),
        'echo "The compiler succeeds, and its output is valid."\n',
    )


def verifying(about: str) -> str:
    verify = '"$bin/mlir-opt" --allow-unregistered-dialect -o /dev/null'
    return _script(
        about,
        _tools(),
        f"{verify} before.mlir || exit 2",
        f'{verify} after.mlir || {{ echo "mlir-opt accepts before.mlir, and rejects after.mlir."; exit 1; }}',
        'echo "mlir-opt accepts both."\n',
    )


def listing(about: str) -> str:
    return _script(about, "diff -u before.mlir after.mlir\nexit 2\n")


def _tools() -> str:
    return _TOOLS.format(runner=runner_name())


def _script(about: str, *parts: str) -> str:
    said = " \\\n  ".join(shlex.quote(line) for line in textwrap.wrap(about, 100))
    head = "#!/bin/sh\n# Exit status: 1 the fault shows, 0 it does not, 2 this script cannot tell.\n"
    return "\n".join([f"{head}printf '%s\\n' {said}\n", _START, *parts])
