func.func @refuted(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = arith.shrsi %x, %one : i8
  return %r : i8
}

func.func @proved(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = arith.shli %x, %one : i8
  return %r : i8
}
