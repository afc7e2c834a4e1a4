func.func @source(%n: index, %A: tensor<?xi32>, %B: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %B_0 = scf.for %i = %c0 to %n step %c1 iter_args(%B_1 = %B) -> (tensor<?xi32>) {
    %2 = tensor.extract %A[%i] : tensor<?xi32>
    %3 = tensor.extract %B_1[%i] : tensor<?xi32>
    %4 = arith.addi %2, %3 : i32
    %5 = tensor.insert %4 into %B_1[%i] : tensor<?xi32>
    scf.yield %5 : tensor<?xi32>
  }
  return %B_0 : tensor<?xi32>
}

// proved by disjoint writes
func.func @reversed(%n: index, %A: tensor<?xi32>, %B: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %B_0 = scf.for %i = %c0 to %n step %c1 iter_args(%B_1 = %B) -> (tensor<?xi32>) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = tensor.extract %A[%3] : tensor<?xi32>
    %5 = arith.subi %n, %c1 : index
    %6 = arith.subi %5, %i : index
    %7 = tensor.extract %B_1[%6] : tensor<?xi32>
    %8 = arith.addi %4, %7 : i32
    %9 = arith.subi %n, %c1 : index
    %10 = arith.subi %9, %i : index
    %11 = tensor.insert %8 into %B_1[%10] : tensor<?xi32>
    scf.yield %11 : tensor<?xi32>
  }
  return %B_0 : tensor<?xi32>
}

// wrong
func.func @reversed_short(%n: index, %A: tensor<?xi32>, %B: tensor<?xi32>) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %B_0 = scf.for %i = %c1 to %n step %c1 iter_args(%B_1 = %B) -> (tensor<?xi32>) {
    %2 = arith.subi %n, %i : index
    %3 = tensor.extract %A[%2] : tensor<?xi32>
    %4 = arith.subi %n, %i : index
    %5 = tensor.extract %B_1[%4] : tensor<?xi32>
    %6 = arith.addi %3, %5 : i32
    %7 = arith.subi %n, %i : index
    %8 = tensor.insert %6 into %B_1[%7] : tensor<?xi32>
    scf.yield %8 : tensor<?xi32>
  }
  return %B_0 : tensor<?xi32>
}
