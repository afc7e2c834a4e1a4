// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8

func.func @last(%m: memref<index>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[] : memref<index>
  }
  return
}
