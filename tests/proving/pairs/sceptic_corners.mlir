// an outer bound that the target makes up excuses nothing
// expect: wrong-value
func.func @src(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  %y = arith.maxsi %x, %c0 : index
  %q = arith.divui %y, %c8 : index
  %r = arith.remui %q, %c4 : index
  return %r : index
}
func.func @tgt(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %y = arith.maxsi %x, %c0 : index
  %r, %s = affine.delinearize_index %y into (4, 8) : index, index
  return %r : index
}
// -----
// nor does that of a linearization
// expect: wrong-value
func.func @src(%x: index, %y: index) -> index {
  %c3 = arith.constant 3 : index
  %m = arith.minsi %x, %c3 : index
  %r = affine.linearize_index [%m, %y] by (4, 8) : index
  return %r : index
}
func.func @tgt(%x: index, %y: index) -> index {
  %r = affine.linearize_index [%x, %y] by (4, 8) : index
  return %r : index
}
// -----
// freeing part of an argument
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%m: memref<4xi32>) {
  memref.dealloc %m : memref<4xi32>
  return
}
func.func @tgt(%m: memref<4xi32>) {
  %s = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  memref.dealloc %s : memref<2xi32, strided<[1], offset: 2>>
  return
}
// -----
// freeing a reinterpreted part
// expect: introduces-ub
// needs: undocumented-ub
func.func @src() {
  %m = memref.alloc() : memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return
}
func.func @tgt() {
  %m = memref.alloc() : memref<4xi32>
  %s = memref.reinterpret_cast %m to offset: [2], sizes: [2], strides: [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  memref.dealloc %s : memref<2xi32, strided<[1], offset: 2>>
  return
}
// -----
// a buffer with gaps can be freed where arguments overlap
// expect: wrong-value
// needs: aliasing
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  %m = memref.alloc() : memref<4xi32, strided<[2]>>
  memref.dealloc %m : memref<4xi32, strided<[2]>>
  memref.store %k1, %a[%c0] : memref<4xi32>
  memref.store %k2, %b[%c0] : memref<4xi32>
  %r = memref.load %a[%c0] : memref<4xi32>
  return %r : i32
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  memref.store %k1, %a[%c0] : memref<4xi32>
  memref.store %k2, %b[%c0] : memref<4xi32>
  return %k1 : i32
}
// -----
// a free races with other iterations
// expect: introduces-ub
func.func @src() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %m = memref.alloc() : memref<4xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    memref.store %k0, %m[%i] : memref<4xi32>
    %b = arith.cmpi eq, %i, %c1 : index
    scf.if %b {
      memref.dealloc %m : memref<4xi32>
    }
  }
  return
}
func.func @tgt() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %m = memref.alloc() : memref<4xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %k0, %m[%i] : memref<4xi32>
    %b = arith.cmpi eq, %i, %c1 : index
    scf.if %b {
      memref.dealloc %m : memref<4xi32>
    }
  }
  return
}
// -----
// the base buffer stands for the whole
// expect: proved
func.func @src(%a: memref<4xi32>) {
  memref.dealloc %a : memref<4xi32>
  return
}
func.func @tgt(%a: memref<4xi32>) {
  %b, %o, %s, %t = memref.extract_strided_metadata %a : memref<4xi32> -> memref<i32>, index, index, index
  memref.dealloc %b : memref<i32>
  return
}
// -----
// arcp permits the reciprocal
// expect: proved
func.func @src(%x: f32, %y: f32) -> f32 {
  %r = arith.divf %x, %y fastmath<arcp> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %f1 = arith.constant 1.0 : f32
  %t = arith.divf %f1, %y fastmath<arcp> : f32
  %r = arith.mulf %x, %t fastmath<arcp> : f32
  return %r : f32
}
// -----
// a flag may be dropped before a branch
// expect: proved
func.func private @ext()
func.func @src(%x: f32, %y: f32) {
  %t = arith.addf %x, %y fastmath<reassoc> : f32
  %r = arith.cmpf olt, %t, %x : f32
  scf.if %r {
    func.call @ext() : () -> ()
  }
  return
}
func.func @tgt(%x: f32, %y: f32) {
  %t = arith.addf %x, %y : f32
  %r = arith.cmpf olt, %t, %x : f32
  scf.if %r {
    func.call @ext() : () -> ()
  }
  return
}
// -----
// a source that always races
// expect: vacuous
func.func @src(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %m[%c0] : memref<4xi32>
  }
  return
}
func.func @tgt(%m: memref<4xi32>) {
  return
}
// -----
// and a target that races too
// expect: vacuous
func.func @src(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %m[%c0] : memref<4xi32>
  }
  return
}
func.func @tgt(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %m[%c0] : memref<4xi32>
  }
  memref.store %k1, %m[%c1] : memref<4xi32>
  return
}
// -----
// a select on poison may become either tensor
// expect: proved
func.func @src(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %c = ub.poison : i1
  %r = arith.select %c, %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @tgt(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  return %a : tensor<?xi32>
}
// -----
// a select on poison has no shape to read
// expect: not proved
func.func @src(%a: tensor<?xi32>, %b: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %r = tensor.dim %b, %c0 : tensor<?xi32>
  return %r : index
}
func.func @tgt(%a: tensor<?xi32>, %b: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c = ub.poison : i1
  %s = arith.select %c, %a, %b : tensor<?xi32>
  %r = tensor.dim %s, %c0 : tensor<?xi32>
  return %r : index
}
// -----
// cases have the width of index
// expect: proved
// options: {"index_width": 32}
func.func @src(%x: index) -> i32 {
  %k1 = arith.constant 1 : i32
  %k0 = arith.constant 0 : i32
  %r = scf.index_switch %x -> i32
  case 4294967295 {
    scf.yield %k1 : i32
  }
  default {
    scf.yield %k0 : i32
  }
  return %r : i32
}
func.func @tgt(%x: index) -> i32 {
  %c4294967295 = arith.constant 4294967295 : index
  %b = arith.cmpi eq, %x, %c4294967295 : index
  %r = arith.extui %b : i1 to i32
  return %r : i32
}
// -----
// one memory space, spelt in two ways
// expect: wrong-memory
// needs: aliasing
func.func @src(%a: memref<4xi32, 1>, %b: memref<4xi32, 1 : i32>) {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  %c1 = arith.constant 1 : index
  memref.store %k1, %a[%c0] : memref<4xi32, 1>
  memref.store %k2, %b[%c1] : memref<4xi32, 1 : i32>
  return
}
func.func @tgt(%a: memref<4xi32, 1>, %b: memref<4xi32, 1 : i32>) {
  %k2 = arith.constant 2 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  memref.store %k2, %b[%c1] : memref<4xi32, 1 : i32>
  memref.store %k1, %a[%c0] : memref<4xi32, 1>
  return
}
// -----
// an outer index counts although no lane is on
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%m: memref<?x?xi32>, %i: index) -> vector<4xi32> {
  %r = arith.constant dense<0> : vector<4xi32>
  return %r : vector<4xi32>
}
func.func @tgt(%m: memref<?x?xi32>, %i: index) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %n = memref.dim %m, %c1 : memref<?x?xi32>
  %r = vector.transfer_read %m[%i, %n], %k0 : memref<?x?xi32>, vector<4xi32>
  return %r : vector<4xi32>
}
// -----
// nsz permits no other rounding
// expect: wrong-value
func.func @src() -> f32 {
  %a = arith.constant 0.1 : f32
  %r = arith.mulf %a, %a fastmath<nsz> : f32
  return %r : f32
}
func.func @tgt() -> f32 {
  %r = arith.constant 0.01 : f32
  return %r : f32
}
// -----
// rounding after a contraction is not free
// expect: wrong-value
func.func @src(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %t = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  %k = arith.constant dense<0.1> : tensor<2x2xf32>
  %r = arith.mulf %t, %k : tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
func.func @tgt(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %t = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  %k = arith.constant dense<0.3> : tensor<2x2xf32>
  %r = arith.mulf %t, %k : tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// -----
// a print sees the memory that has escaped
// expect: not proved
func.func @src(%x: i32, %m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<4xi32>
  vector.print %x : i32
  return
}
func.func @tgt(%x: i32, %m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  vector.print %x : i32
  memref.store %x, %m[%c0] : memref<4xi32>
  return
}
// -----
// a restrict that the target makes up is a promise that it may break
// expect: introduces-ub
// needs: aliasing, undocumented-ub
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %a  : memref<4xi32> to tensor<4xi32>
  memref.store %k1, %b[%c0] : memref<4xi32>
  %r = memref.load %a[%c0] : memref<4xi32>
  return %r : i32
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %a restrict : memref<4xi32> to tensor<4xi32>
  memref.store %k1, %b[%c0] : memref<4xi32>
  %r = tensor.extract %t[%c0] : tensor<4xi32>
  return %r : i32
}
