func.func @source(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1000000 = arith.constant 1000000 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi slt, %n, %c1000000 : index
  %s_0 = scf.if %1 -> (index) {
    %s_2 = scf.for %i = %c0 to %n step %c1 iter_args(%s_3 = %c0) -> (index) {
      %4 = arith.addi %s_3, %i : index
      scf.yield %4 : index
    }
    scf.yield %s_2 : index
  } else {
    scf.yield %c0 : index
  }
  return %s_0 : index
}

// proved by quadratic induction
func.func @formula(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1000000 = arith.constant 1000000 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.maxsi %n, %c0 : index
  %2 = arith.cmpi slt, %n, %c1000000 : index
  %s_1 = scf.if %2 -> (index) {
    %3 = arith.subi %0, %c1 : index
    %4 = arith.muli %0, %3 : index
    %5 = arith.divsi %4, %c2 : index
    scf.yield %5 : index
  } else {
    scf.yield %c0 : index
  }
  return %s_1 : index
}

// wrong
func.func @one_too_many(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1000000 = arith.constant 1000000 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.maxsi %n, %c0 : index
  %2 = arith.cmpi slt, %n, %c1000000 : index
  %s_1 = scf.if %2 -> (index) {
    %3 = arith.addi %0, %c1 : index
    %4 = arith.muli %0, %3 : index
    %5 = arith.divsi %4, %c2 : index
    scf.yield %5 : index
  } else {
    scf.yield %c0 : index
  }
  return %s_1 : index
}
