func.func private @step(i32) -> i32

func.func @source(%n: index, %x: i32) -> i32 {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi slt, %n, %c1000000 : index
  %s_0 = scf.if %1 -> (i32) {
    %s_2 = scf.for %i = %c0 to %n step %c1 iter_args(%s_3 = %x) -> (i32) {
      %4 = func.call @step(%s_3) : (i32) -> i32
      %5 = arith.index_cast %i : index to i32
      %6 = arith.addi %4, %5 : i32
      scf.yield %6 : i32
    }
    scf.yield %s_2 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// proved by last iteration
func.func @peeled(%n: index, %x: i32) -> i32 {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi slt, %n, %c1000000 : index
  %s_0 = scf.if %1 -> (i32) {
    %3 = arith.cmpi sgt, %n, %c0 : index
    %s_2 = scf.if %3 -> (i32) {
      %4 = func.call @step(%x) : (i32) -> i32
      scf.yield %4 : i32
    } else {
      scf.yield %x : i32
    }
    %s_5 = scf.for %i = %c1 to %n step %c1 iter_args(%s_6 = %s_2) -> (i32) {
      %7 = func.call @step(%s_6) : (i32) -> i32
      %8 = arith.index_cast %i : index to i32
      %9 = arith.addi %7, %8 : i32
      scf.yield %9 : i32
    }
    scf.yield %s_5 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// proved by alignment
func.func @strip_mined(%n: index, %x: i32) -> i32 {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi slt, %n, %c1000000 : index
  %s_0 = scf.if %1 -> (i32) {
    %s_2 = scf.for %t = %c0 to %n step %c4 iter_args(%s_3 = %x) -> (i32) {
      %5 = arith.addi %t, %c4 : index
      %6 = arith.minsi %5, %n : index
      %s_4 = scf.for %i = %t to %6 step %c1 iter_args(%s_7 = %s_3) -> (i32) {
        %8 = func.call @step(%s_7) : (i32) -> i32
        %9 = arith.index_cast %i : index to i32
        %10 = arith.addi %8, %9 : i32
        scf.yield %10 : i32
      }
      scf.yield %s_4 : i32
    }
    scf.yield %s_2 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}

// wrong
func.func @last_lost(%n: index, %x: i32) -> i32 {
  %c1000000 = arith.constant 1000000 : index
  %c1 = arith.constant 1 : index
  %1 = arith.cmpi slt, %n, %c1000000 : index
  %s_0 = scf.if %1 -> (i32) {
    %s_2 = scf.for %i = %c1 to %n step %c1 iter_args(%s_3 = %x) -> (i32) {
      %4 = func.call @step(%s_3) : (i32) -> i32
      %5 = arith.subi %i, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      %7 = arith.addi %4, %6 : i32
      scf.yield %7 : i32
    }
    scf.yield %s_2 : i32
  } else {
    scf.yield %x : i32
  }
  return %s_0 : i32
}
