// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion))'

func.func @double_then_copy(%a: memref<4xi8>, %b: memref<2xi8>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xi8>
    %twice = arith.addi %x, %x : i8
    affine.store %twice, %a[%i] : memref<4xi8>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %a[%i] : memref<4xi8>
    affine.store %x, %b[%i] : memref<2xi8>
  }
  return
}
