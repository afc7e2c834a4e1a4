// RUN: mlir-opt %s --flatten-memref

func.func @rows(%n: index) -> memref<?x2xi8> {
  %m = memref.alloc(%n) : memref<?x2xi8>
  return %m : memref<?x2xi8>
}
