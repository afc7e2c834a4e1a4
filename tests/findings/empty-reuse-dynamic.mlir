// RUN: mlir-opt %s --transform-interpreter

#id = affine_map<(i, j) -> (i, j)>
func.func @f(%data: tensor<?x?xi32>, %m: index, %n: index) -> tensor<?x?xi32> {
  %init = tensor.empty(%n, %m) : tensor<?x?xi32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xi32>
  %made = linalg.copy ins(%data : tensor<?x?xi32>) outs(%empty : tensor<?x?xi32>) -> tensor<?x?xi32>
  %shape = tensor.from_elements %n, %m : tensor<2xindex>
  %in = tensor.reshape %made(%shape) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<?x?xi32>) outs(%init : tensor<?x?xi32>) {
  ^b(%x: i32, %u: i32):
    %y = arith.addi %x, %x : i32
    linalg.yield %y : i32
  } -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.eliminate_empty_tensors %f : !transform.any_op
    transform.yield
  }
}
