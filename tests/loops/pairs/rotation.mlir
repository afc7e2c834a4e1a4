func.func @source(%x: i16) -> (i16) {
  %c0_i16 = arith.constant 0 : i16
  %c1_i16 = arith.constant 1 : i16
  %0, %1 = scf.while (%2 = %c0_i16, %3 = %x) : (i16, i16) -> (i16, i16) {
    %4 = arith.cmpi ne, %3, %c0_i16 : i16
    scf.condition(%4) %2, %3 : i16, i16
  } do {
  ^bb0(%5: i16, %6: i16):
    %7 = arith.addi %5, %c1_i16 : i16
    %8 = arith.shrui %6, %c1_i16 : i16
    scf.yield %7, %8 : i16, i16
  }
  return %0 : i16
}

// proved by alignment
func.func @test_at_the_end(%x: i16) -> (i16) {
  %c0_i16 = arith.constant 0 : i16
  %c1_i16 = arith.constant 1 : i16
  %2 = arith.cmpi ne, %x, %c0_i16 : i16
  %0, %1 = scf.if %2 -> (i16, i16) {
    %3, %4 = scf.while (%5 = %c0_i16, %6 = %x) : (i16, i16) -> (i16, i16) {
      %7 = arith.addi %5, %c1_i16 : i16
      %8 = arith.shrui %6, %c1_i16 : i16
      %9 = arith.cmpi ne, %8, %c0_i16 : i16
      scf.condition(%9) %7, %8 : i16, i16
    } do {
    ^bb0(%10: i16, %11: i16):
      scf.yield %10, %11 : i16, i16
    }
    scf.yield %3, %4 : i16, i16
  } else {
    scf.yield %c0_i16, %x : i16, i16
  }
  return %0 : i16
}

// wrong
func.func @stops_early(%x: i16) -> (i16) {
  %c0_i16 = arith.constant 0 : i16
  %c1_i16 = arith.constant 1 : i16
  %2 = arith.cmpi ne, %x, %c0_i16 : i16
  %0, %1 = scf.if %2 -> (i16, i16) {
    %3, %4 = scf.while (%5 = %c0_i16, %6 = %x) : (i16, i16) -> (i16, i16) {
      %7 = arith.addi %5, %c1_i16 : i16
      %8 = arith.shrui %6, %c1_i16 : i16
      %9 = arith.cmpi sgt, %8, %c1_i16 : i16
      scf.condition(%9) %7, %8 : i16, i16
    } do {
    ^bb0(%10: i16, %11: i16):
      scf.yield %10, %11 : i16, i16
    }
    scf.yield %3, %4 : i16, i16
  } else {
    scf.yield %c0_i16, %x : i16, i16
  }
  return %0 : i16
}
