// composed affine maps are proved under a listed bound on the source
// expect: proved
// says: within ±2^31
func.func @src(%a: index, %b: index) -> index {
  %d = affine.apply affine_map<(a, b) -> (a - b)>(%a, %b)
  %r = affine.apply affine_map<(d) -> (d * 65536)>(%d)
  return %r : index
}
func.func @tgt(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<(a, b) -> (a * 65536 - b * 65536)>(%a, %b)
  return %r : index
}
// -----
// the bound does not excuse a truncation
// expect: wrong-value
// needs: huge-value
func.func @src(%a: index) -> index {
  %r = affine.apply affine_map<(a) -> (a + 1)>(%a)
  return %r : index
}
func.func @tgt(%a: index) -> index {
  %r = affine.apply affine_map<(a) -> (a + 1)>(%a)
  %n = arith.index_cast %r : index to i40
  %w = arith.index_cast %n : i40 to index
  return %w : index
}
// -----
// an affine value of the target may overflow where the source has none
// expect: more-poison
// needs: huge-value
func.func @src(%a: index) -> index {
  %c = arith.constant 8 : index
  %r = arith.muli %a, %c : index
  return %r : index
}
func.func @tgt(%a: index) -> index {
  %r = affine.apply affine_map<(a) -> (a * 8)>(%a)
  return %r : index
}
// -----
// an overflow that nothing uses is harmless
// expect: proved
func.func @src(%a: index) -> index {
  return %a : index
}
func.func @tgt(%a: index) -> index {
  %r = affine.apply affine_map<(a) -> (a * 8)>(%a)
  return %a : index
}
// -----
// an argument may be named like another's size
// expect: proved
func.func @src(%t: tensor<?xi8>, %t.dim0: index) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %r = arith.addi %n, %t.dim0 : index
  return %r : index
}
func.func @tgt(%t: tensor<?xi8>, %t.dim0: index) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %r = arith.addi %t.dim0, %n : index
  return %r : index
}
// -----
// a source that is undefined on every trip proves nothing
// expect: vacuous
// says: make no trip
func.func @src(%n: index, %x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i8
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i8 {
    %q = arith.divui %a, %z : i8
    scf.yield %q : i8
  }
  return %r : i8
}
func.func @tgt(%n: index, %x: i8) -> i8 {
  return %x : i8
}
// -----
// nor does one that is undefined unless its tensor is empty
// expect: vacuous
// says: %t is empty
func.func @src(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %e = tensor.cast %t : tensor<?xi8> to tensor<0xi8>
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  return %n : index
}
func.func @tgt(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  return %c0 : index
}
// -----
// a loop whose text allows no trip may go
// expect: proved
func.func @src(%n: index, %s: index, %x: i8) -> i8 {
  %r = scf.for %i = %n to %n step %s iter_args(%a = %x) -> i8 {
    %q = arith.addi %a, %a : i8
    scf.yield %q : i8
  }
  return %r : i8
}
func.func @tgt(%n: index, %s: index, %x: i8) -> i8 {
  return %x : i8
}
// -----
// a model in which a product is unknown shows no run
// expect: vacuous
func.func @src(%c: i8) -> i8 {
  %x = arith.extsi %c : i8 to i32
  %square = arith.muli %x, %x : i32
  %sum = arith.addi %square, %x : i32
  %n = arith.constant 200 : i32
  %is = arith.cmpi eq, %sum, %n : i32
  %d = arith.extui %is : i1 to i8
  %q = arith.divui %c, %d : i8
  return %q : i8
}
func.func @tgt(%c: i8) -> i8 {
  return %c : i8
}
// -----
// so may one that has trips only where its bound is poison
// expect: proved
func.func @src(%n: i32, %x: i8) -> i8 {
  %one = arith.constant 1 : i32
  %end = arith.subi %n, %one overflow<nsw> : i32
  %r = scf.for %i = %n to %end step %one iter_args(%a = %x) -> i8 : i32 {
    %q = arith.addi %a, %a : i8
    scf.yield %q : i8
  }
  return %r : i8
}
func.func @tgt(%n: i32, %x: i8) -> i8 {
  return %x : i8
}
// -----
// a free sum of small integers has one value
// expect: proved
func.func @src() -> f32 {
  %r = arith.constant 5.0 : f32
  return %r : f32
}
func.func @tgt() -> f32 {
  %a = arith.constant 3.0 : f32
  %b = arith.constant 1.0 : f32
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.addf %s, %b fastmath<reassoc> : f32
  return %r : f32
}
// -----
// but not one that rounds in some order
// expect: not proved
func.func @src() -> f32 {
  %r = arith.constant 16777216.0 : f32
  return %r : f32
}
func.func @tgt() -> f32 {
  %a = arith.constant 16777216.0 : f32
  %b = arith.constant 1.0 : f32
  %s = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.addf %s, %b fastmath<reassoc> : f32
  return %r : f32
}
// -----
// a tensor may be updated in a buffer that lives on
// expect: proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
// -----
// but not in a buffer that is freed before the tensor is used
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// nor may a tensor be returned from a stack buffer
// expect: not proved
func.func @src(%t: tensor<2xi8>) -> tensor<2xi8> {
  return %t : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>) -> tensor<2xi8> {
  %m = memref.alloca() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %r = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}
// -----
// a vector of bits that the source reads from one buffer excuses none that the target reads from another
// expect: not proved
func.func @src(%a: memref<2xi1>, %b: memref<2xi1>, %i: index) -> (vector<2xi1>, i1) {
  %c0 = arith.constant 0 : index
  %v = vector.load %a[%c0] : memref<2xi1>, vector<2xi1>
  %r = memref.load %b[%i] : memref<2xi1>
  return %v, %r : vector<2xi1>, i1
}
func.func @tgt(%a: memref<2xi1>, %b: memref<2xi1>, %i: index) -> (vector<2xi1>, i1) {
  %c0 = arith.constant 0 : index
  %v = vector.load %a[%c0] : memref<2xi1>, vector<2xi1>
  %w = vector.load %b[%c0] : memref<2xi1>, vector<2xi1>
  %r = vector.extract %w[%i] : i1 from vector<2xi1>
  return %v, %r : vector<2xi1>, i1
}
// -----
// a realloc of the source that does not grow excuses none of other sizes
// expect: not proved
func.func @src(%b: memref<8xi8>) -> memref<8xi8> {
  %a = memref.alloc() : memref<4xi8>
  %s = memref.realloc %a : memref<4xi8> to memref<2xi8>
  return %b : memref<8xi8>
}
func.func @tgt(%b: memref<8xi8>) -> memref<8xi8> {
  %r = memref.realloc %b : memref<8xi8> to memref<8xi8>
  return %r : memref<8xi8>
}
