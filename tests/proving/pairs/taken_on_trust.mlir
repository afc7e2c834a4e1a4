// A size that the target multiplies together may not fit index
// expect: not proved
// says: does not fit index
func.func @src(%t: tensor<?xi8>) -> i1 {
  %r = arith.constant true
  return %r : i1
}
func.func @tgt(%t: tensor<?xi8>) -> i1 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %e = tensor.empty(%n, %n) : tensor<?x?xi8>
  %c = tensor.collapse_shape %e [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %d = tensor.dim %c, %c0 : tensor<?xi8>
  %r = arith.cmpi sge, %d, %c0 : index
  return %r : i1
}
// -----
// The size of a collapsed argument does
// expect: proved
func.func @src(%t: tensor<?x?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?x?xi8>
  %m = tensor.dim %t, %c1 : tensor<?x?xi8>
  %d = arith.muli %n, %m : index
  return %d : index
}
func.func @tgt(%t: tensor<?x?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %d = tensor.dim %c, %c0 : tensor<?xi8>
  return %d : index
}
// -----
// The addresses of the target's allocation wrap
// expect: not proved
// says: allocation overflows
!M = memref<2xi32, strided<[4611686018427387904]>>
func.func @src(%x: i32, %y: i32) -> i32 {
  return %x : i32
}
func.func @tgt(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : !M
  memref.store %x, %m[%c0] : !M
  memref.store %y, %m[%c1] : !M
  %v = memref.load %m[%c0] : !M
  return %v : i32
}
// -----
// The target takes a buffer to be in reach of another memory space
// expect: not proved
func.func @src(%m: memref<i32>) -> i32 {
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}
func.func @tgt(%m: memref<i32>) -> i32 {
  %c = memref.memory_space_cast %m : memref<i32> to memref<i32, 3>
  %v = memref.load %c[] : memref<i32, 3>
  return %v : i32
}
// -----
// The source may
// expect: proved
// says: can be reached from space 3
func.func @src(%m: memref<i32>) -> i32 {
  %c = memref.memory_space_cast %m : memref<i32> to memref<i32, 3>
  %v = memref.load %c[] : memref<i32, 3>
  return %v : i32
}
func.func @tgt(%m: memref<i32>) -> i32 {
  %c = memref.memory_space_cast %m : memref<i32> to memref<i32, 3>
  %b = memref.memory_space_cast %c : memref<i32, 3> to memref<i32>
  %v = memref.load %b[] : memref<i32>
  return %v : i32
}
// -----
// The target shrinks its caller's buffer
// expect: not proved
func.func @src(%m: memref<4xi32>) {
  return
}
func.func @tgt(%m: memref<4xi32>) {
  %small = memref.realloc %m : memref<4xi32> to memref<2xi32>
  return
}
// -----
// The target uses an alias of what it has shrunk
// expect: not proved
func.func @src(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  %old = memref.cast %m : memref<4xi32> to memref<?xi32>
  %small = memref.realloc %m : memref<4xi32> to memref<2xi32>
  %new = memref.cast %small : memref<2xi32> to memref<?xi32>
  memref.store %x, %new[%c0] : memref<?xi32>
  %v = memref.load %new[%c0] : memref<?xi32>
  return %v : i32
}
func.func @tgt(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi32>
  %old = memref.cast %m : memref<4xi32> to memref<?xi32>
  %small = memref.realloc %m : memref<4xi32> to memref<2xi32>
  %new = memref.cast %small : memref<2xi32> to memref<?xi32>
  memref.store %x, %new[%c0] : memref<?xi32>
  %v = memref.load %old[%c0] : memref<?xi32>
  return %v : i32
}
// -----
// A thread reads the part of a shared output that another inserts
// expect: not proved
func.func @src(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %t[%j] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r : tensor<2xi32>
}
func.func @tgt(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%j] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r : tensor<2xi32>
}
// -----
// It may read its own
// expect: proved
// says: inserts twice
func.func @src(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %t[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r : tensor<2xi32>
}
func.func @tgt(%t: tensor<2xi32>) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  return %r : tensor<2xi32>
}
// -----
// A payload reads the tensor of the buffer that its op writes
// expect: more-poison
func.func @src(%m: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %k = memref.alloc() : memref<2xi32>
  memref.copy %m, %k : memref<2xi32> to memref<2xi32>
  %t = bufferization.to_tensor %k : memref<2xi32> to tensor<2xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<2xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %j = arith.subi %c1, %i : index
    %v = tensor.extract %t[%j] : tensor<2xi32>
    linalg.yield %v : i32
  }
  return
}
func.func @tgt(%m: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<2xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %j = arith.subi %c1, %i : index
    %v = tensor.extract %t[%j] : tensor<2xi32>
    linalg.yield %v : i32
  }
  return
}
// -----
// Arguments with llvm.noalias may overlap where they are only read
// expect: proved
// says: llvm.noalias overlaps nothing
func.func @src(%a: memref<i32> {llvm.noalias}, %m: memref<i32>, %x: i32) -> i32 {
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}
func.func @tgt(%a: memref<i32> {llvm.noalias}, %m: memref<i32>, %x: i32) -> i32 {
  %old = memref.load %a[] : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %v = memref.load %m[] : memref<i32>
  memref.store %old, %a[] : memref<i32>
  return %v : i32
}
// -----
// Every trip of a while loop is undefined
// expect: vacuous
// says: no trip
func.func @src(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %c = arith.cmpi slt, %i, %n : index
    scf.condition(%c) %i : index
  } do {
  ^bb0(%i: index):
    %v = tensor.extract %t[%c4] : tensor<2xi32>
    %j = arith.addi %i, %c1 : index
    scf.yield %j : index
  }
  return %r : index
}
func.func @tgt(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  return %c0 : index
}
// -----
// Only its later trips are
// expect: proved
func.func @src(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %c = arith.cmpi slt, %i, %n : index
    scf.condition(%c) %i : index
  } do {
  ^bb0(%i: index):
    %v = tensor.extract %t[%i] : tensor<2xi32>
    %j = arith.addi %i, %c1 : index
    scf.yield %j : index
  }
  return %r : index
}
func.func @tgt(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = arith.maxsi %n, %c0 : index
  return %r : index
}
// -----
// Every trip of a loop of blocks, which has no trip count, is undefined
// expect: vacuous
// says: no trip
func.func @src(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  cf.br ^test(%n : index)
^test(%i: index):
  %c = arith.cmpi ne, %i, %c0 : index
  cf.cond_br %c, ^trip, ^end
^trip:
  %v = tensor.extract %t[%c4] : tensor<2xi32>
  %j = arith.shrui %i, %c1 : index
  cf.br ^test(%j : index)
^end:
  return %i : index
}
func.func @tgt(%t: tensor<2xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  return %c0 : index
}
// -----
// A step of zero is undefined by our choice
// expect: proved
// says: a step is not positive
func.func @src(%s: index) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %s {
  }
  return %s : index
}
func.func @tgt(%s: index) -> index {
  %c1 = arith.constant 1 : index
  %r = arith.maxsi %s, %c1 : index
  return %r : index
}
// -----
// So a counterexample says that it needs that
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%s: index) {
  return
}
func.func @tgt(%s: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %s {
  }
  return
}
// -----
// So is an index that is poison
// expect: proved
// says: an index is poison
func.func @src(%t: tensor<2xi32>, %c: i1) -> i1 {
  %c0 = arith.constant 0 : index
  %p = ub.poison : index
  %i = arith.select %c, %p, %c0 : index
  %v = tensor.extract %t[%i] : tensor<2xi32>
  return %c : i1
}
func.func @tgt(%t: tensor<2xi32>, %c: i1) -> i1 {
  %r = arith.constant false
  return %r : i1
}
// -----
// A race that excuses the target's fault is listed
// expect: proved
// says: race
func.func @src(%m: memref<i32>, %c: i1, %x: i32) {
  scf.if %c {
    scf.forall (%i) in (2) {
      memref.store %x, %m[] : memref<i32>
    }
  }
  return
}
func.func @tgt(%m: memref<i32>, %c: i1, %x: i32) {
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
    %zero = arith.constant 0 : i32
    %q = arith.divui %x, %zero : i32
  }
  return
}
// -----
// Only a stride of 0 or less shows the difference
// expect: wrong-value
// needs: non-positive-stride
func.func @src(%t: tensor<8xi32>, %s: index) -> tensor<2xi32> {
  %r = tensor.extract_slice %t[2] [2] [%s] : tensor<8xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @tgt(%t: tensor<8xi32>, %s: index) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %k = arith.maxsi %s, %c1 : index
  %r = tensor.extract_slice %t[2] [2] [%k] : tensor<8xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}
// -----
// A positive one is preferred
// expect: wrong-value
func.func @src(%t: tensor<8xi32>, %s: index) -> tensor<2xi32> {
  %r = tensor.extract_slice %t[2] [2] [%s] : tensor<8xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @tgt(%t: tensor<8xi32>, %s: index) -> tensor<2xi32> {
  %r = tensor.extract_slice %t[2] [2] [1] : tensor<8xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}
// -----
// The bound that rules out an overflow hides no truncation
// expect: not proved
func.func @src(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  return %n : index
}
func.func @tgt(%t: tensor<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %square = affine.apply affine_map<()[s] -> (s * s)>()[%n]
  %low = arith.index_cast %n : index to i32
  %r = arith.index_castui %low : i32 to index
  return %r : index
}
// -----
// It still rules out the overflow
// expect: proved
// says: 2^31
func.func @src(%t: tensor<?xi8>) -> i1 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %r = arith.cmpi sgt, %n, %c0 : index
  return %r : i1
}
func.func @tgt(%t: tensor<?xi8>) -> i1 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %square = affine.apply affine_map<()[s] -> (s * s)>()[%n]
  %r = arith.cmpi sgt, %square, %c0 : index
  return %r : i1
}
// -----
// A store moves into one iteration of a parallel loop, whose other calls may see it
// expect: not proved
// says: does not race
func.func private @g()
func.func @src(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  memref.store %x, %m[%c0] : memref<2xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    func.call @g() : () -> ()
  }
  return
}
func.func @tgt(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %x, %m[%c0] : memref<2xi32>
    }
    func.call @g() : () -> ()
  }
  return
}
// -----
// Stores that were beside such calls may stay there
// expect: proved
// says: does not race
func.func private @g()
func.func @src(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %x, %m[%i] : memref<2xi32>
    memref.store %x, %m[%i] : memref<2xi32>
    func.call @g() : () -> ()
  }
  return
}
func.func @tgt(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    memref.store %x, %m[%i] : memref<2xi32>
    func.call @g() : () -> ()
  }
  return
}
// -----
// MLIR does not call a race in scf.forall undefined
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<2xi32>
  return
}
func.func @tgt(%m: memref<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  scf.forall (%i) in (2) {
    memref.store %x, %m[%c0] : memref<2xi32>
  }
  return
}
// -----
// An empty memref need not have an element at its base
// expect: introduces-ub
!M = memref<?xi32, strided<[1], offset: ?>>
func.func @src(%m: !M) {
  return
}
func.func @tgt(%m: !M) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : !M -> memref<i32>, index, index, index
  %v = memref.load %base[] : memref<i32>
  return
}
// -----
// A later allocation may have the address of one whose scope has ended
// expect: not proved
func.func @src() -> i1 {
  %r = arith.constant false
  return %r : i1
}
func.func @tgt() -> i1 {
  %a = memref.alloca_scope -> memref<i32> {
    %m = memref.alloca() : memref<i32>
    memref.alloca_scope.return %m : memref<i32>
  }
  %b = memref.alloca() : memref<i32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<i32> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<i32> -> index
  %r = arith.cmpi eq, %p, %q : index
  return %r : i1
}
