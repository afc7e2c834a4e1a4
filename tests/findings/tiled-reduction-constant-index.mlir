// RUN: mlir-opt %s --transform-interpreter

func.func @sum_into_first(%a: tensor<4xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>], iterator_types = ["reduction"]}
      ins(%a : tensor<4xi32>) outs(%out : tensor<2xi32>) {
  ^body(%x: i32, %sum: i32):
    %more = arith.addi %sum, %x : i32
    linalg.yield %more : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %made:4 = transform.structured.tile_reduction_using_for %found by tile_sizes = [2] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
