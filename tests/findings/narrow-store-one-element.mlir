// RUN: mlir-opt %s --test-emulate-narrow-int='arith-compute-bitwidth=1 memref-load-bitwidth=8'

func.func @set_first(%v: vector<1xi4>) {
  %zero = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi4>
  vector.store %v, %m[%zero] : memref<4xi4>, vector<1xi4>
  return
}
