// RUN: iree-opt %s --pass-pipeline="builtin.module(util.func(%{passes}))" | FileCheck %s

// CHECK-LABEL: @shifted_square
// CHECK: flow.dispatch.region
util.func public @shifted_square(%x: tensor<?xi32>, %shift: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<?xi32>) outs(%empty : tensor<?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %square = arith.muli %in, %in : i32
    %sum = arith.addi %square, %shift : i32
    linalg.yield %sum : i32
  } -> tensor<?xi32>
  util.return %r : tensor<?xi32>
}
