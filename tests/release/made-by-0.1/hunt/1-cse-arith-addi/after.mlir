module {
  func.func @f(%x: i32) -> i32 {
    %c = arith.constant 1 : i32
    %sum = arith.subi %x, %c : i32
    return %sum : i32
  }
}
