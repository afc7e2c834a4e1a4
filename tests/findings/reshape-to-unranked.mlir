// RUN: mlir-opt %s --finalize-memref-to-llvm

func.func @reshaped(%m: memref<4xf32>, %shape: memref<2xindex>) {
  %r = memref.reshape %m(%shape) : (memref<4xf32>, memref<2xindex>) -> memref<*xf32>
  return
}
