// RUN: mlir-opt %s --transform-interpreter

func.func @fields(%bytes: vector<3xi8>) -> vector<8xi16> {
  %fields = vector.bitcast %bytes : vector<3xi8> to vector<8xi3>
  %r = arith.extsi %fields : vector<8xi3> to vector<8xi16>
  return %r : vector<8xi16>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %found {
      transform.apply_patterns.vector.rewrite_narrow_types
    } : !op
    transform.yield
  }
}
