func.func @source(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s_0 = scf.for %i = %c0 to %n step %c1 iter_args(%s_1 = %x) -> (i32) {
    %2 = arith.addi %s_1, %y : i32
    scf.yield %2 : i32
  }
  return %s_0 : i32
}

// proved by affine induction
func.func @product(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %0 = arith.maxsi %n, %c0 : index
  %1 = arith.index_cast %0 : index to i32
  %2 = arith.muli %1, %y : i32
  %3 = arith.addi %x, %2 : i32
  return %3 : i32
}

// wrong
func.func @negative_count(%n: index, %x: i32, %y: i32) -> i32 {
  %0 = arith.index_cast %n : index to i32
  %1 = arith.muli %0, %y : i32
  %2 = arith.addi %x, %1 : i32
  return %2 : i32
}
