#!/bin/sh
# Exit status: 1 the fault shows, 0 it does not, 2 this script cannot tell.
printf '%s\n' 'The pair cannot be executed: stock MLIR cannot lower dsp.add_sat for the host processor. run.sh' \
  'lists the changes.'

cd "$(dirname "$0")" || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT

diff -u before.mlir after.mlir
exit 2
