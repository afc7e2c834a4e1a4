// Undefined behaviour may not move above a call, which may never return
// expect: introduces-ub
func.func private @g()
func.func @src(%a: i32, %b: i32) -> i32 {
  func.call @g() : () -> ()
  %q = arith.divui %a, %b : i32
  return %q : i32
}
func.func @tgt(%a: i32, %b: i32) -> i32 {
  %q = arith.divui %a, %b : i32
  func.call @g() : () -> ()
  return %q : i32
}
// -----
// It may move below one
// expect: proved
func.func private @g()
func.func @src(%a: i32, %b: i32) -> i32 {
  %q = arith.divui %a, %b : i32
  func.call @g() : () -> ()
  return %q : i32
}
func.func @tgt(%a: i32, %b: i32) -> i32 {
  func.call @g() : () -> ()
  %q = arith.divui %a, %b : i32
  return %q : i32
}
// -----
// A call before undefined behaviour still counts
// expect: wrong-effects
func.func private @g(i32)
func.func @src(%a: i32, %b: i32) -> i32 {
  func.call @g(%b) : (i32) -> ()
  %q = arith.divui %a, %b : i32
  return %q : i32
}
func.func @tgt(%a: i32, %b: i32) -> i32 {
  %one = arith.constant 1 : i32
  %positive = arith.maxui %b, %one : i32
  func.call @g(%positive) : (i32) -> ()
  %q = arith.divui %a, %b : i32
  return %q : i32
}
// -----
// Two calls need not give one result
// expect: wrong-value
func.func private @g() -> i32
func.func @src() -> i32 {
  %a = func.call @g() : () -> i32
  %b = func.call @g() : () -> i32
  return %b : i32
}
func.func @tgt() -> i32 {
  %a = func.call @g() : () -> i32
  %b = func.call @g() : () -> i32
  return %a : i32
}
// -----
// Unless the function is pure
// expect: proved
// options: {"pure": ["g*"]}
// says: @g is a function of its operands
func.func private @g(i32) -> i32
func.func @src(%x: i32) -> i32 {
  %a = func.call @g(%x) : (i32) -> i32
  %b = func.call @g(%x) : (i32) -> i32
  return %b : i32
}
func.func @tgt(%x: i32) -> i32 {
  %a = func.call @g(%x) : (i32) -> i32
  return %a : i32
}
// -----
// An assertion may not be dropped
// expect: wrong-effects
func.func @src(%ok: i1) {
  cf.assert %ok, "bad"
  return
}
func.func @tgt(%ok: i1) {
  return
}
// -----
// What an assertion says holds after it
// expect: proved
func.func @src(%ok: i1) -> i1 {
  cf.assert %ok, "bad"
  return %ok : i1
}
func.func @tgt(%ok: i1) -> i1 {
  cf.assert %ok, "bad"
  %true = arith.constant true
  return %true : i1
}
// -----
// An op with no encoding may stand in a proof
// expect: proved
// says: mystery.op has no encoding
func.func @src(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %b = arith.addi %a, %zero : i32
  %r = "mystery.op"(%b) : (i32) -> i32
  return %r : i32
}
func.func @tgt(%a: i32) -> i32 {
  %r = "mystery.op"(%a) : (i32) -> i32
  return %r : i32
}
// -----
// It is never the ground of a refutation
// expect: unsupported
// says: mystery.op
func.func @src(%a: i32) -> i32 {
  %r = "mystery.op"(%a) : (i32) -> i32
  return %r : i32
}
func.func @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// Its result may be poison
// expect: unsupported
func.func @src(%a: i32) -> i32 {
  %r = "mystery.op"(%a) : (i32) -> i32
  return %a : i32
}
func.func @tgt(%a: i32) -> i32 {
  %r = "mystery.op"(%a) : (i32) -> i32
  %zero = arith.subi %r, %r : i32
  %b = arith.addi %a, %zero : i32
  return %b : i32
}
// -----
// A test op is opaque, and so are its attributes
// expect: wrong-effects
// needs: opaque-op
func.func @src() {
  "test.use"() {mode = 1} : () -> ()
  return
}
func.func @tgt() {
  "test.use"() {mode = 2} : () -> ()
  return
}
// -----
// Whether an opaque op may take another type is not known
// expect: unsupported
// says: types of the opaque op test.use changed
func.func @src(%t: tensor<4xi32>) {
  %u = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  "test.use"(%u) : (tensor<?xi32>) -> ()
  return
}
func.func @tgt(%t: tensor<4xi32>) {
  "test.use"(%t) : (tensor<4xi32>) -> ()
  return
}
// -----
// Recursion, by induction on its depth
// expect: proved
func.func @src(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %more = arith.cmpi sgt, %n, %zero : i32
  %r = scf.if %more -> i32 {
    %m = arith.subi %n, %one : i32
    %inner = func.call @src(%m) : (i32) -> i32
    %p = arith.muli %inner, %n : i32
    scf.yield %p : i32
  } else {
    scf.yield %one : i32
  }
  return %r : i32
}
func.func @tgt(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi slt, %n, %one : i32
  %r = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %m = arith.subi %n, %one : i32
    %inner = func.call @tgt(%m) : (i32) -> i32
    %p = arith.muli %n, %inner : i32
    scf.yield %p : i32
  }
  return %r : i32
}
// -----
// Induction does not excuse a recursion that never ends
// expect: not proved
func.func @src(%n: i32) -> i32 {
  return %n : i32
}
func.func @tgt(%n: i32) -> i32 {
  %r = func.call @tgt(%n) : (i32) -> i32
  return %n : i32
}
// -----
// Calls may not move into a parallel loop
// expect: not proved
func.func private @g(index)
func.func @src(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @g(%i) : (index) -> ()
  }
  return
}
func.func @tgt(%n: index) {
  scf.forall (%i) in (%n) {
    func.call @g(%i) : (index) -> ()
  }
  return
}
// -----
// Those of a parallel loop may come in any order
// expect: not proved
func.func private @g(index)
func.func @src() {
  scf.forall (%i) in (2) {
    func.call @g(%i) : (index) -> ()
  }
  return
}
func.func @tgt() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  func.call @g(%c1) : (index) -> ()
  func.call @g(%c0) : (index) -> ()
  return
}
