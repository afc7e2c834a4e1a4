// A cast from a descriptor keeps no stride that its type contradicts
// expect: not proved
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
func.func @src(%m: memref<4xf32, strided<[2]>>, %i: index) -> f32 {
  %v = memref.load %m[%i] : memref<4xf32, strided<[2]>>
  return %v : f32
}
func.func @tgt(%m: memref<4xf32, strided<[2]>>, %i: index) -> f32 {
  %d = builtin.unrealized_conversion_cast %m : memref<4xf32, strided<[2]>> to !descriptor
  %n = builtin.unrealized_conversion_cast %d : !descriptor to memref<4xf32>
  %v = memref.load %n[%i] : memref<4xf32>
  return %v : f32
}
// -----
// Nor an offset
// expect: not proved
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
func.func @src(%m: memref<4xf32, strided<[1], offset: 3>>, %i: index) -> f32 {
  %v = memref.load %m[%i] : memref<4xf32, strided<[1], offset: 3>>
  return %v : f32
}
func.func @tgt(%m: memref<4xf32, strided<[1], offset: 3>>, %i: index) -> f32 {
  %d = builtin.unrealized_conversion_cast %m : memref<4xf32, strided<[1], offset: 3>> to !descriptor
  %n = builtin.unrealized_conversion_cast %d : !descriptor to memref<4xf32>
  %v = memref.load %n[%i] : memref<4xf32>
  return %v : f32
}
// -----
// A type that leaves them open takes the descriptor's
// expect: proved
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
func.func @src(%m: memref<4xf32, strided<[2], offset: 3>>, %i: index) -> f32 {
  %v = memref.load %m[%i] : memref<4xf32, strided<[2], offset: 3>>
  return %v : f32
}
func.func @tgt(%m: memref<4xf32, strided<[2], offset: 3>>, %i: index) -> f32 {
  %d = builtin.unrealized_conversion_cast %m : memref<4xf32, strided<[2], offset: 3>> to !descriptor
  %n = builtin.unrealized_conversion_cast %d : !descriptor to memref<?xf32, strided<[?], offset: ?>>
  %v = memref.load %n[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %v : f32
}
// -----
// An alloca is not better aligned than it says
// expect: not proved
// says: alignment of 1
func.func @src(%x: i32) -> i32 {
  return %x : i32
}
func.func @tgt(%x: i32) -> i32 {
  %one = "llvm.mlir.constant"() <{value = 1 : i64}> : () -> i64
  %p = "llvm.alloca"(%one) <{elem_type = i32, alignment = 1 : i64}> : (i64) -> !llvm.ptr
  "llvm.store"(%x, %p) <{alignment = 4 : i64}> : (i32, !llvm.ptr) -> ()
  return %x : i32
}
// -----
// Freeing one pointer from outside may free what another points to
// expect: not proved
// options: {"effort": 0.1}
"llvm.func"() <{sym_name = "free", function_type = !llvm.func<void (ptr)>}> ({}) : () -> ()
func.func @src(%allocated: !llvm.ptr, %aligned: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%aligned) : (!llvm.ptr) -> i32
  "llvm.call"(%allocated) <{callee = @free, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  return %v : i32
}
func.func @tgt(%allocated: !llvm.ptr, %aligned: !llvm.ptr) -> i32 {
  "llvm.call"(%allocated) <{callee = @free, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  %v = "llvm.load"(%aligned) : (!llvm.ptr) -> i32
  return %v : i32
}
// -----
// A load may move up across it
// expect: proved
"llvm.func"() <{sym_name = "free", function_type = !llvm.func<void (ptr)>}> ({}) : () -> ()
func.func @src(%allocated: !llvm.ptr, %aligned: !llvm.ptr) -> i32 {
  "llvm.call"(%allocated) <{callee = @free, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  %v = "llvm.load"(%aligned) : (!llvm.ptr) -> i32
  return %v : i32
}
func.func @tgt(%allocated: !llvm.ptr, %aligned: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%aligned) : (!llvm.ptr) -> i32
  "llvm.call"(%allocated) <{callee = @free, operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  return %v : i32
}
// -----
// The bound hides no truncation where the last obligation holds in lockstep
// expect: not proved
// options: {"effort": 0.1}
func.func @src(%t: tensor<?xi8>, %d: tensor<2xi8>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %q = arith.divsi %d, %d : tensor<2xi8>
  return %n : index
}
func.func @tgt(%t: tensor<?xi8>, %d: tensor<2xi8>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %square = affine.apply affine_map<()[s] -> (s * s)>()[%n]
  %low = arith.index_cast %n : index to i32
  %r = arith.index_castui %low : i32 to index
  %q = arith.divsi %d, %d : tensor<2xi8>
  %larger = arith.maxui %d, %q : tensor<2xi8>
  %unused = arith.divui %d, %larger : tensor<2xi8>
  return %r : index
}
// -----
// A pointer from outside may be misaligned
// expect: introduces-ub
func.func @src(%p: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%p) <{alignment = 1 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
func.func @tgt(%p: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%p) <{alignment = 4 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
// -----
// A claim of alignment may be dropped
// expect: proved
func.func @src(%p: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%p) <{alignment = 4 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
func.func @tgt(%p: !llvm.ptr) -> i32 {
  %v = "llvm.load"(%p) <{alignment = 1 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
// -----
// A pointer from outside may have elements before it
// expect: introduces-ub
func.func @src(%p: !llvm.ptr, %i: i32) -> i32 {
  %j = arith.extsi %i : i32 to i64
  %q = "llvm.getelementptr"(%p, %j) <{elem_type = i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
  %v = "llvm.load"(%q) <{alignment = 4 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
func.func @tgt(%p: !llvm.ptr, %i: i32) -> i32 {
  %j = arith.extui %i : i32 to i64
  %q = "llvm.getelementptr"(%p, %j) <{elem_type = i32, rawConstantIndices = array<i32: -2147483648>}> : (!llvm.ptr, i64) -> !llvm.ptr
  %v = "llvm.load"(%q) <{alignment = 4 : i64}> : (!llvm.ptr) -> i32
  return %v : i32
}
