// RUN: mlir-opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=2

func.func @mark(%m: memref<i8>, %x: i8, %step: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i) = (%zero) to (%one) step (%step) {
    memref.store %x, %m[] : memref<i8>
  }
  return
}
