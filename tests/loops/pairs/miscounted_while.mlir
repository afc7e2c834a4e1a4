func.func @source(%m: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i8 to index
  %r = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi sle, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}

// proved by counted loop
func.func @one_more(%m: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i8 to index
  %r = arith.addi %n, %c1 : index
  return %r : index
}

// wrong
func.func @the_bound(%m: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i8 to index
  return %n : index
}

// wrong
func.func @two_more(%m: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i8 to index
  %s = arith.addi %n, %c1 : index
  %r = arith.addi %s, %c1 : index
  return %r : index
}

// wrong
func.func @the_start(%m: i8) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %m : i8 to index
  return %c0 : index
}
