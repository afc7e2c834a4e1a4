func.func @source(%a: memref<2xi32>, %b: memref<4xi64>, %n: index, %x: i64) {
  affine.for %i = 0 to %n {
    %p = affine.load %a[0] : memref<2xi32>
    %q = affine.load %b[0] : memref<4xi64>
    %p64 = arith.extsi %p : i32 to i64
    %q32 = arith.trunci %q : i64 to i32
    %s = arith.addi %p64, %q : i64
    affine.store %q32, %a[0] : memref<2xi32>
    affine.store %s, %b[0] : memref<4xi64>
  }
  return
}

// wrong, on one input
func.func @stores_beyond_the_smaller(%a: memref<2xi32>, %b: memref<4xi64>, %n: index, %x: i64) {
  %magic = arith.constant 7391 : i64
  %hit = arith.cmpi eq, %x, %magic : i64
  affine.for %i = 0 to %n {
    %p = affine.load %a[0] : memref<2xi32>
    %q = affine.load %b[0] : memref<4xi64>
    %p64 = arith.extsi %p : i32 to i64
    %q32 = arith.trunci %q : i64 to i32
    %s = arith.addi %p64, %q : i64
    affine.store %q32, %a[0] : memref<2xi32>
    affine.store %s, %b[0] : memref<4xi64>
    scf.if %hit {
      affine.store %x, %b[3] : memref<4xi64>
    }
  }
  return
}
