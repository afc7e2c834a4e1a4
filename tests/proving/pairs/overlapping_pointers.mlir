// a pointer of another type may overlap
// expect: unsupported
// says: --distinct-memrefs
func.func @src(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  %r = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %r : i32
}
func.func @tgt(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  return %x : i32
}
// -----
// unless the user rules that out
// expect: proved
// options: {"distinct_memrefs": true}
func.func @src(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  %r = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %r : i32
}
func.func @tgt(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  return %x : i32
}
// -----
// or they are the aligned pointers of two memrefs' descriptors
// expect: proved
// says: different element types
func.func @src(%a: !llvm.ptr, %p: !llvm.ptr, %i: i64, %b: !llvm.ptr, %q: !llvm.ptr, %j: i64, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  %r = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %r : i32
}
func.func @tgt(%a: !llvm.ptr, %p: !llvm.ptr, %i: i64, %b: !llvm.ptr, %q: !llvm.ptr, %j: i64, %x: i32, %y: i8) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%y, %q) : (i8, !llvm.ptr) -> ()
  return %x : i32
}
// -----
// misaligned pointers may overlap in a part of an element
// expect: unsupported
func.func @src(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) -> i32 {
  "llvm.store"(%x, %p) <{alignment = 1 : i64}> : (i32, !llvm.ptr) -> ()
  "llvm.store"(%x, %q) <{alignment = 1 : i64}> : (i32, !llvm.ptr) -> ()
  %r = "llvm.load"(%p) <{alignment = 1 : i64}> : (!llvm.ptr) -> i32
  return %r : i32
}
func.func @tgt(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) -> i32 {
  "llvm.store"(%x, %p) <{alignment = 1 : i64}> : (i32, !llvm.ptr) -> ()
  "llvm.store"(%x, %q) <{alignment = 1 : i64}> : (i32, !llvm.ptr) -> ()
  return %x : i32
}
// -----
// aligned ones may not
// expect: proved
func.func @src(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%x, %q) : (i32, !llvm.ptr) -> ()
  %r = "llvm.load"(%p) : (!llvm.ptr) -> i32
  return %r : i32
}
func.func @tgt(%p: !llvm.ptr, %q: !llvm.ptr, %x: i32) -> i32 {
  "llvm.store"(%x, %p) : (i32, !llvm.ptr) -> ()
  "llvm.store"(%x, %q) : (i32, !llvm.ptr) -> ()
  return %x : i32
}
