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
