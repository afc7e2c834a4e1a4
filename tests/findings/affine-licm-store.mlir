// RUN: mlir-opt %s --affine-loop-invariant-code-motion

func.func @mark(%m: memref<i8>, %x: i8, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[] : memref<i8>
  }
  return
}
