// arithmetic that is emulated in a wide type
// expect: proved
func.func @src(%x: bf16, %y: bf16) -> (bf16) {
  %c3_0_bf16 = arith.constant 3.00000000000000000e+00 : bf16
  %0 = arith.mulf %x, %y : bf16
  %1 = arith.negf %0 : bf16
  %2 = arith.divf %1, %c3_0_bf16 : bf16
  %3 = math.sqrt %2 : bf16
  %4 = arith.subf %3, %y : bf16
  return %4 : bf16
}
func.func @tgt(%x: bf16, %y: bf16) -> (bf16) {
  %c3_0_f32 = arith.constant 3.00000000000000000e+00 : f32
  %0 = arith.extf %x : bf16 to f32
  %1 = arith.extf %y : bf16 to f32
  %2 = arith.mulf %0, %1 : f32
  %3 = arith.negf %2 : f32
  %4 = arith.truncf %3 : f32 to bf16
  %5 = arith.extf %4 : bf16 to f32
  %6 = arith.divf %5, %c3_0_f32 : f32
  %7 = arith.truncf %6 : f32 to bf16
  %8 = arith.extf %7 : bf16 to f32
  %9 = math.sqrt %8 : f32
  %10 = arith.truncf %9 : f32 to bf16
  %11 = arith.extf %10 : bf16 to f32
  %12 = arith.extf %y : bf16 to f32
  %13 = arith.subf %11, %12 : f32
  %14 = arith.truncf %13 : f32 to bf16
  return %14 : bf16
}
// -----
// a quotient of floats that were promoted to doubles
// expect: proved
func.func @src(%x: f32, %y: f32) -> (f32) {
  %0 = arith.extf %x : f32 to f64
  %1 = arith.extf %y : f32 to f64
  %2 = arith.divf %0, %1 : f64
  %3 = arith.truncf %2 : f64 to f32
  return %3 : f32
}
func.func @tgt(%x: f32, %y: f32) -> (f32) {
  %0 = arith.divf %x, %y : f32
  return %0 : f32
}
// -----
// a narrowed product whose constant does not fit
// expect: wrong-value
func.func @src(%x: f32) -> (f32) {
  %c0_1_f64 = arith.constant 1.00000000000000006e-01 : f64
  %0 = arith.extf %x : f32 to f64
  %1 = arith.mulf %0, %c0_1_f64 : f64
  %2 = arith.truncf %1 : f64 to f32
  return %2 : f32
}
func.func @tgt(%x: f32) -> (f32) {
  %c0_1_f32 = arith.constant 1.00000000000000006e-01 : f32
  %0 = arith.mulf %x, %c0_1_f32 : f32
  return %0 : f32
}
// -----
// two narrowed operations, which round once more
// expect: wrong-value
func.func @src(%x: f16, %y: f16) -> (f16) {
  %0 = arith.extf %x : f16 to f32
  %1 = arith.extf %y : f16 to f32
  %2 = arith.mulf %0, %1 : f32
  %3 = arith.extf %x : f16 to f32
  %4 = arith.addf %2, %3 : f32
  %5 = arith.truncf %4 : f32 to f16
  return %5 : f16
}
func.func @tgt(%x: f16, %y: f16) -> (f16) {
  %0 = arith.mulf %x, %y : f16
  %1 = arith.addf %0, %x : f16
  return %1 : f16
}
// -----
// a widened product that underflows in both formats is rounded twice
// expect: wrong-value
func.func @src(%a: tf32) -> tf32 {
  %b = arith.constant 0.0017242431640625 : tf32
  %c = arith.mulf %a, %b : tf32
  return %c : tf32
}
func.func @tgt(%a: tf32) -> tf32 {
  %x = arith.extf %a : tf32 to f32
  %y = arith.constant 0.0017242431640625 : f32
  %z = arith.mulf %x, %y : f32
  %c = arith.truncf %z : f32 to tf32
  return %c : tf32
}
// -----
// the flags of a cast are not those of the sum that it narrows
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.extf %a : f16 to f32
  %y = arith.extf %b : f16 to f32
  %z = arith.addf %x, %y : f32
  %s = arith.truncf %z fastmath<reassoc> : f32 to f16
  %r = arith.addf %s, %c fastmath<reassoc> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %s = arith.addf %b, %c : f16
  %r = arith.addf %a, %s : f16
  return %r : f16
}
// -----
// nor of a sum that is cast there and back
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %x = arith.addf %a, %b : f16
  %z = arith.extf %x : f16 to f32
  %s = arith.truncf %z fastmath<reassoc> : f32 to f16
  %r = arith.addf %s, %c fastmath<reassoc> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %s = arith.addf %b, %c : f16
  %r = arith.addf %a, %s : f16
  return %r : f16
}
// -----
// nor does a product by one lend its flags
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> f16 {
  %one = arith.constant 1.0 : f16
  %x = arith.addf %a, %b : f16
  %s = arith.mulf %x, %one fastmath<reassoc> : f16
  %r = arith.addf %s, %c fastmath<reassoc> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> f16 {
  %s = arith.addf %b, %c : f16
  %r = arith.addf %a, %s : f16
  return %r : f16
}
// -----
// nor one that only a loop's summary shows to be by one
// expect: not proved
func.func @src(%n: index, %a: f32, %b: f32, %c: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %ab = arith.addf %a, %b fastmath<reassoc> : f32
  %abc = arith.addf %ab, %c : f32
  %k, %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %one, %s = %a) -> (f32, f32) {
    %v = arith.mulf %abc, %u fastmath<reassoc> : f32
    scf.yield %u, %v : f32, f32
  }
  return %r : f32
}
func.func @tgt(%n: index, %a: f32, %b: f32, %c: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %bc = arith.addf %b, %c : f32
  %abc = arith.addf %a, %bc : f32
  %g = arith.cmpi sgt, %n, %c0 : index
  %r = arith.select %g, %abc, %a : f32
  return %r : f32
}
// -----
// a rounded constant is not the product that an fma keeps whole
// expect: wrong-value
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 0.3 : f32
  %r = arith.addf %a, %k fastmath<contract> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  %p = arith.constant 0.1 : f32
  %q = arith.constant 3.0 : f32
  %r = math.fma %p, %q, %a : f32
  return %r : f32
}
// -----
// an fma by one does not lend its flags to a sum
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> (f16) {
  %k = arith.constant 1.0 : f16
  %s = arith.addf %a, %b : f16
  %r = math.fma %s, %k, %c fastmath<reassoc,contract> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> (f16) {
  %s = arith.addf %b, %c : f16
  %r = arith.addf %a, %s : f16
  return %r : f16
}
// -----
// nor to a product
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> (f16) {
  %k = arith.constant 1.0 : f16
  %s = arith.mulf %a, %b : f16
  %r = math.fma %s, %k, %c fastmath<reassoc,contract> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> (f16) {
  %r = math.fma %a, %b, %c : f16
  return %r : f16
}
// -----
// a product by one does not make a library function approximate
// expect: not proved
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 1.0 : f32
  %s = math.exp %a : f32
  %r = arith.mulf %s, %k fastmath<afn> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  %r = math.exp %a fastmath<afn> : f32
  return %r : f32
}
// -----
// nor lets a cast be contracted
// expect: not proved
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 1.0 : f16
  %s = arith.truncf %a : f32 to f16
  %m = arith.mulf %s, %k fastmath<contract> : f16
  %r = arith.extf %m fastmath<contract> : f16 to f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  return %a : f32
}
// -----
// a free order does not regroup Kahan's compensation
// expect: wrong-value
func.func @src(%x: tensor<?xf32>, %s: tensor<f32>, %e: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%x : tensor<?xf32>) outs(%s, %e : tensor<f32>, tensor<f32>) {
  ^bb0(%v: f32, %sum: f32, %err: f32):
  %y = arith.subf %v, %err : f32
  %t = arith.addf %sum, %y : f32
  %d = arith.subf %t, %sum : f32
  %c = arith.subf %d, %y : f32
  linalg.yield %t, %c : f32, f32
  } -> (tensor<f32>, tensor<f32>)
  return %r#0, %r#1 : tensor<f32>, tensor<f32>
}
func.func @tgt(%x: tensor<?xf32>, %s: tensor<f32>, %e: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%x : tensor<?xf32>) outs(%s, %e : tensor<f32>, tensor<f32>) {
  ^bb0(%v: f32, %sum: f32, %err: f32):
  %y = arith.subf %v, %err : f32
  %t = arith.addf %sum, %y : f32
  %d = arith.subf %t, %y : f32
  %c = arith.subf %d, %sum : f32
  linalg.yield %t, %c : f32, f32
  } -> (tensor<f32>, tensor<f32>)
  return %r#0, %r#1 : tensor<f32>, tensor<f32>
}
// -----
// a regrouped quotient of small integers may round
// expect: not proved
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 41.0 : f32
  %s = arith.mulf %a, %k fastmath<reassoc> : f32
  %r = arith.divf %s, %k fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 41.0 : f32
  %s = arith.divf %a, %k fastmath<reassoc> : f32
  %r = arith.mulf %s, %k fastmath<reassoc> : f32
  return %r : f32
}
// -----
// and so may a root that is split
// expect: not proved
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %s = arith.mulf %a, %a fastmath<reassoc> : f32
  %r = math.sqrt %s fastmath<reassoc> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  %m = math.absf %a : f32
  %s = math.sqrt %m fastmath<reassoc> : f32
  %r = arith.mulf %s, %s fastmath<reassoc> : f32
  return %r : f32
}
// -----
// a distributed product may outgrow the source's small integers
// expect: not proved
func.func @src(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 5001.0 : f32
  %s = arith.subf %a, %b fastmath<reassoc,nsz> : f32
  %u = arith.addf %s, %k fastmath<reassoc,nsz> : f32
  %v = arith.subf %u, %k fastmath<reassoc,nsz> : f32
  %r = arith.mulf %v, %k fastmath<reassoc,nsz> : f32
  return %r : f32
}
func.func @tgt(%a: f32, %b: f32, %c: f32) -> (f32) {
  %k = arith.constant 5001.0 : f32
  %s = arith.subf %a, %b : f32
  %u = arith.addf %s, %k : f32
  %v = arith.mulf %u, %k : f32
  %w = arith.mulf %k, %k : f32
  %r = arith.subf %v, %w : f32
  return %r : f32
}
// -----
// and regrouped factors may overflow before they meet a zero
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> (f16) {
  %k = arith.constant 300.0 : f16
  %s = arith.mulf %a, %k fastmath<reassoc> : f16
  %t = arith.mulf %s, %k fastmath<reassoc> : f16
  %r = arith.mulf %t, %b : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> (f16) {
  %k = arith.constant 300.0 : f16
  %s = arith.mulf %k, %k : f16
  %t = arith.mulf %s, %a : f16
  %u = arith.addf %t, %t : f16
  %h = arith.constant 0.5 : f16
  %w = arith.mulf %u, %h : f16
  %r = arith.mulf %w, %b : f16
  return %r : f16
}
// -----
// a permitted rounding may make a divisor zero
// expect: not proved
func.func @src(%a: f32) -> (i32) {
  %k = arith.constant 1.0e8 : f32
  %s = arith.addf %a, %k fastmath<reassoc> : f32
  %t = arith.subf %s, %k fastmath<reassoc> : f32
  %i = arith.fptosi %t : f32 to i32
  %one = arith.constant 1 : i32
  %d = arith.subi %i, %one : i32
  %q = arith.divsi %one, %d : i32
  return %q : i32
}
func.func @tgt(%a: f32) -> (i32) {
  %k = arith.constant 1.0e8 : f32
  %s = arith.subf %k, %k : f32
  %t = arith.addf %s, %a : f32
  %i = arith.fptosi %t : f32 to i32
  %one = arith.constant 1 : i32
  %d = arith.subi %i, %one : i32
  %q = arith.divsi %one, %d : i32
  return %q : i32
}
// -----
// the flags of a reduction hold of its only lane
// expect: more-poison
func.func @src(%v: vector<1xf32>) -> f32 {
  %r = vector.extract %v[0] : f32 from vector<1xf32>
  return %r : f32
}
func.func @tgt(%v: vector<1xf32>) -> f32 {
  %r = vector.reduction <maxnumf>, %v fastmath<nnan> : vector<1xf32> into f32
  return %r : f32
}
// -----
// casts are contracted behind an absolute value
// expect: proved
func.func @src(%a: f32) -> (f32) {
  %s = math.absf %a : f32
  %t = arith.truncf %s fastmath<contract> : f32 to f16
  %r = arith.extf %t fastmath<contract> : f16 to f32
  return %r : f32
}
func.func @tgt(%a: f32) -> (f32) {
  %r = math.absf %a : f32
  return %r : f32
}
// -----
// contracted casts keep the absolute value
// expect: wrong-value
func.func @src(%a: f32) -> (f32) {
  %s = math.absf %a : f32
  %t = arith.truncf %s fastmath<contract> : f32 to f16
  %r = arith.extf %t fastmath<contract> : f16 to f32
  return %r : f32
}
func.func @tgt(%a: f32) -> (f32) {
  return %a : f32
}
// -----
// casts behind an absolute value are contracted only if both allow it
// expect: not proved
func.func @src(%a: f32) -> (f32) {
  %s = math.absf %a : f32
  %t = arith.truncf %s : f32 to f16
  %r = arith.extf %t fastmath<contract> : f16 to f32
  return %r : f32
}
func.func @tgt(%a: f32) -> (f32) {
  %r = math.absf %a : f32
  return %r : f32
}
// -----
// later casts with contract do not free an earlier one
// expect: not proved
func.func @src(%x: f64) -> f64 {
  %t = arith.truncf %x : f64 to f16
  %u = arith.extf %t : f16 to f32
  %v = arith.truncf %u fastmath<contract> : f32 to f16
  %e = arith.extf %v fastmath<contract> : f16 to f64
  return %e : f64
}
func.func @tgt(%x: f64) -> f64 {
  return %x : f64
}
// -----
// contract does not split an fma
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> (f16) {
  %r = math.fma %a, %b, %c fastmath<contract> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> (f16) {
  %p = arith.mulf %a, %b fastmath<contract> : f16
  %r = arith.addf %p, %c fastmath<contract> : f16
  return %r : f16
}
// -----
// nor does it make one an fmuladd
// expect: not proved
func.func @src(%a: f16, %b: f16, %c: f16) -> (f16) {
  %r = math.fma %a, %b, %c fastmath<contract> : f16
  return %r : f16
}
func.func @tgt(%a: f16, %b: f16, %c: f16) -> (f16) {
  %r = "llvm.intr.fmuladd"(%a, %b, %c) : (f16, f16, f16) -> f16
  return %r : f16
}
