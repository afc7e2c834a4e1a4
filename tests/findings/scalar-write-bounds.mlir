// RUN: mlir-opt %s --test-scalar-vector-transfer-lowering

func.func @write_if_inside(%m: memref<?xi8>, %at: index, %v: vector<1xi8>) {
  vector.transfer_write %v, %m[%at] : vector<1xi8>, memref<?xi8>
  return
}
