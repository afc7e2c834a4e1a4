// RUN: mlir-opt %s --transform-interpreter

func.func @pack(%bytes: vector<4xi8>) -> vector<1xi16> {
  %nibbles = arith.trunci %bytes : vector<4xi8> to vector<4xi4>
  %r = vector.bitcast %nibbles : vector<4xi4> to vector<1xi16>
  return %r : vector<1xi16>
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
