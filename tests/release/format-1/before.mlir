func.func @refuted(%x: i8) -> i8 {
  %two = arith.constant 2 : i8
  %r = arith.divsi %x, %two : i8
  return %r : i8
}

func.func @proved(%x: i8) -> i8 {
  %r = arith.addi %x, %x : i8
  return %r : i8
}

func.func @removed() {
  return
}

func.func private @declared()
