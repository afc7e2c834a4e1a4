func.func @source(%x: i32, %y: i32) -> i32 {
  %r = affine.for %i = 0 to 20 iter_args(%s = %x) -> i32 {
    %v = arith.muli %s, %y : i32
    affine.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @one_less(%x: i32, %y: i32) -> i32 {
  %r = affine.for %i = 0 to 19 iter_args(%s = %x) -> i32 {
    %v = arith.muli %s, %y : i32
    affine.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @one_more(%x: i32, %y: i32) -> i32 {
  %r = affine.for %i = 0 to 21 iter_args(%s = %x) -> i32 {
    %v = arith.muli %s, %y : i32
    affine.yield %v : i32
  }
  return %r : i32
}
