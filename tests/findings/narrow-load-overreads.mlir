// RUN: mlir-opt %s --test-emulate-narrow-int='arith-compute-bitwidth=1 memref-load-bitwidth=8'

func.func @row(%i: index, %j: index) -> vector<2xi2> {
  %m = memref.alloc() : memref<2x2xi2>
  %r = vector.load %m[%i, %j] : memref<2x2xi2>, vector<2xi2>
  return %r : vector<2xi2>
}
