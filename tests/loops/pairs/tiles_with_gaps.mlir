func.func @source(%A: tensor<64xi32>, %x: i32) -> i32 {
  %r = affine.for %t = 0 to 8 iter_args(%s = %x) -> i32 {
    %u = affine.for %i = 0 to 3 iter_args(%h = %s) -> i32 {
      %at = affine.apply affine_map<(t, i) -> (t * 3 + i)>(%t, %i)
      %a = tensor.extract %A[%at] : tensor<64xi32>
      %p = arith.muli %h, %x : i32
      %v = arith.xori %p, %a : i32
      affine.yield %v : i32
    }
    affine.yield %u : i32
  }
  return %r : i32
}

// wrong
func.func @skips_every_fourth(%A: tensor<64xi32>, %x: i32) -> i32 {
  %r = affine.for %t = 0 to 8 iter_args(%s = %x) -> i32 {
    %u = affine.for %i = 0 to 3 iter_args(%h = %s) -> i32 {
      %at = affine.apply affine_map<(t, i) -> (t * 4 + i)>(%t, %i)
      %a = tensor.extract %A[%at] : tensor<64xi32>
      %p = arith.muli %h, %x : i32
      %v = arith.xori %p, %a : i32
      affine.yield %v : i32
    }
    affine.yield %u : i32
  }
  return %r : i32
}
