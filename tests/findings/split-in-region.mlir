// RUN: mlir-opt %s --transform-interpreter

func.func @pair(%m: memref<?xi8>, %i: index, %pad: i8) -> vector<2xi8> {
  %r = scf.execute_region -> vector<2xi8> {
    %v = vector.transfer_read %m[%i], %pad : memref<?xi8>, vector<2xi8>
    scf.yield %v : vector<2xi8>
  }
  return %r : vector<2xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %found {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "linalg-copy"
    } : !op
    transform.yield
  }
}
