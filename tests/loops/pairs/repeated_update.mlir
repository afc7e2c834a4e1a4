func.func @source(%A: memref<i32>, %x: i32) {
  affine.for %i = 0 to 20 {
    %a = affine.load %A[] : memref<i32>
    %p = arith.muli %a, %a : i32
    %v = arith.addi %p, %x : i32
    affine.store %v, %A[] : memref<i32>
  }
  return
}

// wrong
func.func @once(%A: memref<i32>, %x: i32) {
  affine.for %i = 0 to 1 {
    %a = affine.load %A[] : memref<i32>
    %p = arith.muli %a, %a : i32
    %v = arith.addi %p, %x : i32
    affine.store %v, %A[] : memref<i32>
  }
  return
}

// wrong
func.func @one_less(%A: memref<i32>, %x: i32) {
  affine.for %i = 1 to 20 {
    %a = affine.load %A[] : memref<i32>
    %p = arith.muli %a, %a : i32
    %v = arith.addi %p, %x : i32
    affine.store %v, %A[] : memref<i32>
  }
  return
}

// wrong
func.func @one_more(%A: memref<i32>, %x: i32) {
  affine.for %i = 0 to 21 {
    %a = affine.load %A[] : memref<i32>
    %p = arith.muli %a, %a : i32
    %v = arith.addi %p, %x : i32
    affine.store %v, %A[] : memref<i32>
  }
  return
}
