// RUN: mlir-opt %s --flatten-memref

!backwards = memref<2x2xi8, strided<[-2, 1], offset: 2>>
func.func @cell(%m: !backwards, %i: index, %j: index) -> i8 {
  %x = memref.load %m[%i, %j] : !backwards
  return %x : i8
}
