#!/bin/sh
# Exit status: 1 the fault shows, 0 it does not, 2 this script cannot tell.
printf '%s\n' 'run.sh lowers both programs with stock mlir-opt and runs them with mlir-runner; their results should' \
  differ.

cd "$(dirname "$0")" || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT

# The stock tools: $MLIR_RUNNER, and the mlir-opt and libraries that were installed with it.
runner=$(command -v "${MLIR_RUNNER:-mlir-runner-22}") || { echo "No mlir-runner: name it in MLIR_RUNNER." >&2; exit 2; }
bin=$(dirname "$(readlink -f "$runner")")

libraries=
for name in libmlir_c_runner_utils libmlir_apfloat_wrappers; do
  for file in "$bin/../lib/$name".so* "$bin/../lib/$name".*dylib; do  # a package may have only NAME.so.VERSION
    [ -e "$file" ] && libraries=${libraries:+$libraries,}$file && break
  done
done
limit=$(command -v timeout) && limit="$limit ${RUN_SECONDS:-5}"

run() {
  side=$1; shift
  "$bin/mlir-opt" "run-$side.mlir" "$@" -o "$scratch/$side.mlir" || exit 2
  for level in -O0 -O1; do  # without optimisation, LLVM's code generator fails on some vectors of i1
    # glibc then fills fresh and freed memory with a pattern, so that reading it shows.
    MALLOC_PERTURB_=165 MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=1000000000 \
      GLIBC_TUNABLES=glibc.malloc.tcache_count=0 LLVM_DISABLE_SYMBOLIZATION=1 $limit \
      "$runner" "$scratch/$side.mlir" $level -e main --entry-point-result=void ${libraries:+"--shared-libs=$libraries"} \
      >"$scratch/printed" 2>"$scratch/errors"
    status=$?
    grep -q "LLVM ERROR" "$scratch/errors" || break
    status=1
  done
  case $status in
    0) ;;
    1) cat "$scratch/errors" >&2; exit 2 ;;
    124) echo "the run did not end in time" >>"$scratch/printed" ;;
    *) echo "the run ended with signal $(kill -l $status)" >>"$scratch/printed" ;;
  esac
  cat "$scratch/printed" >"$scratch/$side"
  echo "== $side"; head -n 30 "$scratch/$side"
}

run before --convert-to-llvm --reconcile-unrealized-casts
run after --convert-to-llvm --reconcile-unrealized-casts

if grep -q '^the run ' "$scratch/before"; then echo "That is not what the replay did." >&2; exit 2; fi
if grep -q '^the run ' "$scratch/after"; then echo "That is not what the replay did." >&2; exit 2; fi
if cmp -s "$scratch/before" "$scratch/after"; then echo "Execution shows no difference."; exit 0; fi
echo "== difference (< before, > after)"
diff "$scratch/before" "$scratch/after" | grep '^[<>]' | head -n 40
exit 1
