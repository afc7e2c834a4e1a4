#!/usr/bin/env bash
# Installs the lowest version of each dependency that pyproject.toml allows, and uses each of them. Needs uv and mlir-opt.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
uv venv --quiet --python "${PYTHON:-python3}" venv
uv pip install --quiet --python venv --resolution lowest-direct "$root[cvc5,dask]"
PATH=$scratch/venv/bin:$PATH
limits=(--timeout 60 --jobs 1)

FORCE_COLOR=1 mlir-verify prove if-to-select while-to-for/buggy "${limits[@]}" --report-dir report >/dev/null
mlir-verify prove if-to-select "$root/examples/halve.rewrite" "${limits[@]}" --solver cvc5 >/dev/null
cat >cluster.py <<'END'
import subprocess, sys
from distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        sys.exit(subprocess.call([*sys.argv[1:], "--scheduler", cluster.scheduler_address]))
END
{ echo '// RUN: mlir-opt %s -canonicalize'; cat "$root/examples/lit/canonicalize.mlir"; } >test.mlir
python cluster.py mlir-verify lit --first-run test.mlir "${limits[@]}"
