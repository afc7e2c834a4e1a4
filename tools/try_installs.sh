#!/usr/bin/env bash
# Installs the working tree from a wheel and then from git, and uses each install from another folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${PYTHON:-python3}" -m venv venv
PATH=$scratch/venv/bin:$PATH
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH

try() {
    echo "== pip install $1"
    pip install "$1"
    # These need the bundled rules, their grammar, the encodings and the templates.
    mlir-verify prove if-to-select while-to-for/buggy --timeout 60 --format html --output report.html
    grep --quiet while-to-for/buggy report.html
    python -m verifier --version
    python -c 'import importlib.resources as r, verifier; assert (r.files(verifier) / "py.typed").is_file()'
    pip uninstall --yes mlir-verify
    rm report.html
}

pip wheel --no-deps --wheel-dir wheels "$root"
try wheels/*.whl

# A repository of its own, so that changes which are not yet committed are tried too.
git init --quiet --bare repository
snapshot=(git --git-dir="$scratch/repository" --work-tree="$root" -c user.name=snapshot -c user.email=)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --no-gpg-sign --message Snapshot
try "git+file://$scratch/repository"
