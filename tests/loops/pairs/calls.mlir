func.func private @first(index) -> i32

func.func private @second(index) -> i32

func.func @source(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = func.call @first(%j) : (index) -> i32
    }
    %1 = func.call @second(%i) : (index) -> i32
  }
  return
}

// proved by affine induction
func.func @shifted(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = arith.addi %j, %i : index
      %1 = arith.subi %0, %i : index
      %2 = func.call @first(%1) : (index) -> i32
    }
    %3 = func.call @second(%i) : (index) -> i32
  }
  return
}

// proved by counted loop
func.func @as_while(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i_0 = scf.while (%i_1 = %c0) : (index) -> (index) {
    %2 = arith.cmpi slt, %i_1, %n : index
    scf.condition(%2) %i_1 : index
  } do {
  ^bb0(%i_3: index):
    %j_4 = scf.while (%j_5 = %c0) : (index) -> (index) {
      %6 = arith.cmpi slt, %j_5, %m : index
      scf.condition(%6) %j_5 : index
    } do {
    ^bb0(%j_7: index):
      %8 = func.call @first(%j_7) : (index) -> i32
      %9 = arith.addi %j_7, %c1 : index
      scf.yield %9 : index
    }
    %10 = func.call @second(%i_3) : (index) -> i32
    %11 = arith.addi %i_3, %c1 : index
    scf.yield %11 : index
  }
  return
}

// wrong
func.func @other_order(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = func.call @second(%i) : (index) -> i32
    scf.for %j = %c0 to %m step %c1 {
      %1 = func.call @first(%j) : (index) -> i32
    }
  }
  return
}

// wrong
func.func @other_operand(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %0 = func.call @first(%i) : (index) -> i32
    }
    %1 = func.call @second(%i) : (index) -> i32
  }
  return
}

// wrong, but only in an order that no replay takes
func.func @parallel(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.parallel (%j) = (%c0) to (%m) step (%c1) {
      %0 = func.call @first(%j) : (index) -> i32
    }
    %1 = func.call @second(%i) : (index) -> i32
  }
  return
}
