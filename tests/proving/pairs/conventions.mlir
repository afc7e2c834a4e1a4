// A tensor argument is updated in place
// expect: proved
// says: a tensor is a buffer of its own
func.func @src(%t: tensor<?xf32>, %u: tensor<?xf32>, %i: index, %x: f32) -> (tensor<?xf32>, f32) {
  %r = tensor.insert %x into %t[%i] : tensor<?xf32>
  %e = tensor.extract %u[%i] : tensor<?xf32>
  return %r, %e : tensor<?xf32>, f32
}
func.func @tgt(%t: memref<?xf32>, %u: memref<?xf32, strided<[?], offset: ?>>, %i: index, %x: f32) -> (memref<?xf32>, f32) {
  memref.store %x, %t[%i] : memref<?xf32>
  %e = memref.load %u[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %t, %e : memref<?xf32>, f32
}
// -----
// An update in place that the old tensor would see
// expect: wrong-value
// says: a tensor is a buffer of its own
func.func @src(%t: tensor<?xf32>, %i: index, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %r = tensor.insert %x into %t[%i] : tensor<?xf32>
  return %r, %t : tensor<?xf32>, tensor<?xf32>
}
func.func @tgt(%t: memref<?xf32>, %i: index, %x: f32) -> (memref<?xf32>, memref<?xf32>) {
  memref.store %x, %t[%i] : memref<?xf32>
  return %t, %t : memref<?xf32>, memref<?xf32>
}
// -----
// A write to a tensor argument that is not writable
// expect: introduces-ub
// says: not writable
func.func @src(%t: tensor<4xf32> {bufferization.writable = false}, %i: index, %x: f32) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @tgt(%t: memref<4xf32>, %i: index, %x: f32) -> memref<4xf32> {
  memref.store %x, %t[%i] : memref<4xf32>
  return %t : memref<4xf32>
}
// -----
// The buffer of a tensor argument is freed
// expect: introduces-ub
// says: frees an argument
func.func @src(%t: tensor<4xf32>) {
  return
}
func.func @tgt(%t: memref<4xf32>) {
  memref.dealloc %t : memref<4xf32>
  return
}
// -----
// The buffer of a tensor result is freed
// expect: introduces-ub
// says: lifetime has ended
func.func @src() -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  return %e : tensor<4xf32>
}
func.func @tgt() -> memref<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %m : memref<4xf32>
}
// -----
// A strided buffer is taken to be contiguous
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%t: tensor<4xf32>) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}
func.func @tgt(%t: memref<4xf32, strided<[?], offset: ?>>) -> memref<4xf32> {
  %m = memref.cast %t : memref<4xf32, strided<[?], offset: ?>> to memref<4xf32>
  return %m : memref<4xf32>
}
// -----
// A new promise about an argument is not lost with the signature
// expect: unsupported
// says: llvm.align
func.func @src(%t: tensor<4xf32>) {
  return
}
func.func @tgt(%t: memref<4xf32> {llvm.align = 64}) {
  return
}
// -----
// The user rules conventions out
// expect: unsupported
// says: signature changed
// options: {"conventions": ["identity"]}
func.func @src(%t: tensor<4xf32>) {
  return
}
func.func @tgt(%t: memref<4xf32>) {
  return
}
// -----
// Results become out-parameters
// expect: proved
// says: out-parameters
func.func @src(%x: f32, %y: f32) -> (memref<2xf32>, f32, tensor<2xf32>) {
  %a = memref.alloc() : memref<2xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<2xf32>)
  %b = tensor.splat %y : tensor<2xf32>
  return %a, %y, %b : memref<2xf32>, f32, tensor<2xf32>
}
func.func @tgt(%x: f32, %y: f32, %a: memref<2xf32>, %b: memref<2xf32>) -> f32 {
  linalg.fill ins(%x : f32) outs(%a : memref<2xf32>)
  linalg.fill ins(%y : f32) outs(%b : memref<2xf32>)
  return %y : f32
}
// -----
// Swapped out-parameters
// expect: wrong-value
func.func @src(%a: memref<2xf32>, %b: memref<2xf32>) -> (memref<2xf32>, memref<2xf32>) {
  return %a, %b : memref<2xf32>, memref<2xf32>
}
func.func @tgt(%a: memref<2xf32>, %b: memref<2xf32>, %first: memref<2xf32>, %second: memref<2xf32>) {
  memref.copy %a, %second : memref<2xf32> to memref<2xf32>
  memref.copy %b, %first : memref<2xf32> to memref<2xf32>
  return
}
// -----
// An out-parameter is taken to start as zeros
// expect: more-poison
// needs: uninitialised-memory
func.func @src() -> tensor<2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  return %zeros : tensor<2xi32>
}
func.func @tgt(%out: memref<2xi32>) {
  return
}
// -----
// A wide integer is two halves
// expect: proved
// says: the low one first
func.func @src(%a: i64) -> i32 {
  %c = arith.constant 32 : i64
  %s = arith.shrui %a, %c : i64
  %r = arith.trunci %s : i64 to i32
  return %r : i32
}
func.func @tgt(%a: vector<2xi32>) -> i32 {
  %r = vector.extract %a[1] : i32 from vector<2xi32>
  return %r : i32
}
// -----
// A sum of halves without its carry
// expect: wrong-value
func.func @src(%a: vector<3xi16>, %b: vector<3xi16>) -> vector<3xi16> {
  %r = arith.addi %a, %b : vector<3xi16>
  return %r : vector<3xi16>
}
func.func @tgt(%a: vector<3x2xi8>, %b: vector<3x2xi8>) -> vector<3x2xi8> {
  %r = arith.addi %a, %b : vector<3x2xi8>
  return %r : vector<3x2xi8>
}
// -----
// A narrow integer is the low bits of a byte
// expect: proved
// says: other bits are arbitrary
func.func @src(%a: i4, %b: i4) -> i4 {
  %r = arith.addi %a, %b : i4
  return %r : i4
}
func.func @tgt(%a: i8, %b: i8) -> i8 {
  %r = arith.addi %a, %b : i8
  return %r : i8
}
// -----
// A guess at the upper bits refutes nothing
// expect: not proved
// says: --convention narrow-integers
func.func @src(%a: i4) -> i32 {
  %r = arith.extsi %a : i4 to i32
  return %r : i32
}
func.func @tgt(%a: i8) -> i32 {
  %r = arith.extsi %a : i8 to i32
  return %r : i32
}
// -----
// Once it is named, it does
// expect: wrong-value
// options: {"conventions": ["narrow-integers"]}
func.func @src(%a: i4) -> i32 {
  %r = arith.extsi %a : i4 to i32
  return %r : i32
}
func.func @tgt(%a: i8) -> i32 {
  %r = arith.extsi %a : i8 to i32
  return %r : i32
}
// -----
// A flattened vector
// expect: proved
func.func @src(%v: vector<2x3xi8>) -> (i8, vector<2x3xi8>) {
  %r = vector.extract %v[1, 0] : i8 from vector<2x3xi8>
  return %r, %v : i8, vector<2x3xi8>
}
func.func @tgt(%v: vector<6xi8>) -> (i8, vector<6xi8>) {
  %r = vector.extract %v[3] : i8 from vector<6xi8>
  return %r, %v : i8, vector<6xi8>
}
// -----
// A vector flattened by columns
// expect: wrong-value
func.func @src(%v: vector<2x3xi8>) -> i8 {
  %r = vector.extract %v[1, 0] : i8 from vector<2x3xi8>
  return %r : i8
}
func.func @tgt(%v: vector<6xi8>) -> i8 {
  %r = vector.extract %v[1] : i8 from vector<6xi8>
  return %r : i8
}
// -----
// An index becomes an integer
// expect: proved
// says: signless integer
func.func @src(%a: index) -> index {
  %r = arith.addi %a, %a : index
  return %r : index
}
func.func @tgt(%a: i64) -> i64 {
  %i = builtin.unrealized_conversion_cast %a : i64 to index
  %s = arith.addi %i, %i : index
  %r = builtin.unrealized_conversion_cast %s : index to i64
  return %r : i64
}
// -----
// An index does not fit a narrower integer
// expect: unsupported
// says: signature changed
func.func @src(%a: index) -> index {
  return %a : index
}
func.func @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// A dead argument of a private function
// expect: proved
// says: are not passed
func.func private @src(%a: i32, %b: i32, %c: i32) -> i32 {
  %r = arith.subi %a, %c : i32
  return %r : i32
}
func.func private @tgt(%a: i32, %c: i32) -> i32 {
  %r = arith.subi %a, %c : i32
  return %r : i32
}
// -----
// A guess at which argument is gone refutes nothing
// expect: not proved
// says: was guessed
func.func private @src(%a: i32, %b: i32) -> i32 {
  %r = arith.subi %a, %b : i32
  return %r : i32
}
func.func private @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// An argument that was not dead
// expect: wrong-value
func.func private @src(%a: i32, %c: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.select %c, %a, %zero : i32
  return %r : i32
}
func.func private @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// A public function keeps its arguments
// expect: unsupported
// says: signature changed
func.func @src(%a: i32, %c: i1) -> i32 {
  return %a : i32
}
func.func @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// A tiled layout is normalised
// expect: proved
// says: results of the layout's map
#tile = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
func.func @src(%a: memref<7xi32, #tile>, %b: memref<7xi32, #tile>, %i: index) -> memref<7xi32, #tile> {
  %x = memref.load %a[%i] : memref<7xi32, #tile>
  memref.store %x, %b[%i] : memref<7xi32, #tile>
  %m = memref.alloc() : memref<7xi32, #tile>
  memref.store %x, %m[%i] : memref<7xi32, #tile>
  return %m : memref<7xi32, #tile>
}
func.func @tgt(%a: memref<2x4xi32>, %b: memref<2x4xi32>, %i: index) -> memref<2x4xi32> {
  %x = affine.load %a[%i floordiv 4, %i mod 4] : memref<2x4xi32>
  affine.store %x, %b[%i floordiv 4, %i mod 4] : memref<2x4xi32>
  %m = memref.alloc() : memref<2x4xi32>
  affine.store %x, %m[%i floordiv 4, %i mod 4] : memref<2x4xi32>
  return %m : memref<2x4xi32>
}
// -----
// A permuted layout is normalised without permuting the indices
// expect: wrong-value
func.func @src(%a: memref<3x3xi32, affine_map<(i, j) -> (j, i)>>, %i: index, %j: index) -> i32 {
  %x = memref.load %a[%i, %j] : memref<3x3xi32, affine_map<(i, j) -> (j, i)>>
  return %x : i32
}
func.func @tgt(%a: memref<3x3xi32>, %i: index, %j: index) -> i32 {
  %x = memref.load %a[%i, %j] : memref<3x3xi32>
  return %x : i32
}
// -----
// A layout that gives two elements one cell
// expect: unsupported
// says: not given by strides
func.func @src(%a: memref<4xi32, affine_map<(i) -> (i floordiv 2, i mod 1)>>) {
  return
}
func.func @tgt(%a: memref<2x1xi32>) {
  return
}
// -----
// A linear layout is normalised
// expect: proved
func.func @src(%a: memref<3x3xi32, affine_map<(i, j) -> (i * 4 + j)>>, %i: index, %j: index) -> i32 {
  %x = memref.load %a[%i, %j] : memref<3x3xi32, affine_map<(i, j) -> (i * 4 + j)>>
  return %x : i32
}
func.func @tgt(%a: memref<11xi32>, %i: index, %j: index) -> i32 {
  %x = affine.load %a[%i * 4 + %j] : memref<11xi32>
  return %x : i32
}
// -----
// Narrow integers are packed
// expect: proved
// says: lowest bits
func.func @src(%a: memref<2x3xi4>) -> i4 {
  %x = affine.load %a[1, 0] : memref<2x3xi4>
  affine.store %x, %a[0, 0] : memref<2x3xi4>
  affine.store %x, %a[0, 1] : memref<2x3xi4>
  return %x : i4
}
func.func @tgt(%a: memref<3xi8>) -> i4 {
  %c4 = arith.constant 4 : i8
  %c17 = arith.constant 17 : i8
  %byte = affine.load %a[1] : memref<3xi8>
  %high = arith.shrui %byte, %c4 : i8
  %both = arith.muli %high, %c17 : i8
  affine.store %both, %a[0] : memref<3xi8>
  %x = arith.trunci %high : i8 to i4
  return %x : i4
}
// -----
// A packed store overwrites its neighbour
// expect: wrong-memory
func.func @src(%a: memref<4xi4>, %x: i4) {
  affine.store %x, %a[0] : memref<4xi4>
  return
}
func.func @tgt(%a: memref<2xi8>, %x: i4) {
  %byte = arith.extui %x : i4 to i8
  affine.store %byte, %a[0] : memref<2xi8>
  return
}
// -----
// Opaque code would not see the packed copy
// expect: unsupported
// says: could see a memref
func.func private @g()
func.func @src(%a: memref<2xi4>) -> i4 {
  func.call @g() : () -> ()
  %x = affine.load %a[0] : memref<2xi4>
  return %x : i4
}
func.func @tgt(%a: memref<1xi8>) -> i4 {
  %byte = affine.load %a[0] : memref<1xi8>
  func.call @g() : () -> ()
  %x = arith.trunci %byte : i8 to i4
  return %x : i4
}
// -----
// Wide integers in memory
// expect: proved
func.func @src(%a: memref<?xi64>, %i: index, %x: i64) -> i64 {
  %old = memref.load %a[%i] : memref<?xi64>
  memref.store %x, %a[%i] : memref<?xi64>
  return %old : i64
}
func.func @tgt(%a: memref<?xvector<2xi32>>, %i: index, %x: vector<2xi32>) -> vector<2xi32> {
  %old = memref.load %a[%i] : memref<?xvector<2xi32>>
  memref.store %x, %a[%i] : memref<?xvector<2xi32>>
  return %old : vector<2xi32>
}
// -----
// A copy of wide integers is freed
// expect: wrong-memory
func.func @src(%a: memref<2xi64>) {
  return
}
func.func @tgt(%a: memref<2xvector<2xi32>>) {
  memref.dealloc %a : memref<2xvector<2xi32>>
  return
}
// -----
// A result's buffer has a dynamic size, and the wrong one
// expect: wrong-value
// says: dimension 0
func.func @src(%t: tensor<?xi8>) -> tensor<2xi8> {
  %r = tensor.extract_slice %t[0] [2] [1] : tensor<?xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: memref<?xi8>) -> memref<?xi8> {
  return %t : memref<?xi8>
}
// -----
// Loads through a layout map move above a store to an argument that may overlap
// expect: wrong-value
// needs: aliasing
#swap = affine_map<(i, j) -> (j, i)>
func.func @src(%a: memref<2x2xi8, #swap>, %b: memref<i8>, %x: i8) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %b[] : memref<i8>
  %v = vector.transfer_read %a[%c1, %c0], %x {in_bounds = [true]} : memref<2x2xi8, #swap>, vector<2xi8>
  return %v : vector<2xi8>
}
func.func @tgt(%a: memref<2x2xi8, #swap>, %b: memref<i8>, %x: i8) -> vector<2xi8> {
  %p = affine.load %a[1, 0] : memref<2x2xi8, #swap>
  %q = affine.load %a[1, 1] : memref<2x2xi8, #swap>
  memref.store %x, %b[] : memref<i8>
  %v = vector.from_elements %p, %q : vector<2xi8>
  return %v : vector<2xi8>
}
// -----
// A transfer follows the layout map where arguments overlap
// expect: proved
#swap = affine_map<(i, j) -> (j, i)>
func.func @src(%a: memref<2x2xi8, #swap>, %b: memref<i8>, %x: i8) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %b[] : memref<i8>
  %v = vector.transfer_read %a[%c1, %c0], %x {in_bounds = [true]} : memref<2x2xi8, #swap>, vector<2xi8>
  return %v : vector<2xi8>
}
func.func @tgt(%a: memref<2x2xi8, #swap>, %b: memref<i8>, %x: i8) -> vector<2xi8> {
  memref.store %x, %b[] : memref<i8>
  %p = affine.load %a[1, 0] : memref<2x2xi8, #swap>
  %q = affine.load %a[1, 1] : memref<2x2xi8, #swap>
  %v = vector.from_elements %p, %q : vector<2xi8>
  return %v : vector<2xi8>
}
