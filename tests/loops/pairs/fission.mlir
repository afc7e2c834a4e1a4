func.func @source(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %A[%i] : memref<?xf32>
    %3 = memref.load %A[%i] : memref<?xf32>
    %4 = arith.addi %i, %c1 : index
    %5 = memref.load %A[%4] : memref<?xf32>
    %6 = arith.mulf %3, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// wrong
func.func @split(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    %1 = memref.load %A[%i] : memref<?xf32>
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %A[%i] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %3 = memref.load %A[%i] : memref<?xf32>
    %4 = arith.addi %i, %c1 : index
    %5 = memref.load %A[%4] : memref<?xf32>
    %6 = arith.mulf %3, %5 : f32
    memref.store %6, %B[%i] : memref<?xf32>
  }
  return
}

// proved by reordering
func.func @pipelined(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi sgt, %n, %c0 : index
  scf.if %0 {
    %1 = memref.load %A[%c0] : memref<?xf32>
    %2 = memref.load %A[%c0] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    memref.store %3, %A[%c0] : memref<?xf32>
    %4 = arith.subi %n, %c1 : index
    scf.for %i = %c0 to %4 step %c1 {
      %5 = memref.load %A[%i] : memref<?xf32>
      %6 = arith.addi %i, %c1 : index
      %7 = memref.load %A[%6] : memref<?xf32>
      %8 = arith.mulf %5, %7 : f32
      memref.store %8, %B[%i] : memref<?xf32>
      %9 = arith.addi %i, %c1 : index
      %10 = memref.load %A[%9] : memref<?xf32>
      %11 = arith.addi %i, %c1 : index
      %12 = memref.load %A[%11] : memref<?xf32>
      %13 = arith.addf %10, %12 : f32
      %14 = arith.addi %i, %c1 : index
      memref.store %13, %A[%14] : memref<?xf32>
    }
    %15 = arith.subi %n, %c1 : index
    %16 = memref.load %A[%15] : memref<?xf32>
    %17 = memref.load %A[%n] : memref<?xf32>
    %18 = arith.mulf %16, %17 : f32
    %19 = arith.subi %n, %c1 : index
    memref.store %18, %B[%19] : memref<?xf32>
  }
  return
}

// wrong
func.func @pipelined_without_guard(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = memref.load %A[%c0] : memref<?xf32>
  %1 = memref.load %A[%c0] : memref<?xf32>
  %2 = arith.addf %0, %1 : f32
  memref.store %2, %A[%c0] : memref<?xf32>
  %3 = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %3 step %c1 {
    %4 = memref.load %A[%i] : memref<?xf32>
    %5 = arith.addi %i, %c1 : index
    %6 = memref.load %A[%5] : memref<?xf32>
    %7 = arith.mulf %4, %6 : f32
    memref.store %7, %B[%i] : memref<?xf32>
    %8 = arith.addi %i, %c1 : index
    %9 = memref.load %A[%8] : memref<?xf32>
    %10 = arith.addi %i, %c1 : index
    %11 = memref.load %A[%10] : memref<?xf32>
    %12 = arith.addf %9, %11 : f32
    %13 = arith.addi %i, %c1 : index
    memref.store %12, %A[%13] : memref<?xf32>
  }
  %14 = arith.subi %n, %c1 : index
  %15 = memref.load %A[%14] : memref<?xf32>
  %16 = memref.load %A[%n] : memref<?xf32>
  %17 = arith.mulf %15, %16 : f32
  %18 = arith.subi %n, %c1 : index
  memref.store %17, %B[%18] : memref<?xf32>
  return
}
