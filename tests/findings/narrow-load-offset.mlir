// RUN: mlir-opt %s --test-emulate-narrow-int='arith-compute-bitwidth=1 memref-load-bitwidth=8'

func.func @middle(%v: vector<4xi4>) -> vector<2xi4> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = memref.alloc() : memref<4xi4>
  vector.store %v, %m[%zero] : memref<4xi4>, vector<4xi4>
  %r = vector.load %m[%one] : memref<4xi4>, vector<2xi4>
  return %r : vector<2xi4>
}
