func.func @source(%out: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %out, %c0 : memref<?xi32>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> i32 {
    %start = vector.from_elements %h, %one : vector<2xi32>
    %w = scf.for %j = %c0 to %c2 step %c1 iter_args(%v = %start) -> vector<2xi32> {
      %swapped = vector.shuffle %v, %v [1, 0] : vector<2xi32>, vector<2xi32>
      scf.yield %swapped : vector<2xi32>
    }
    %e = vector.extract %w[0] : i32 from vector<2xi32>
    memref.store %e, %out[%i] : memref<?xi32>
    %next = arith.addi %h, %one : i32
    scf.yield %next : i32
  }
  return
}

// wrong, on one input
func.func @also_stores_to_the_first(%out: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %out, %c0 : memref<?xi32>
  %magic = arith.constant 7391 : i32
  %hit = arith.cmpi eq, %x, %magic : i32
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> i32 {
    %start = vector.from_elements %h, %one : vector<2xi32>
    %w = scf.for %j = %c0 to %c2 step %c1 iter_args(%v = %start) -> vector<2xi32> {
      %swapped = vector.shuffle %v, %v [1, 0] : vector<2xi32>, vector<2xi32>
      scf.yield %swapped : vector<2xi32>
    }
    %e = vector.extract %w[0] : i32 from vector<2xi32>
    memref.store %e, %out[%i] : memref<?xi32>
    scf.if %hit {
      memref.store %e, %out[%c0] : memref<?xi32>
    }
    %next = arith.addi %h, %one : i32
    scf.yield %next : i32
  }
  return
}
