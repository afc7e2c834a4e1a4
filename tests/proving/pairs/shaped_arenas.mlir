// A temporary of dynamic size becomes a view of bytes
// expect: proved
func.func @src(%a: memref<?x2xi32>, %o: memref<?x2xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?x2xi32>
  %t = memref.alloc(%n) : memref<?x2xi32>
  memref.copy %a, %t : memref<?x2xi32> to memref<?x2xi32>
  memref.copy %t, %o : memref<?x2xi32> to memref<?x2xi32>
  return
}
func.func @tgt(%a: memref<?x2xi32>, %o: memref<?x2xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %a, %c0 : memref<?x2xi32>
  %b = arith.muli %n, %c8 : index
  %p = memref.alloc(%b) : memref<?xi8>
  %t = memref.view %p[%c0][%n] : memref<?xi8> to memref<?x2xi32>
  memref.copy %a, %t : memref<?x2xi32> to memref<?x2xi32>
  memref.copy %t, %o : memref<?x2xi32> to memref<?x2xi32>
  memref.dealloc %p : memref<?xi8>
  return
}
// -----
// With too few bytes
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%a: memref<?x2xi32>, %o: memref<?x2xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?x2xi32>
  %t = memref.alloc(%n) : memref<?x2xi32>
  memref.copy %a, %t : memref<?x2xi32> to memref<?x2xi32>
  memref.copy %t, %o : memref<?x2xi32> to memref<?x2xi32>
  return
}
func.func @tgt(%a: memref<?x2xi32>, %o: memref<?x2xi32>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %n = memref.dim %a, %c0 : memref<?x2xi32>
  %b = arith.muli %n, %c7 : index
  %p = memref.alloc(%b) : memref<?xi8>
  %t = memref.view %p[%c0][%n] : memref<?xi8> to memref<?x2xi32>
  memref.copy %a, %t : memref<?x2xi32> to memref<?x2xi32>
  memref.copy %t, %o : memref<?x2xi32> to memref<?x2xi32>
  memref.dealloc %p : memref<?xi8>
  return
}
// -----
// Two temporaries share one allocation
// expect: proved
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) {
  %x = memref.alloc() : memref<4xi32>
  %y = memref.alloc() : memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %p = memref.alloc() : memref<32xi8>
  %x = memref.view %p[%c0][] : memref<32xi8> to memref<4xi32>
  %y = memref.view %p[%c16][] : memref<32xi8> to memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
// -----
// And overlap in it
// expect: wrong-memory
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) {
  %x = memref.alloc() : memref<4xi32>
  %y = memref.alloc() : memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %p = memref.alloc() : memref<32xi8>
  %x = memref.view %p[%c0][] : memref<32xi8> to memref<4xi32>
  %y = memref.view %p[%c8][] : memref<32xi8> to memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
// -----
// A shift of part of an element
// expect: unsupported
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) {
  %x = memref.alloc() : memref<4xi32>
  %y = memref.alloc() : memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %p = memref.alloc() : memref<32xi8>
  %x = memref.view %p[%c0][] : memref<32xi8> to memref<4xi32>
  %y = memref.view %p[%c2][] : memref<32xi8> to memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
// -----
// The last element is one byte short
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%a: memref<4xi32>, %b: memref<4xi32>) {
  %x = memref.alloc() : memref<4xi32>
  %y = memref.alloc() : memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
func.func @tgt(%a: memref<4xi32>, %b: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %p = memref.alloc() : memref<31xi8>
  %x = memref.view %p[%c0][] : memref<31xi8> to memref<4xi32>
  %y = memref.view %p[%c16][] : memref<31xi8> to memref<4xi32>
  memref.copy %a, %x : memref<4xi32> to memref<4xi32>
  memref.copy %b, %y : memref<4xi32> to memref<4xi32>
  memref.copy %x, %b : memref<4xi32> to memref<4xi32>
  memref.copy %y, %a : memref<4xi32> to memref<4xi32>
  return
}
// -----
// An offset counts from the start of a shifted view
// expect: proved
func.func @src(%x: i32) -> i32 {
  return %x : i32
}
func.func @tgt(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %p = memref.alloc() : memref<16xi8>
  %all = memref.view %p[%c0][] : memref<16xi8> to memref<4xi32>
  %half = memref.view %p[%c8][] : memref<16xi8> to memref<2xi32>
  %last = memref.reinterpret_cast %half to offset: [1], sizes: [], strides: [] : memref<2xi32> to memref<i32, strided<[], offset: 1>>
  memref.store %x, %last[] : memref<i32, strided<[], offset: 1>>
  %r = memref.load %all[%c3] : memref<4xi32>
  return %r : i32
}
// -----
// A shifted view that is returned
// expect: unsupported
func.func @src() -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %p = memref.alloc() : memref<16xi8>
  %v = memref.view %p[%c0][] : memref<16xi8> to memref<2xi32>
  return %v : memref<2xi32>
}
func.func @tgt() -> memref<2xi32> {
  %c8 = arith.constant 8 : index
  %p = memref.alloc() : memref<16xi8>
  %v = memref.view %p[%c8][] : memref<16xi8> to memref<2xi32>
  return %v : memref<2xi32>
}
// -----
// Views of two types
// expect: unsupported
func.func @src(%x: i32) -> f32 {
  %r = arith.bitcast %x : i32 to f32
  return %r : f32
}
func.func @tgt(%x: i32) -> f32 {
  %c0 = arith.constant 0 : index
  %p = memref.alloc() : memref<4xi8>
  %i = memref.view %p[%c0][] : memref<4xi8> to memref<i32>
  %f = memref.view %p[%c0][] : memref<4xi8> to memref<f32>
  memref.store %x, %i[] : memref<i32>
  %r = memref.load %f[] : memref<f32>
  return %r : f32
}
