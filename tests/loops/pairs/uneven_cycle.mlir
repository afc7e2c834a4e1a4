func.func @source(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %seven = arith.constant 7 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %one) -> i32 {
    %d = arith.muli %x, %two : i32
    %y = arith.remui %d, %seven : i32
    scf.yield %y : i32
  }
  return %r : i32
}

// wrong
func.func @in_equal_steps(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %m = arith.maxsi %n, %c0 : index
  %k = arith.remsi %m, %c3 : index
  %s = arith.addi %k, %c1 : index
  %r = arith.index_cast %s : index to i32
  return %r : i32
}
