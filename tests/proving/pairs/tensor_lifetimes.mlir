// a callee frees the buffer that a tensor was updated in
// expect: not proved
func.func private @free(%m: memref<2xi8>) {
  memref.dealloc %m : memref<2xi8>
  return
}
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  call @free(%m) : (memref<2xi8>) -> ()
  return %r : tensor<2xi8>
}
// -----
// a callee gives a tensor whose buffer its caller frees
// expect: not proved
func.func private @update(%m: memref<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %r = call @update(%m, %i, %v) : (memref<2xi8>, index, i8) -> tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// a tensor is passed to another block before its buffer is freed
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  cf.br ^next(%w : tensor<2xi8>)
^next(%x: tensor<2xi8>):
  %r = tensor.insert %v into %x[%i] : tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// the free runs before the use, but is written after it
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  cf.br ^free
^end:
  return %r : tensor<2xi8>
^free:
  memref.dealloc %m : memref<2xi8>
  cf.br ^end
}
// -----
// an iteration writes the buffer of a tensor that the next one reads
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  %s = scf.for %k = %c0 to %n step %c1 iter_args(%a = %v) -> i8 {
    %e = tensor.extract %r[%c0] : tensor<2xi8>
    scf.yield %e : i8
  }
  return %s : i8
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  %s = scf.for %k = %c0 to %n step %c1 iter_args(%a = %v) -> i8 {
    %e = tensor.extract %r[%c0] : tensor<2xi8>
    memref.store %v, %m[%c0] : memref<2xi8>
    scf.yield %e : i8
  }
  return %s : i8
}
// -----
// an iteration may read a tensor whose buffer is freed after the loop
// expect: proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  %s = scf.for %k = %c0 to %n step %c1 iter_args(%a = %v) -> i8 {
    %e = tensor.extract %r[%c0] : tensor<2xi8>
    scf.yield %e : i8
  }
  return %s : i8
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  %s = scf.for %k = %c0 to %n step %c1 iter_args(%a = %v) -> i8 {
    %e = tensor.extract %r[%c0] : tensor<2xi8>
    scf.yield %e : i8
  }
  memref.dealloc %m : memref<2xi8>
  return %s : i8
}
// -----
// a loop yields the tensor of a buffer that is freed
// expect: more-poison
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<2xi8> {
    scf.yield %t : tensor<2xi8>
  }
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<2xi8> {
    scf.yield %w : tensor<2xi8>
  }
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// a loop may yield the tensor of a buffer that lives on
// expect: proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<2xi8> {
    scf.yield %t : tensor<2xi8>
  }
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict : memref<2xi8> to tensor<2xi8>
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<2xi8> {
    scf.yield %w : tensor<2xi8>
  }
  return %r : tensor<2xi8>
}
// -----
// a callee gives a tensor in its own stack buffer
// expect: not proved
func.func private @update(%t: tensor<2xi8>, %i: index, %v: i8) -> tensor<2xi8> {
  %m = memref.alloca() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = call @read(%m) : (memref<2xi8>) -> tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func private @read(%m: memref<2xi8>) -> tensor<2xi8> {
  %r = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %r = call @update(%t, %i, %v) : (tensor<2xi8>, index, i8) -> tensor<2xi8>
  return %r : tensor<2xi8>
}
// -----
// a tensor in a stack buffer may leave a branch
// expect: proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %r = scf.if %c -> tensor<2xi8> {
    %u = tensor.insert %v into %t[%i] : tensor<2xi8>
    scf.yield %u : tensor<2xi8>
  } else {
    scf.yield %t : tensor<2xi8>
  }
  %e = tensor.extract %r[%i] : tensor<2xi8>
  return %e : i8
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> i8 {
  %m = memref.alloca() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = scf.if %c -> tensor<2xi8> {
    %u = tensor.insert %v into %w[%i] : tensor<2xi8>
    scf.yield %u : tensor<2xi8>
  } else {
    scf.yield %t : tensor<2xi8>
  }
  %e = tensor.extract %r[%i] : tensor<2xi8>
  return %e : i8
}
// -----
// a source that frees one tensor's buffer does not excuse the free of another's
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> (tensor<2xi8>, tensor<2xi8>) {
  %first = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %first : (tensor<2xi8>, memref<2xi8>) -> ()
  %f = bufferization.to_tensor %first restrict writable : memref<2xi8> to tensor<2xi8>
  %q = tensor.insert %v into %f[%i] : tensor<2xi8>
  memref.dealloc %first : memref<2xi8>
  %r = tensor.insert %v into %t[%i] : tensor<2xi8>
  return %q, %r : tensor<2xi8>, tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> (tensor<2xi8>, tensor<2xi8>) {
  %first = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %first : (tensor<2xi8>, memref<2xi8>) -> ()
  %f = bufferization.to_tensor %first restrict writable : memref<2xi8> to tensor<2xi8>
  %q = tensor.insert %v into %f[%i] : tensor<2xi8>
  memref.dealloc %first : memref<2xi8>
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %q, %r : tensor<2xi8>, tensor<2xi8>
}
// -----
// a tensor that may live in a freed buffer does not excuse one that an op puts there in another way
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = linalg.copy ins(%w : tensor<2xi8>) outs(%t : tensor<2xi8>) -> tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = linalg.copy ins(%t : tensor<2xi8>) outs(%w : tensor<2xi8>) -> tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// both sides may free the buffer that a tensor was computed from
// expect: proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8, %n: index, %c: i1) -> tensor<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi8>, memref<2xi8>) -> ()
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %x = arith.ori %v, %v : i8
  %r = tensor.insert %x into %w[%i] : tensor<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %r : tensor<2xi8>
}
// -----
// opaque code writes the buffer that a tensor lives in
// expect: not proved
func.func private @opaque()
func.func @src(%m: memref<2xi8>) -> tensor<2xi8> {
  %w = bufferization.to_tensor %m : memref<2xi8> to tensor<2xi8>
  %r = bufferization.alloc_tensor() copy(%w) : tensor<2xi8>
  call @opaque() : () -> ()
  return %r : tensor<2xi8>
}
func.func @tgt(%m: memref<2xi8>) -> tensor<2xi8> {
  %w = bufferization.to_tensor %m : memref<2xi8> to tensor<2xi8>
  %r = tensor.concat dim(0) %w : (tensor<2xi8>) -> tensor<2xi8>
  call @opaque() : () -> ()
  return %r : tensor<2xi8>
}
// -----
// an op that works in place overwrites a later store to the buffer
// expect: not proved
func.func @src(%v: i8, %x: i8) -> (i8, i8) {
  return %v, %x : i8, i8
}
func.func @tgt(%v: i8, %x: i8) -> (i8, i8) {
  %m = memref.alloc() : memref<i8>
  %w = bufferization.to_tensor %m restrict writable : memref<i8> to tensor<i8>
  memref.store %v, %m[] : memref<i8>
  %r = tensor.insert %x into %w[] : tensor<i8>
  %loaded = memref.load %m[] : memref<i8>
  return %loaded, %x : i8, i8
}
// -----
// a thread of the source that reads another's part of one output excuses none that reads another output
// expect: not proved
func.func @src(%a: tensor<2xi8>, %b: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xi8> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%j] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<2xi8> }
  }
  %q = scf.forall (%i) in (2) shared_outs(%o = %b) -> tensor<2xi8> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %b[%j] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<2xi8> }
  }
  return %r, %q : tensor<2xi8>, tensor<2xi8>
}
func.func @tgt(%a: tensor<2xi8>, %b: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
  %c1 = arith.constant 1 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xi8> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%j] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<2xi8> }
  }
  %q = scf.forall (%i) in (2) shared_outs(%o = %b) -> tensor<2xi8> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%j] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<2xi8> }
  }
  return %r, %q : tensor<2xi8>, tensor<2xi8>
}
// -----
// a write of the source to one tensor's buffer excuses none to another's
// expect: not proved
func.func @src(%a: tensor<i8>, %b: tensor<i8>, %v: i8) -> tensor<i8> {
  %m = bufferization.to_buffer %a : tensor<i8> to memref<i8>
  memref.store %v, %m[] : memref<i8>
  return %b : tensor<i8>
}
func.func @tgt(%a: tensor<i8>, %b: tensor<i8>, %v: i8) -> tensor<i8> {
  %m = bufferization.to_buffer %a : tensor<i8> to memref<i8>
  memref.store %v, %m[] : memref<i8>
  %n = bufferization.to_buffer %b : tensor<i8> to memref<i8>
  memref.store %v, %n[] : memref<i8>
  return %b : tensor<i8>
}
// -----
// the buffer of a tensor that lives on the stack is returned
// expect: not proved
func.func @src(%t: tensor<2xi8>, %i: index, %v: i8) -> memref<2xi8> {
  %m = memref.alloc() : memref<2xi8>
  memref.store %v, %m[%i] : memref<2xi8>
  return %m : memref<2xi8>
}
func.func @tgt(%t: tensor<2xi8>, %i: index, %v: i8) -> memref<2xi8> {
  %m = memref.alloca() : memref<2xi8>
  %w = bufferization.to_tensor %m restrict writable : memref<2xi8> to tensor<2xi8>
  %r = tensor.insert %v into %w[%i] : tensor<2xi8>
  %b = bufferization.to_buffer %r : tensor<2xi8> to memref<2xi8>
  return %b : memref<2xi8>
}
// -----
// a tensor is read from the buffer of one that lives on the stack
// expect: not proved
func.func @src(%t: tensor<i8>, %v: i8) -> tensor<i8> {
  %r = tensor.insert %v into %t[] : tensor<i8>
  return %r : tensor<i8>
}
func.func @tgt(%t: tensor<i8>, %v: i8) -> tensor<i8> {
  %m = memref.alloca() : memref<i8>
  %w = bufferization.to_tensor %m restrict writable : memref<i8> to tensor<i8>
  %u = tensor.insert %v into %w[] : tensor<i8>
  %b = bufferization.to_buffer %u : tensor<i8> to memref<i8>
  %r = bufferization.to_tensor %b : memref<i8> to tensor<i8>
  return %r : tensor<i8>
}
// -----
// the buffer of a writable argument is the caller's to free
// expect: not proved
func.func @src(%t: tensor<i8> {bufferization.writable = true}) -> i8 {
  %c = tensor.extract %t[] : tensor<i8>
  return %c : i8
}
func.func @tgt(%t: tensor<i8> {bufferization.writable = true}) -> i8 {
  %b = bufferization.to_buffer %t : tensor<i8> to memref<i8>
  %c = memref.load %b[] : memref<i8>
  memref.dealloc %b : memref<i8>
  return %c : i8
}
