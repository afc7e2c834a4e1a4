// RUN: mlir-opt %s --transform-interpreter --canonicalize

func.func @product(%a: tensor<3x4xi32>, %b: tensor<4x1xi32>, %c: tensor<3x1xi32>) -> tensor<3x1xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x1xi32>) outs(%c : tensor<3x1xi32>) -> tensor<3x1xi32>
  return %r : tensor<3x1xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %rows, %terms = transform.structured.tile_using_for %found tile_sizes [2, 0, 2] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tile {
      padding_values = [0 : i32, 0 : i32, 0 : i32], padding_dimensions = [0, 1, 2], copy_back_op = "none"
    } : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[2] : (!op) -> !op
    transform.apply_licm to %terms : !op
    %hoisted = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
    transform.yield
  }
}
