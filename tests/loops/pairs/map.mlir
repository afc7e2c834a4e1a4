func.func @source(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %B[%i] : memref<?xf32>
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %B[%i] : memref<?xf32>
  }
  return
}

// proved by reordering, where memrefs are distinct
func.func @reversed(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.subi %n, %c1 : index
    %1 = arith.subi %0, %i : index
    %2 = memref.load %A[%1] : memref<?xf32>
    %3 = arith.subi %n, %c1 : index
    %4 = arith.subi %3, %i : index
    %5 = memref.load %B[%4] : memref<?xf32>
    %6 = arith.addf %2, %5 : f32
    %7 = arith.subi %n, %c1 : index
    %8 = arith.subi %7, %i : index
    memref.store %6, %B[%8] : memref<?xf32>
  }
  return
}

// proved by lockstep, where memrefs are distinct
func.func @parallel(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %B[%i] : memref<?xf32>
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %B[%i] : memref<?xf32>
  }
  return
}

// proved by reordering
func.func @peeled(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    %2 = memref.load %B[%c0] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    memref.store %3, %B[%c0] : memref<?xf32>
  }
  scf.for %i = %c1 to %n step %c1 {
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = memref.load %B[%i] : memref<?xf32>
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// proved by counted loop
func.func @as_while(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i_0 = scf.while (%i_1 = %c0) : (index) -> (index) {
    %2 = arith.cmpi slt, %i_1, %n : index
    scf.condition(%2) %i_1 : index
  } do {
  ^bb0(%i_3: index):
    %4 = memref.load %A[%i_3] : memref<?xf32>
    %5 = memref.load %B[%i_3] : memref<?xf32>
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %B[%i_3] : memref<?xf32>
    %7 = arith.addi %i_3, %c1 : index
    scf.yield %7 : index
  }
  return
}

// proved by reordering, where memrefs are distinct
func.func @load_ahead(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    %3 = arith.subi %n, %c1 : index
    %a_2 = scf.for %i = %c0 to %3 step %c1 iter_args(%a_4 = %1) -> (f32) {
      %5 = arith.addi %i, %c1 : index
      %6 = memref.load %A[%5] : memref<?xf32>
      %7 = memref.load %B[%i] : memref<?xf32>
      %8 = arith.addf %a_4, %7 : f32
      memref.store %8, %B[%i] : memref<?xf32>
      scf.yield %6 : f32
    }
    %9 = arith.subi %n, %c1 : index
    %10 = memref.load %B[%9] : memref<?xf32>
    %11 = arith.addf %a_2, %10 : f32
    %12 = arith.subi %n, %c1 : index
    memref.store %11, %B[%12] : memref<?xf32>
  }
  return
}

// wrong
func.func @peeled_without_guard(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = memref.load %A[%c0] : memref<?xf32>
  %1 = memref.load %B[%c0] : memref<?xf32>
  %2 = arith.addf %0, %1 : f32
  memref.store %2, %B[%c0] : memref<?xf32>
  scf.for %i = %c1 to %n step %c1 {
    %3 = memref.load %A[%i] : memref<?xf32>
    %4 = memref.load %B[%i] : memref<?xf32>
    %5 = arith.addf %3, %4 : f32
    memref.store %5, %B[%i] : memref<?xf32>
  }
  return
}

// wrong
func.func @first_done_twice(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    %2 = memref.load %B[%c0] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    memref.store %3, %B[%c0] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = memref.load %B[%i] : memref<?xf32>
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// wrong
func.func @reads_beyond(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = arith.addi %i, %c1 : index
    %1 = memref.load %A[%0] : memref<?xf32>
    %2 = memref.load %A[%i] : memref<?xf32>
    %3 = memref.load %B[%i] : memref<?xf32>
    %4 = arith.addf %2, %3 : f32
    memref.store %4, %B[%i] : memref<?xf32>
  }
  return
}

// wrong
func.func @dead_read_races(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %B[%c0] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = memref.load %B[%i] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    memref.store %3, %B[%i] : memref<?xf32>
  }
  return
}
