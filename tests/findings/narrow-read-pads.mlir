// RUN: mlir-opt %s --test-emulate-narrow-int='arith-compute-bitwidth=1 memref-load-bitwidth=8'

func.func @beyond(%column: index) -> vector<3xi2> {
  %row = arith.constant 2 : index
  %padding = arith.constant 1 : i2
  %m = memref.alloc() : memref<3x3xi2>
  %r = vector.transfer_read %m[%row, %column], %padding : memref<3x3xi2>, vector<3xi2>
  return %r : vector<3xi2>
}
