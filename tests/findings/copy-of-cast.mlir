// RUN: mlir-opt %s --canonicalize

func.func @copied(%from: memref<1xi8>, %to: memref<4xi8>) {
  %any = memref.cast %from : memref<1xi8> to memref<?xi8>
  %four = memref.cast %any : memref<?xi8> to memref<4xi8>
  memref.copy %four, %to : memref<4xi8> to memref<4xi8>
  return
}
