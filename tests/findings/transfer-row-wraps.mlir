// RUN: mlir-opt %s --convert-vector-to-scf=full-unroll

func.func @clipped(%m: memref<2x2xi8>, %v: vector<2x2xi8>) {
  %row = arith.constant 9223372036854775807 : index
  %zero = arith.constant 0 : index
  vector.transfer_write %v, %m[%row, %zero] : vector<2x2xi8>, memref<2x2xi8>
  return
}
