// RUN: mlir-opt %s --canonicalize

func.func @back(%m: memref<4xi8>) -> memref<2xi8, strided<[1], offset: ?>> {
  %offset = arith.constant -1 : index
  %r = memref.reinterpret_cast %m to offset: [%offset], sizes: [2], strides: [1]
    : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
  return %r : memref<2xi8, strided<[1], offset: ?>>
}
