func.func private @step(i32) -> i32

func.func @source(%x: i32, %y: i32) -> i32 {
  %s_0 = scf.while (%s_1 = %x) : (i32) -> (i32) {
    %2 = arith.cmpi slt, %s_1, %y : i32
    scf.condition(%2) %s_1 : i32
  } do {
  ^bb0(%s_3: i32):
    %4 = func.call @step(%s_3) : (i32) -> i32
    scf.yield %4 : i32
  }
  return %s_0 : i32
}

// proved by trips
func.func @rotated(%x: i32, %y: i32) -> i32 {
  %1 = arith.cmpi slt, %x, %y : i32
  %s_0 = scf.if %1 -> (i32) {
    %s_2 = scf.while (%s_3 = %x) : (i32) -> (i32) {
      %4 = func.call @step(%s_3) : (i32) -> i32
      %5 = arith.cmpi slt, %4, %y : i32
      scf.condition(%5) %4 : i32
    } do {
    ^bb0(%s_6: i32):
      scf.yield %s_6 : i32
    }
    scf.yield %s_2 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// wrong
func.func @rotated_without_guard(%x: i32, %y: i32) -> i32 {
  %s_0 = scf.while (%s_1 = %x) : (i32) -> (i32) {
    %2 = func.call @step(%s_1) : (i32) -> i32
    %3 = arith.cmpi slt, %2, %y : i32
    scf.condition(%3) %2 : i32
  } do {
  ^bb0(%s_4: i32):
    scf.yield %s_4 : i32
  }
  return %s_0 : i32
}
