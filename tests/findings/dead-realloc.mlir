// RUN: mlir-opt %s --canonicalize

func.func @give_up(%m: memref<1xi8>) {
  %grown = memref.realloc %m : memref<1xi8> to memref<8xi8>
  memref.dealloc %grown : memref<8xi8>
  return
}
