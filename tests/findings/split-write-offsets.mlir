// RUN: mlir-opt %s --transform-interpreter

func.func @write_last(%m: memref<2xi8>, %v: vector<2xi8>, %at: index) {
  vector.transfer_write %v, %m[%at] : vector<2xi8>, memref<2xi8>
  return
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
