func.func @source(%n: index, %B: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %B_0 = scf.for %i = %c0 to %n step %c1 iter_args(%B_1 = %B) -> (tensor<?xi32>) {
    %2 = tensor.extract %B_1[%i] : tensor<?xi32>
    %3 = arith.addi %i, %c1 : index
    %4 = tensor.insert %2 into %B_1[%3] : tensor<?xi32>
    scf.yield %4 : tensor<?xi32>
  }
  return %B_0 : tensor<?xi32>
}

// wrong
func.func @reversed(%n: index, %B: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %B_0 = scf.for %i = %c0 to %n step %c1 iter_args(%B_1 = %B) -> (tensor<?xi32>) {
    %2 = arith.subi %n, %c1 : index
    %3 = arith.subi %2, %i : index
    %4 = tensor.extract %B_1[%3] : tensor<?xi32>
    %5 = arith.subi %n, %i : index
    %6 = tensor.insert %4 into %B_1[%5] : tensor<?xi32>
    scf.yield %6 : tensor<?xi32>
  }
  return %B_0 : tensor<?xi32>
}
