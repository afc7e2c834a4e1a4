// Stores to two arguments do not commute
// expect: wrong-memory
// needs: aliasing
func.func @src(%a: memref<2xi32>, %b: memref<2xi32>, %x: i32, %y: i32) {
  affine.store %x, %a[0] : memref<2xi32>
  affine.store %y, %b[1] : memref<2xi32>
  return
}
func.func @tgt(%a: memref<2xi32>, %b: memref<2xi32>, %x: i32, %y: i32) {
  affine.store %y, %b[1] : memref<2xi32>
  affine.store %x, %a[0] : memref<2xi32>
  return
}
// -----
// Unless they are distinct
// expect: proved
// options: {"distinct_memrefs": true}
// says: do not overlap
func.func @src(%a: memref<2xi32>, %b: memref<2xi32>, %x: i32, %y: i32) {
  affine.store %x, %a[0] : memref<2xi32>
  affine.store %y, %b[1] : memref<2xi32>
  return
}
func.func @tgt(%a: memref<2xi32>, %b: memref<2xi32>, %x: i32, %y: i32) {
  affine.store %y, %b[1] : memref<2xi32>
  affine.store %x, %a[0] : memref<2xi32>
  return
}
// -----
// Overlap matters without a store, to an op that forbids it
// expect: introduces-ub
// needs: aliasing, undocumented-ub
func.func @src(%a: memref<2xi32>, %b: memref<2xi32>) -> i32 {
  %r = affine.load %a[0] : memref<2xi32>
  return %r : i32
}
func.func @tgt(%a: memref<2xi32>, %b: memref<2xi32>) -> i32 {
  %c, %d = memref.distinct_objects %a, %b : memref<2xi32>, memref<2xi32>
  %r = affine.load %c[0] : memref<2xi32>
  return %r : i32
}
// -----
// An argument may be a mutable global
// expect: wrong-value
// needs: aliasing
memref.global @g : memref<1xi32>
func.func @src(%a: memref<1xi32>, %x: i32, %y: i32) -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  affine.store %x, %g[0] : memref<1xi32>
  affine.store %y, %a[0] : memref<1xi32>
  %r = affine.load %g[0] : memref<1xi32>
  return %r : i32
}
func.func @tgt(%a: memref<1xi32>, %x: i32, %y: i32) -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  affine.store %x, %g[0] : memref<1xi32>
  affine.store %y, %a[0] : memref<1xi32>
  return %x : i32
}
// -----
// A call may change a buffer that has escaped
// expect: wrong-value
func.func private @keep(memref<1xi32>)
func.func private @g()
func.func @src(%x: i32) -> i32 {
  %m = memref.alloc() : memref<1xi32>
  func.call @keep(%m) : (memref<1xi32>) -> ()
  affine.store %x, %m[0] : memref<1xi32>
  func.call @g() : () -> ()
  %r = affine.load %m[0] : memref<1xi32>
  return %r : i32
}
func.func @tgt(%x: i32) -> i32 {
  %m = memref.alloc() : memref<1xi32>
  func.call @keep(%m) : (memref<1xi32>) -> ()
  affine.store %x, %m[0] : memref<1xi32>
  func.call @g() : () -> ()
  return %x : i32
}
// -----
// But not one that has not
// expect: proved
func.func private @g()
func.func @src(%x: i32) -> i32 {
  %m = memref.alloc() : memref<1xi32>
  affine.store %x, %m[0] : memref<1xi32>
  func.call @g() : () -> ()
  %r = affine.load %m[0] : memref<1xi32>
  return %r : i32
}
func.func @tgt(%x: i32) -> i32 {
  func.call @g() : () -> ()
  return %x : i32
}
// -----
// A call sees a store that is later overwritten
// expect: wrong-effects
// needs: unpassed-memory
func.func private @g()
func.func @src(%m: memref<1xi32>, %x: i32, %y: i32) {
  affine.store %x, %m[0] : memref<1xi32>
  func.call @g() : () -> ()
  affine.store %y, %m[0] : memref<1xi32>
  return
}
func.func @tgt(%m: memref<1xi32>, %x: i32, %y: i32) {
  func.call @g() : () -> ()
  affine.store %y, %m[0] : memref<1xi32>
  return
}
// -----
// Fresh buffers have no names
// expect: proved
func.func @src() -> (memref<1xi32>, memref<1xi32>) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  return %a, %b : memref<1xi32>, memref<1xi32>
}
func.func @tgt() -> (memref<1xi32>, memref<1xi32>) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  return %b, %a : memref<1xi32>, memref<1xi32>
}
// -----
// But two are not one
// expect: wrong-value
func.func @src() -> (memref<1xi32>, memref<1xi32>) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  return %a, %b : memref<1xi32>, memref<1xi32>
}
func.func @tgt() -> (memref<1xi32>, memref<1xi32>) {
  %a = memref.alloc() : memref<1xi32>
  return %a, %a : memref<1xi32>, memref<1xi32>
}
// -----
// A returned buffer may not move to the stack
// expect: wrong-memory
func.func @src() -> memref<1xi32> {
  %a = memref.alloc() : memref<1xi32>
  return %a : memref<1xi32>
}
func.func @tgt() -> memref<1xi32> {
  %a = memref.alloca() : memref<1xi32>
  return %a : memref<1xi32>
}
// -----
// Fresh memory does not hold zeros
// expect: more-poison
// needs: uninitialised-memory
func.func @src() -> i32 {
  %zero = arith.constant 0 : i32
  return %zero : i32
}
func.func @tgt() -> i32 {
  %m = memref.alloc() : memref<1xi32>
  %r = affine.load %m[0] : memref<1xi32>
  return %r : i32
}
// -----
// A parallel loop may not race
// expect: introduces-ub
func.func @src(%m: memref<1xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[0] : memref<1xindex>
  }
  return
}
func.func @tgt(%m: memref<1xindex>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    affine.store %i, %m[0] : memref<1xindex>
  }
  return
}
// -----
// A nest that is too long to run is replayed by its closed form
// expect: wrong-memory
// options: {"distinct_memrefs": true}
func.func @src(%a: memref<200x200xi32>, %c: memref<200x200xi32>) {
  linalg.matmul ins(%a, %a : memref<200x200xi32>, memref<200x200xi32>) outs(%c : memref<200x200xi32>)
  return
}
func.func @tgt(%a: memref<200x200xi32>, %c: memref<200x200xi32>) {
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to 200 {
      affine.for %k = 0 to 199 {
        %x = affine.load %a[%i, %k] : memref<200x200xi32>
        %y = affine.load %a[%k, %j] : memref<200x200xi32>
        %z = affine.load %c[%i, %j] : memref<200x200xi32>
        %p = arith.muli %x, %y : i32
        %s = arith.addi %z, %p : i32
        affine.store %s, %c[%i, %j] : memref<200x200xi32>
      }
    }
  }
  return
}
// -----
// What a call returns may be an argument
// expect: wrong-value
// needs: aliasing
func.func private @get(memref<4xi32>) -> memref<4xi32>
func.func @src(%m: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  %o = call @get(%m) : (memref<4xi32>) -> memref<4xi32>
  memref.store %k1, %m[%c0] : memref<4xi32>
  memref.store %k2, %o[%c0] : memref<4xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}
func.func @tgt(%m: memref<4xi32>) -> i32 {
  %k1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  %o = call @get(%m) : (memref<4xi32>) -> memref<4xi32>
  memref.store %k1, %m[%c0] : memref<4xi32>
  memref.store %k2, %o[%c0] : memref<4xi32>
  return %k1 : i32
}
// -----
// a returned base buffer can be shown although the replay's memory is not flat
// expect: wrong-value
func.func @src(%n: index) -> (memref<i16>, index) {
  %a = memref.alloc(%n) : memref<?x4xi16>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %a : memref<?x4xi16> -> memref<i16>, index, index, index, index, index
  return %base, %strides#0 : memref<i16>, index
}
func.func @tgt(%n: index) -> (memref<i16>, index) {
  %a = memref.alloc(%n) : memref<?x4xi16>
  %base = memref.reinterpret_cast %a to offset: [0], sizes: [], strides: [] : memref<?x4xi16> to memref<i16>
  return %base, %n : memref<i16>, index
}
