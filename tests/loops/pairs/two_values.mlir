func.func @source(%n: index, %x: i32, %y: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a_0, %b_1 = scf.for %i = %c0 to %n step %c1 iter_args(%a_2 = %x, %b_3 = %y) -> (i32, i32) {
    %4 = arith.muli %a_2, %b_3 : i32
    %5 = memref.load %A[%i] : memref<?xi32>
    %6 = arith.addi %4, %5 : i32
    scf.yield %b_3, %6 : i32, i32
  }
  return %a_0 : i32
}

// proved by cell by cell
func.func @permuted(%n: index, %x: i32, %y: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %b_0, %a_1 = scf.for %i = %c0 to %n step %c1 iter_args(%b_2 = %y, %a_3 = %x) -> (i32, i32) {
    %4 = arith.muli %a_3, %b_2 : i32
    %5 = memref.load %A[%i] : memref<?xi32>
    %6 = arith.addi %4, %5 : i32
    scf.yield %6, %b_2 : i32, i32
  }
  return %a_1 : i32
}

// proved by alignment
func.func @pipelined(%n: index, %x: i32, %y: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %2 = arith.cmpi sgt, %n, %c0 : index
  %a_0, %b_1 = scf.if %2 -> (i32, i32) {
    %3 = memref.load %A[%c0] : memref<?xi32>
    %a_4, %b_5, %v_6 = scf.for %i = %c1 to %n step %c1 iter_args(%a_7 = %x, %b_8 = %y, %v_9 = %3) -> (i32, i32, i32) {
      %10 = arith.muli %a_7, %b_8 : i32
      %11 = arith.addi %10, %v_9 : i32
      %12 = memref.load %A[%i] : memref<?xi32>
      scf.yield %b_8, %11, %12 : i32, i32, i32
    }
    scf.yield %b_5, %b_5 : i32, i32
  } else {
    scf.yield %x, %y : i32, i32
  }
  return %a_0 : i32
}

// wrong
func.func @other_result(%n: index, %x: i32, %y: i32, %A: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a_0, %b_1 = scf.for %i = %c0 to %n step %c1 iter_args(%a_2 = %x, %b_3 = %y) -> (i32, i32) {
    %4 = arith.muli %a_2, %b_3 : i32
    %5 = memref.load %A[%i] : memref<?xi32>
    %6 = arith.addi %4, %5 : i32
    scf.yield %b_3, %6 : i32, i32
  }
  return %b_1 : i32
}
