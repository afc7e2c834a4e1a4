// RUN: mlir-opt %s --transform-interpreter

func.func @sum(%a: tensor<0xf32>, %start: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<0xf32>) outs(%start : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %made:4 = transform.structured.tile_reduction_using_for %found by tile_sizes = [2] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
