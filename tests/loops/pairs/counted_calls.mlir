func.func private @step(index) -> i32

func.func @source(%n: index) {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi slt, %n, %c1000000 : index
  scf.if %0 {
    scf.for %i = %c0 to %n step %c1 {
      %1 = func.call @step(%i) : (index) -> i32
    }
  }
  return
}

// proved by full tiles
func.func @strip_mined(%n: index) {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi slt, %n, %c1000000 : index
  scf.if %0 {
    scf.for %t = %c0 to %n step %c4 {
      %1 = arith.addi %t, %c4 : index
      %2 = arith.minsi %1, %n : index
      scf.for %i = %t to %2 step %c1 {
        %3 = func.call @step(%i) : (index) -> i32
      }
    }
  }
  return
}

// proved by affine induction
func.func @unrolled(%n: index) {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi slt, %n, %c1000000 : index
  scf.if %0 {
    %1 = arith.maxsi %n, %c0 : index
    %2 = arith.divsi %1, %c2 : index
    %3 = arith.muli %2, %c2 : index
    scf.for %i = %c0 to %3 step %c2 {
      %4 = func.call @step(%i) : (index) -> i32
      %5 = arith.addi %i, %c1 : index
      %6 = func.call @step(%5) : (index) -> i32
    }
    scf.for %i = %3 to %n step %c1 {
      %7 = func.call @step(%i) : (index) -> i32
    }
  }
  return
}

// wrong
func.func @last_tile_full(%n: index) {
  %c1000000 = arith.constant 1000000 : index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi slt, %n, %c1000000 : index
  scf.if %0 {
    scf.for %t = %c0 to %n step %c4 {
      %1 = arith.addi %t, %c4 : index
      scf.for %i = %t to %1 step %c1 {
        %2 = func.call @step(%i) : (index) -> i32
      }
    }
  }
  return
}
