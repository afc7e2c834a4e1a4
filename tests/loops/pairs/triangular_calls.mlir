func.func private @step(index) -> i32

func.func @source(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %0 = func.call @step(%j) : (index) -> i32
    }
  }
  return
}

// proved by lockstep
func.func @dead_counter(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d_0 = scf.for %i = %c0 to %n step %c1 iter_args(%d_1 = %c0) -> (index) {
    scf.for %j = %c0 to %i step %c1 {
      %2 = func.call @step(%j) : (index) -> i32
    }
    %3 = arith.addi %d_1, %c1 : index
    scf.yield %3 : index
  }
  return
}

// proved by alignment
func.func @shifted_rows(%n: index) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  scf.for %i = %c1 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %0 = func.call @step(%j) : (index) -> i32
    }
  }
  return
}

// wrong
func.func @with_diagonal(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.addi %i, %c1 : index
    scf.for %j = %c0 to %0 step %c1 {
      %1 = func.call @step(%j) : (index) -> i32
    }
  }
  return
}
