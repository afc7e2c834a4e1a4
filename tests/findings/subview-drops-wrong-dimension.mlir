// RUN: mlir-opt %s --fold-memref-alias-ops

!whole = memref<1x2x2x2xi8, strided<[?, ?, ?, ?]>>
!part = memref<1x2x2xi8, strided<[?, ?, ?]>>
func.func @second_row(%m: !whole) -> i8 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %part = memref.subview %m[0, 0, 0, 0] [1, 2, 1, 2] [1, 1, 1, 1] : !whole to !part
  %x = memref.load %part[%zero, %one, %zero] : !part
  return %x : i8
}
