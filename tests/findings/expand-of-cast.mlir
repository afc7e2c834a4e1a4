// RUN: mlir-opt %s --canonicalize

func.func @square(%m: memref<6xi8>) -> memref<?x?xi8> {
  %two = arith.constant 2 : index
  %any = memref.cast %m : memref<6xi8> to memref<?xi8>
  %r = memref.expand_shape %any [[0, 1]] output_shape [%two, %two] : memref<?xi8> into memref<?x?xi8>
  return %r : memref<?x?xi8>
}
