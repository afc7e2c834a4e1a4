// RUN: mlir-opt %s --scf-parallel-loop-tiling='parallel-loop-tile-sizes=2 no-min-max-bounds=true'

func.func @fill(%m: memref<3xi8>, %x: i8) {
  %from = arith.constant -1 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.parallel (%i) = (%from) to (%two) step (%one) {
    %at = arith.addi %i, %one : index
    memref.store %x, %m[%at] : memref<3xi8>
  }
  return
}
