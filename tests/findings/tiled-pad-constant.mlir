// RUN: mlir-opt %s --transform-interpreter

func.func @grow(%t: tensor<3xi8>) -> tensor<4xi8> {
  %r = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    %zero = arith.constant 0 : i8
    tensor.yield %zero : i8
  } : tensor<3xi8> to tensor<4xi8>
  return %r : tensor<4xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_for %found tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}
