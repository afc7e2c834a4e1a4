// A poison memref may become a fresh buffer
// expect: not proved
func.func @src() -> (memref<2xi32>, memref<2xi32>) {
  %p = ub.poison : memref<2xi32>
  %a = memref.alloc() : memref<2xi32>
  return %p, %a : memref<2xi32>, memref<2xi32>
}
func.func @tgt() -> (memref<2xi32>, memref<2xi32>) {
  %p = memref.alloc() : memref<2xi32>
  %a = memref.alloc() : memref<2xi32>
  return %p, %a : memref<2xi32>, memref<2xi32>
}
// -----
// Equal constants may become one
// expect: not proved
memref.global "private" constant @a : memref<2xi32> = dense<[1,2]>
memref.global "private" constant @b : memref<2xi32> = dense<[1,2]>
memref.global "private" constant @c : memref<2xi32> = dense<[1,3]>
func.func @src() -> (memref<2xi32>, memref<2xi32>) {
  %a = memref.get_global @a : memref<2xi32>
  %b = memref.get_global @b : memref<2xi32>
  return %a, %b : memref<2xi32>, memref<2xi32>
}
func.func @tgt() -> (memref<2xi32>, memref<2xi32>) {
  %a = memref.get_global @a : memref<2xi32>
  %b = memref.get_global @a : memref<2xi32>
  return %a, %b : memref<2xi32>, memref<2xi32>
}
// -----
// A clone that is only read hides no fault
// expect: wrong-value
func.func @src(%m: memref<?xi32>, %i: index) -> i32 {
  %c = bufferization.clone %m : memref<?xi32> to memref<?xi32>
  %v = memref.load %c[%i] : memref<?xi32>
  memref.dealloc %c : memref<?xi32>
  return %v : i32
}
func.func @tgt(%m: memref<?xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.load %m[%c0] : memref<?xi32>
  return %v : i32
}
// -----
// A clone may be its original, and see a later store
// expect: not proved
func.func @src(%m: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zi = arith.constant 0 : i32
  %c = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  memref.store %zi, %m[%c0] : memref<2xi32>
  %v = memref.load %c[%c0] : memref<2xi32>
  return %v : i32
}
func.func @tgt(%m: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zi = arith.constant 0 : i32
  memref.store %zi, %m[%c0] : memref<2xi32>
  return %zi : i32
}
// -----
// A clone that is returned may be its original
// expect: not proved
func.func @src(%m: memref<2xi32>) -> memref<2xi32> {
  %c = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  return %c : memref<2xi32>
}
func.func @tgt(%m: memref<2xi32>) -> memref<2xi32> {
  return %m : memref<2xi32>
}
// -----
// A writable tensor hides no missing copy
// expect: wrong-value
func.func @src(%m: memref<4xi32>, %i: index, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = tensor.insert %x into %t[%i] : tensor<4xi32>
  %a = tensor.extract %t[%c0] : tensor<4xi32>
  %b = tensor.extract %u[%c1] : tensor<4xi32>
  return %a, %b : i32, i32
}
func.func @tgt(%m: memref<4xi32>, %i: index, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%i] : memref<4xi32>
  %a = memref.load %m[%c0] : memref<4xi32>
  %b = memref.load %m[%c1] : memref<4xi32>
  return %a, %b : i32, i32
}
// -----
// The buffer of a writable tensor may be overwritten
// expect: not proved
func.func @src(%m: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %a = tensor.extract %u[%c0] : tensor<4xi32>
  return %a : i32
}
func.func @tgt(%m: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<4xi32>
  return %x : i32
}
// -----
// Unless a result is put there
// expect: wrong-memory
func.func @src(%m: memref<?xi32>, %x: i32) {
  %t = bufferization.to_tensor %m restrict writable : memref<?xi32> to tensor<?xi32>
  %u = linalg.fill ins(%x : i32) outs(%t : tensor<?xi32>) -> tensor<?xi32>
  bufferization.materialize_in_destination %u in writable %m : (tensor<?xi32>, memref<?xi32>) -> ()
  return
}
func.func @tgt(%m: memref<?xi32>, %x: i32) {
  %zi = arith.constant 0 : i32
  linalg.fill ins(%zi : i32) outs(%m : memref<?xi32>)
  return
}
// -----
// Bufferization copies a buffer onto itself, and leaves none of its own ops
// expect: proved
func.func @src(%m: memref<?xi32>, %x: i32) {
  %t = bufferization.to_tensor %m restrict writable : memref<?xi32> to tensor<?xi32>
  %u = linalg.fill ins(%x : i32) outs(%t : tensor<?xi32>) -> tensor<?xi32>
  bufferization.materialize_in_destination %u in writable %m : (tensor<?xi32>, memref<?xi32>) -> ()
  return
}
func.func @tgt(%arg0: memref<?xi32>, %arg1: i32) {
  linalg.fill ins(%arg1 : i32) outs(%arg0 : memref<?xi32>)
  memref.copy %arg0, %arg0 : memref<?xi32> to memref<?xi32>
  return
}
// -----
// Such a copy is defined without tensors too
// expect: proved
func.func @src(%m: memref<2xi32>) {
  return
}
func.func @tgt(%m: memref<2xi32>) {
  memref.copy %m, %m : memref<2xi32> to memref<2xi32>
  return
}
// -----
// A buffer that is listed twice is freed once
// expect: proved
func.func @src(%m: memref<2xi32>, %c: i1) {
  scf.if %c {
    memref.dealloc %m : memref<2xi32>
  }
  return
}
func.func @tgt(%m: memref<2xi32>, %c: i1) {
  bufferization.dealloc (%m, %m : memref<2xi32>, memref<2xi32>) if (%c, %c)
  return
}
// -----
// And if either condition holds
// expect: wrong-memory
func.func @src(%m: memref<2xi32>, %c: i1) {
  scf.if %c {
    memref.dealloc %m : memref<2xi32>
  }
  return
}
func.func @tgt(%m: memref<2xi32>, %c: i1) {
  %true = arith.constant true
  bufferization.dealloc (%m, %m : memref<2xi32>, memref<2xi32>) if (%c, %true)
  return
}
// -----
// A retained buffer stays, and passes on its ownership
// expect: proved
func.func @src(%c: i1, %d: i1) -> (memref<2xi32>, i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %o = bufferization.dealloc (%a, %b : memref<2xi32>, memref<2xi32>) if (%true, %d) retain (%s : memref<2xi32>)
  return %s, %o : memref<2xi32>, i1
}
func.func @tgt(%arg0: i1, %arg1: i1) -> (memref<2xi32>, i1) {
  %true = arith.constant true
  %alloc = memref.alloc() : memref<2xi32>
  %alloc_0 = memref.alloc() : memref<2xi32>
  %0 = arith.select %arg0, %alloc, %alloc_0 : memref<2xi32>
  %1 = bufferization.dealloc (%alloc : memref<2xi32>) if (%true) retain (%0 : memref<2xi32>)
  %2 = bufferization.dealloc (%alloc_0 : memref<2xi32>) if (%arg1) retain (%0 : memref<2xi32>)
  %3 = arith.ori %1, %2 : i1
  return %0, %3 : memref<2xi32>, i1
}
// -----
// Retaining the wrong buffer
// expect: wrong-value
func.func @src(%c: i1, %d: i1) -> (memref<2xi32>, i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %o = bufferization.dealloc (%a, %b : memref<2xi32>, memref<2xi32>) if (%true, %d) retain (%s : memref<2xi32>)
  return %s, %o : memref<2xi32>, i1
}
func.func @tgt(%c: i1, %d: i1) -> (memref<2xi32>, i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %o = bufferization.dealloc (%a, %b : memref<2xi32>, memref<2xi32>) if (%true, %d) retain (%a : memref<2xi32>)
  return %s, %o : memref<2xi32>, i1
}
// -----
// Addresses tell which buffer is not returned
// expect: proved
func.func @src(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  return %s : memref<2xi32>
}
func.func @tgt(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %s : memref<2xi32> -> index
  %free = arith.cmpi ne, %p, %q : index
  scf.if %free {
    memref.dealloc %a : memref<2xi32>
  }
  return %s : memref<2xi32>
}
// -----
// Freeing the one that is returned
// expect: wrong-memory
func.func @src(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  return %s : memref<2xi32>
}
func.func @tgt(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %s : memref<2xi32> -> index
  %free = arith.cmpi eq, %p, %q : index
  scf.if %free {
    memref.dealloc %a : memref<2xi32>
  }
  return %s : memref<2xi32>
}
// -----
// The order of addresses is unknown
// expect: unsupported
func.func @src(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  return %s : memref<2xi32>
}
func.func @tgt(%c: i1) -> memref<2xi32> {
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %s = arith.select %c, %a, %b : memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %s : memref<2xi32> -> index
  %free = arith.cmpi ult, %p, %q : index
  scf.if %free {
    memref.dealloc %a : memref<2xi32>
  }
  return %s : memref<2xi32>
}
// -----
// A transfer row by row
// expect: proved
// says: starts below zero
func.func @src(%m: memref<?x?xi32>, %i: index, %j: index, %v: vector<1x2xi32>) {
  vector.transfer_write %v, %m[%i, %j] : vector<1x2xi32>, memref<?x?xi32>
  return
}
func.func @tgt(%m: memref<?x?xi32>, %i: index, %j: index, %v: vector<1x2xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?x?xi32>
  %inside = arith.cmpi slt, %i, %n : index
  scf.if %inside {
    %row = vector.extract %v[0] : vector<2xi32> from vector<1x2xi32>
    vector.transfer_write %row, %m[%i, %j] : vector<2xi32>, memref<?x?xi32>
  }
  return
}
// -----
// With one row too many
// expect: introduces-ub
// needs: undocumented-ub
func.func @src(%m: memref<?x?xi32>, %i: index, %j: index, %v: vector<1x2xi32>) {
  vector.transfer_write %v, %m[%i, %j] : vector<1x2xi32>, memref<?x?xi32>
  return
}
func.func @tgt(%m: memref<?x?xi32>, %i: index, %j: index, %v: vector<1x2xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?x?xi32>
  %inside = arith.cmpi sle, %i, %n : index
  scf.if %inside {
    %row = vector.extract %v[0] : vector<2xi32> from vector<1x2xi32>
    vector.transfer_write %row, %m[%i, %j] : vector<2xi32>, memref<?x?xi32>
  }
  return
}
// -----
// A writable tensor may be updated in place after a call
// expect: not proved
func.func private @f()
func.func @src(%m: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  func.call @f() : () -> ()
  %u = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %a = tensor.extract %u[%c0] : tensor<4xi32>
  return %a : i32
}
func.func @tgt(%m: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  func.call @f() : () -> ()
  memref.store %x, %m[%c0] : memref<4xi32>
  return %x : i32
}
// -----
// The buffer of an updated writable tensor may be the one that it came from
// expect: not proved
func.func @src(%m: memref<4xi32>, %x: i32) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = tensor.insert %x into %t[%c0] : tensor<4xi32>
  %b = bufferization.to_buffer %u : tensor<4xi32> to memref<4xi32>
  return %b : memref<4xi32>
}
func.func @tgt(%m: memref<4xi32>, %x: i32) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<4xi32>
  return %m : memref<4xi32>
}
// -----
// Materializing in a writable tensor writes its buffer
// expect: not proved
func.func @src(%m: memref<1xi32>, %n: memref<1xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %s = bufferization.to_tensor %n restrict : memref<1xi32> to tensor<1xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<1xi32> to tensor<1xi32>
  memref.store %x, %m[%c0] : memref<1xi32>
  %u = bufferization.materialize_in_destination %s in %t : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return
}
func.func @tgt(%m: memref<1xi32>, %n: memref<1xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<1xi32>
  memref.copy %n, %m : memref<1xi32> to memref<1xi32>
  return
}
// -----
// A clone may have the address of its original
// expect: not proved
func.func @src(%m: memref<2xi32>) -> i1 {
  %c = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<2xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %c : memref<2xi32> -> index
  %same = arith.cmpi eq, %p, %q : index
  memref.dealloc %c : memref<2xi32>
  return %same : i1
}
func.func @tgt(%m: memref<2xi32>) -> i1 {
  %true = arith.constant true
  return %true : i1
}
// -----
// A clone may have the layout of its original
// expect: not proved
func.func @src(%m: memref<2xi32, strided<[?], offset: ?>>) -> index {
  %c = bufferization.clone %m : memref<2xi32, strided<[?], offset: ?>> to memref<2xi32, strided<[?], offset: ?>>
  %b, %o, %n, %s = memref.extract_strided_metadata %c : memref<2xi32, strided<[?], offset: ?>> -> memref<i32>, index, index, index
  memref.dealloc %c : memref<2xi32, strided<[?], offset: ?>>
  return %o : index
}
func.func @tgt(%m: memref<2xi32, strided<[?], offset: ?>>) -> index {
  %b, %o, %n, %s = memref.extract_strided_metadata %m : memref<2xi32, strided<[?], offset: ?>> -> memref<i32>, index, index, index
  return %o : index
}
// -----
// A clone may be retained with its original
// expect: not proved
func.func @src(%m: memref<2xi32>) -> i1 {
  %true = arith.constant true
  %c = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  %o = bufferization.dealloc (%c : memref<2xi32>) if (%true) retain (%m : memref<2xi32>)
  return %o : i1
}
func.func @tgt(%m: memref<2xi32>) -> i1 {
  %true = arith.constant true
  return %true : i1
}
// -----
// A buffer may have the address of one that was freed
// expect: not proved
func.func @src() -> i1 {
  %a = memref.alloc() : memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi32> -> index
  memref.dealloc %a : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %q = memref.extract_aligned_pointer_as_index %b : memref<2xi32> -> index
  %same = arith.cmpi eq, %p, %q : index
  return %same : i1
}
func.func @tgt() -> i1 {
  %true = arith.constant true
  return %true : i1
}
// -----
// Arguments that overlap in part cannot both be freed, so their order refutes nothing
// expect: not proved
func.func @src(%a: memref<2xi32>, %b: memref<2xi32>, %c: memref<2xi32>) {
  %true = arith.constant true
  bufferization.dealloc (%a, %b : memref<2xi32>, memref<2xi32>) if (%true, %true)
  return
}
func.func @tgt(%a: memref<2xi32>, %b: memref<2xi32>, %c: memref<2xi32>) {
  %true = arith.constant true
  bufferization.dealloc (%b, %a : memref<2xi32>, memref<2xi32>) if (%true, %true)
  return
}
// -----
// Two buffers of one tensor may have one address
// expect: not proved
func.func @src(%t: tensor<2xi32>) -> i1 {
  %a = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  %b = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<2xi32> -> index
  %same = arith.cmpi eq, %p, %q : index
  return %same : i1
}
func.func @tgt(%t: tensor<2xi32>) -> i1 {
  %true = arith.constant true
  return %true : i1
}
// -----
// So may two allocations of no elements
// expect: not proved
func.func @src() -> i1 {
  %a = memref.alloc() : memref<0xi32>
  %b = memref.alloc() : memref<0xi32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<0xi32> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<0xi32> -> index
  %same = arith.cmpi eq, %p, %q : index
  return %same : i1
}
func.func @tgt() -> i1 {
  %true = arith.constant true
  return %true : i1
}
