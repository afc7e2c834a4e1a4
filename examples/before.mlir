func.func @halve(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %half = arith.divsi %x, %two : i32
  return %half : i32
}

func.func @double(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %twice = arith.muli %x, %two : i32
  return %twice : i32
}
