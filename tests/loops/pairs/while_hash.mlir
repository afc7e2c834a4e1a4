func.func @source(%x: i32, %y: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %r = scf.while (%s = %x) : (i32) -> i32 {
    %go = arith.cmpi slt, %s, %y : i32
    scf.condition(%go) %s : i32
  } do {
  ^bb0(%s: i32):
    %p = arith.muli %s, %c3 : i32
    %v = arith.xori %p, %x : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong
func.func @other_start(%x: i32, %y: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %r = scf.while (%s = %c3) : (i32) -> i32 {
    %go = arith.cmpi slt, %s, %y : i32
    scf.condition(%go) %s : i32
  } do {
  ^bb0(%s: i32):
    %p = arith.muli %s, %c3 : i32
    %v = arith.xori %p, %x : i32
    scf.yield %v : i32
  }
  return %r : i32
}

// wrong, as it stops sooner
func.func @stricter_test(%x: i32, %y: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %r = scf.while (%s = %x) : (i32) -> i32 {
    %below = arith.cmpi slt, %s, %y : i32
    %other = arith.cmpi ne, %s, %c3 : i32
    %go = arith.andi %below, %other : i1
    scf.condition(%go) %s : i32
  } do {
  ^bb0(%s: i32):
    %p = arith.muli %s, %c3 : i32
    %v = arith.xori %p, %x : i32
    scf.yield %v : i32
  }
  return %r : i32
}
