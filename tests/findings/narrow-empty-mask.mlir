// RUN: mlir-opt %s --test-emulate-narrow-int='arith-compute-bitwidth=1 memref-load-bitwidth=32'

func.func @tail(%at: index, %count: index, %rest: vector<2xi8>) -> vector<2xi8> {
  %m = memref.alloc() : memref<4xi8>
  %on = vector.create_mask %count : vector<2xi1>
  %r = vector.maskedload %m[%at], %on, %rest : memref<4xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %r : vector<2xi8>
}
