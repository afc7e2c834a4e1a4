// RUN: mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries

func.func @fresh() -> tensor<2xi8> {
  %r = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<2xi8>
  return %r : tensor<2xi8>
}
