// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion))'

func.func @fill_then_copy(%a: memref<2xi8>, %b: memref<2xi8>, %x: i8) {
  affine.for %i = 0 to 2 {
    affine.store %x, %a[%i] : memref<2xi8>
  }
  affine.for %i = 0 to 2 {
    %y = affine.load %a[%i] : memref<2xi8>
    %twice = arith.addi %y, %y : i8
    affine.store %twice, %b[%i] : memref<2xi8>
  }
  return
}
