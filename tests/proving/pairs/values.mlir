// A source that is always undefined proves nothing
// expect: vacuous
// says: division by zero
func.func @src(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divui %a, %zero : i32
  return %q : i32
}
func.func @tgt(%a: i32) -> i32 {
  return %a : i32
}
// -----
// A changed signature
// expect: unsupported
// says: signature changed
func.func @src(%a: i32) -> i32 {
  return %a : i32
}
func.func @tgt(%a: i64) -> i64 {
  return %a : i64
}
// -----
// An unknown attribute is never ignored
// expect: unsupported
// says: saturate
func.func @src(%a: i32) -> i32 {
  %r = arith.addi %a, %a : i32
  return %r : i32
}
func.func @tgt(%a: i32) -> i32 {
  %r = arith.addi %a, %a {saturate} : i32
  return %r : i32
}
// -----
// A select is no `and` where arguments may be poison
// expect: more-poison
// needs: poison-argument
// options: {"poison_inputs": true}
func.func @src(%a: i1, %b: i1) -> i1 {
  %false = arith.constant false
  %r = arith.select %a, %b, %false : i1
  return %r : i1
}
func.func @tgt(%a: i1, %b: i1) -> i1 {
  %r = arith.andi %a, %b : i1
  return %r : i1
}
// -----
// Only a huge index shows a cast to 32 bits
// expect: wrong-value
// needs: huge-value
func.func @src(%a: index) -> index {
  return %a : index
}
func.func @tgt(%a: index) -> index {
  %narrow = arith.index_castui %a : index to i40
  %r = arith.index_cast %narrow : i40 to index
  return %r : index
}
// -----
// With a 32-bit index, the cast is lossless
// expect: proved
// options: {"index_width": 32}
func.func @src(%a: index) -> index {
  return %a : index
}
func.func @tgt(%a: index) -> index {
  %narrow = arith.index_castui %a : index to i40
  %r = arith.index_cast %narrow : i40 to index
  return %r : index
}
// -----
// A branch on poison
// expect: introduces-ub
// needs: branch-on-poison
func.func @src(%a: i8, %b: i8) -> i8 {
  %sum = arith.addi %a, %b overflow<nsw> : i8
  %less = arith.cmpi slt, %sum, %a : i8
  %r = arith.select %less, %a, %b : i8
  return %r : i8
}
func.func @tgt(%a: i8, %b: i8) -> i8 {
  %sum = arith.addi %a, %b overflow<nsw> : i8
  %less = arith.cmpi slt, %sum, %a : i8
  %r = scf.if %less -> i8 {
    scf.yield %a : i8
  } else {
    scf.yield %b : i8
  }
  return %r : i8
}
// -----
// Float addition is not associative
// expect: wrong-value
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %a, %b : f16
  %r = arith.addf %x, %c : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %b, %c : f16
  %r = arith.addf %a, %x : f16
  return %r : f16
}
// -----
// Unless the source says so
// expect: proved
// says: reassoc
func.func @src(%a: f32, %b: f32, %c: f32) -> f32 {
  %x = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.addf %x, %c fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> f32 {
  %x = arith.addf %b, %c : f32
  %r = arith.addf %a, %x : f32
  return %r : f32
}
// -----
// Reassociation loses no operand
// expect: wrong-value
func.func @src(%a: f32, %b: f32, %c: f32) -> f32 {
  %x = arith.addf %a, %b fastmath<reassoc> : f32
  %r = arith.addf %x, %c fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> f32 {
  %x = arith.addf %b, %b : f32
  %r = arith.addf %a, %x : f32
  return %r : f32
}
// -----
// It does not reach into an op that lacks the flag
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %a, %b : f16
  %r = arith.addf %x, %c fastmath<reassoc> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %b, %c : f16
  %r = arith.addf %a, %x : f16
  return %r : f16
}
// -----
// The target may not gain a freedom
// expect: not proved
// says: reassoc
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %a, %b : f16
  %r = arith.addf %x, %c : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %a, %b fastmath<reassoc> : f16
  %r = arith.addf %x, %c fastmath<reassoc> : f16
  return %r : f16
}
// -----
// Contraction makes a fused multiply-add
// expect: proved
// says: contract
func.func @src(%a: f32, %b: f32, %c: f32) -> f32 {
  %x = arith.mulf %a, %b fastmath<contract> : f32
  %r = arith.addf %x, %c fastmath<contract> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> f32 {
  %r = math.fma %a, %b, %c : f32
  return %r : f32
}
// -----
// Reassociation alone does not
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.mulf %a, %b fastmath<reassoc> : f16
  %r = arith.addf %x, %c fastmath<reassoc> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %r = math.fma %a, %b, %c : f16
  return %r : f16
}
// -----
// The source may pick the zero that the target does
// expect: proved
func.func @src(%a: f32, %b: f32) -> f32 {
  %r = arith.minnumf %a, %b : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32) -> f32 {
  %r = arith.minnumf %b, %a : f32
  return %r : f32
}
// -----
// But one op picks once
// expect: wrong-value
// needs: signed-zero
func.func @src(%a: f32, %b: f32) -> (f32, f32) {
  %r = arith.minnumf %a, %b : f32
  return %r, %r : f32, f32
}
func.func @tgt(%a: f32, %b: f32) -> (f32, f32) {
  %r = arith.minnumf %a, %b : f32
  %tie = arith.cmpf oeq, %a, %b : f32
  %first = arith.select %tie, %a, %r : f32
  %second = arith.select %tie, %b, %r : f32
  return %first, %second : f32, f32
}
// -----
// Library functions may differ in their last digits
// expect: not proved
func.func @src(%a: f32) -> f32 {
  %r = math.expm1 %a : f32
  return %r : f32
}
func.func @tgt(%a: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %e = math.exp %a : f32
  %r = arith.subf %e, %one : f32
  return %r : f32
}
// -----
// They are not all the same function
// expect: wrong-value
func.func @src(%a: f32) -> f32 {
  %r = math.sin %a : f32
  return %r : f32
}
func.func @tgt(%a: f32) -> f32 {
  %r = math.cos %a : f32
  return %r : f32
}
// -----
// One wrong cell in a huge tensor
// expect: wrong-value
func.func @src(%t: tensor<100000x100000xi32>) -> tensor<100000x100000xi32> {
  return %t : tensor<100000x100000xi32>
}
func.func @tgt(%t: tensor<100000x100000xi32>) -> tensor<100000x100000xi32> {
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    %row = arith.constant 77777 : index
    %hit = arith.cmpi eq, %i, %row : index
    %x = tensor.extract %t[%i, %j] : tensor<100000x100000xi32>
    %y = arith.extui %hit : i1 to i32
    %z = arith.addi %x, %y : i32
    tensor.yield %z : i32
  } : tensor<100000x100000xi32>
  return %r : tensor<100000x100000xi32>
}
// -----
// Two ops pick apart
// expect: not proved
func.func @src(%a: f32, %b: f32) -> (f32, f32) {
  %r = arith.minnumf %a, %b : f32
  %s = arith.minnumf %a, %b : f32
  return %r, %s : f32, f32
}
func.func @tgt(%a: f32, %b: f32) -> (f32, f32) {
  %r = arith.minnumf %a, %b : f32
  %s = arith.minnumf %b, %a : f32
  return %r, %s : f32, f32
}
// -----
// Reassociation may fold constants
// expect: proved
func.func @src(%a: f32) -> f32 {
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %t = arith.addf %a, %f1 fastmath<reassoc> : f32
  %r = arith.addf %t, %f2 fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32) -> f32 {
  %f3 = arith.constant 3.0 : f32
  %r = arith.addf %a, %f3 fastmath<reassoc> : f32
  return %r : f32
}
// -----
// But only to their sum
// expect: wrong-value
func.func @src(%a: f32) -> f32 {
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %t = arith.addf %a, %f1 fastmath<reassoc> : f32
  %r = arith.addf %t, %f2 fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32) -> f32 {
  %f3 = arith.constant 4.0 : f32
  %r = arith.addf %a, %f3 fastmath<reassoc> : f32
  return %r : f32
}
// -----
// A NaN's payload refutes nothing
// expect: not proved
func.func @src(%x: i32) -> i32 {
  return %x : i32
}
func.func @tgt(%x: i32) -> i32 {
  %f = arith.bitcast %x : i32 to f32
  %r = arith.bitcast %f : f32 to i32
  return %r : i32
}
// -----
// A sum that starts from +0.0 differs only in the sign of a zero, which is told and not refuted
// expect: unknown
// says: --fastmath nsz
func.func @src(%v: vector<4xf32>, %acc: f32) -> f32 {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<4xf32> to f32
  return %r : f32
}
func.func @tgt(%v: vector<4xf32>, %acc: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %part = vector.multi_reduction <add>, %v, %zero [0] : vector<4xf32> to f32
  %r = arith.addf %part, %acc : f32
  return %r : f32
}
// -----
// The sign of a zero hides no fault that only the solver finds
// expect: introduces-ub
func.func @src(%v: vector<4xf32>, %acc: f32, %n: i32) -> f32 {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<4xf32> to f32
  return %r : f32
}
func.func @tgt(%v: vector<4xf32>, %acc: f32, %n: i32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %a = arith.constant 1000 : i32
  %b = arith.constant 777 : i32
  %sum = arith.addi %a, %b : i32
  %gap = arith.subi %n, %sum : i32
  %q = arith.divui %a, %gap : i32
  %part = vector.multi_reduction <add>, %v, %zero [0] : vector<4xf32> to f32
  %r = arith.addf %part, %acc : f32
  return %r : f32
}
