// RUN: mlir-opt %s --canonicalize

func.func @view(%m: memref<4xi8>) -> memref<?xi8> {
  %size = arith.constant -2 : index
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [%size], strides: [1] : memref<4xi8> to memref<?xi8>
  return %r : memref<?xi8>
}
