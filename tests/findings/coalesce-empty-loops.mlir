// RUN: mlir-opt %s --affine-loop-coalescing

func.func @mark(%m: memref<i8>, %x: i8, %rows: index, %columns: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %rows step %one {
    scf.for %j = %zero to %columns step %one {
      memref.store %x, %m[] : memref<i8>
    }
  }
  return
}
