// RUN: mlir-opt %s --transform-interpreter

func.func @rotate_twice(%m: memref<1xi8>, %pad: i8) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %v = vector.transfer_read %m[%zero], %pad : memref<1xi8>, vector<2xi8>
    %swapped = vector.shuffle %v, %v [1, 0] : vector<2xi8>, vector<2xi8>
    vector.transfer_write %swapped, %m[%zero] : vector<2xi8>, memref<1xi8>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %made = transform.structured.hoist_redundant_vector_transfers %found : (!op) -> !op
    transform.yield
  }
}
