// RUN: mlir-opt %s --test-multi-buffering=multiplier=2

func.func @stage(%in: memref<2xi8>, %out: memref<?xi8>) {
  %buffer = memref.alloc() : memref<2xi8>
  affine.for %i = 0 to 2 {
    memref.copy %in, %buffer : memref<2xi8> to memref<2xi8>
    %any = memref.cast %buffer : memref<2xi8> to memref<?xi8>
    memref.copy %any, %out : memref<?xi8> to memref<?xi8>
  }
  return
}
