func.func @halve(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %half = arith.shrsi %x, %one : i32
  return %half : i32
}

func.func @double(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %twice = arith.shli %x, %one : i32
  return %twice : i32
}
