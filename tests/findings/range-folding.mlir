// RUN: mlir-opt %s --scf-for-loop-range-folding

func.func @last_multiple(%m: memref<index>, %factor: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  scf.for %i = %zero to %three step %one {
    %x = arith.muli %i, %factor : index
    memref.store %x, %m[] : memref<index>
  }
  return
}
