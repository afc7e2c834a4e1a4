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
