// RUN: mlir-opt %s --transform-interpreter

func.func @read(%m: memref<?xi8>, %at: index, %pad: i8) -> vector<2xi8> {
  %v = vector.transfer_read %m[%at], %pad : memref<?xi8>, vector<2xi8>
  return %v : vector<2xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %found {
      transform.apply_patterns.memref.extract_address_computations
    } : !op
    transform.yield
  }
}
