func.func @source(%A: tensor<?x?xf32>, %B: tensor<?xf32>, %C: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %A, %c0 : tensor<?x?xf32>
  %m = tensor.dim %A, %c1 : tensor<?x?xf32>
  %C_0 = scf.for %i = %c0 to %n step %c1 iter_args(%C_1 = %C) -> (tensor<?xf32>) {
    %C_2 = scf.for %j = %c0 to %m step %c1 iter_args(%C_3 = %C_1) -> (tensor<?xf32>) {
      %4 = tensor.extract %C_3[%i] : tensor<?xf32>
      %5 = tensor.extract %A[%i, %j] : tensor<?x?xf32>
      %6 = tensor.extract %B[%j] : tensor<?xf32>
      %7 = arith.mulf %5, %6 : f32
      %8 = arith.addf %4, %7 : f32
      %9 = tensor.insert %8 into %C_3[%i] : tensor<?xf32>
      scf.yield %9 : tensor<?xf32>
    }
    scf.yield %C_2 : tensor<?xf32>
  }
  return %C_0 : tensor<?xf32>
}

// proved by cell by cell
func.func @swapped(%A: tensor<?x?xf32>, %B: tensor<?xf32>, %C: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %A, %c0 : tensor<?x?xf32>
  %m = tensor.dim %A, %c1 : tensor<?x?xf32>
  %C_0 = scf.for %j = %c0 to %m step %c1 iter_args(%C_1 = %C) -> (tensor<?xf32>) {
    %C_2 = scf.for %i = %c0 to %n step %c1 iter_args(%C_3 = %C_1) -> (tensor<?xf32>) {
      %4 = tensor.extract %C_3[%i] : tensor<?xf32>
      %5 = tensor.extract %A[%i, %j] : tensor<?x?xf32>
      %6 = tensor.extract %B[%j] : tensor<?xf32>
      %7 = arith.mulf %5, %6 : f32
      %8 = arith.addf %4, %7 : f32
      %9 = tensor.insert %8 into %C_3[%i] : tensor<?xf32>
      scf.yield %9 : tensor<?xf32>
    }
    scf.yield %C_2 : tensor<?xf32>
  }
  return %C_0 : tensor<?xf32>
}

// proved by reduction
func.func @tiled(%A: tensor<?x?xf32>, %B: tensor<?xf32>, %C: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %A, %c0 : tensor<?x?xf32>
  %m = tensor.dim %A, %c1 : tensor<?x?xf32>
  %C_0 = scf.for %t = %c0 to %m step %c4 iter_args(%C_1 = %C) -> (tensor<?xf32>) {
    %C_2 = scf.for %i = %c0 to %n step %c1 iter_args(%C_3 = %C_1) -> (tensor<?xf32>) {
      %5 = arith.addi %t, %c4 : index
      %6 = arith.minsi %5, %m : index
      %C_4 = scf.for %j = %t to %6 step %c1 iter_args(%C_7 = %C_3) -> (tensor<?xf32>) {
        %8 = tensor.extract %C_7[%i] : tensor<?xf32>
        %9 = tensor.extract %A[%i, %j] : tensor<?x?xf32>
        %10 = tensor.extract %B[%j] : tensor<?xf32>
        %11 = arith.mulf %9, %10 : f32
        %12 = arith.addf %8, %11 : f32
        %13 = tensor.insert %12 into %C_7[%i] : tensor<?xf32>
        scf.yield %13 : tensor<?xf32>
      }
      scf.yield %C_4 : tensor<?xf32>
    }
    scf.yield %C_2 : tensor<?xf32>
  }
  return %C_0 : tensor<?xf32>
}

// wrong
func.func @backwards(%A: tensor<?x?xf32>, %B: tensor<?xf32>, %C: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %A, %c0 : tensor<?x?xf32>
  %m = tensor.dim %A, %c1 : tensor<?x?xf32>
  %C_0 = scf.for %j = %c0 to %m step %c1 iter_args(%C_1 = %C) -> (tensor<?xf32>) {
    %C_2 = scf.for %i = %c0 to %n step %c1 iter_args(%C_3 = %C_1) -> (tensor<?xf32>) {
      %4 = tensor.extract %C_3[%i] : tensor<?xf32>
      %5 = arith.subi %m, %c1 : index
      %6 = arith.subi %5, %j : index
      %7 = tensor.extract %A[%i, %6] : tensor<?x?xf32>
      %8 = arith.subi %m, %c1 : index
      %9 = arith.subi %8, %j : index
      %10 = tensor.extract %B[%9] : tensor<?xf32>
      %11 = arith.mulf %7, %10 : f32
      %12 = arith.addf %4, %11 : f32
      %13 = tensor.insert %12 into %C_3[%i] : tensor<?xf32>
      scf.yield %13 : tensor<?xf32>
    }
    scf.yield %C_2 : tensor<?xf32>
  }
  return %C_0 : tensor<?xf32>
}
