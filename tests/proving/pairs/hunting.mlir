// Infinity saturates in a format that lacks it, and the reason says that it shows bits
// expect: wrong-value
// says: is 6.0 in the source and 0.0 in the target
func.func @src() -> f4E2M1FN {
  %infinity = arith.constant 0x7C00 : f16
  %r = arith.truncf %infinity : f16 to f4E2M1FN
  return %r : f4E2M1FN
}
func.func @tgt() -> f4E2M1FN {
  %r = arith.constant 0.0 : f4E2M1FN
  return %r : f4E2M1FN
}
// -----
// An unsigned bound of a narrower type still excludes negative values
// expect: proved
func.func @src() -> i1 {
  %x = test.with_bounds {umin = 0 : i8, umax = 200 : i8, smin = -100 : i8, smax = 100 : i8} : i16
  %zero = arith.constant 0 : i16
  %r = arith.cmpi sge, %x, %zero : i16
  return %r : i1
}
func.func @tgt() -> i1 {
  %r = arith.constant true
  return %r : i1
}
// -----
// An unsigned bound of a wider type admits negative values
// expect: wrong-value
func.func @src() -> i1 {
  %x = test.with_bounds {umin = 0 : i16, umax = 255 : i16, smin = -100 : i16, smax = 100 : i16} : i8
  %zero = arith.constant 0 : i8
  %r = arith.cmpi sge, %x, %zero : i8
  return %r : i1
}
func.func @tgt() -> i1 {
  %r = arith.constant true
  return %r : i1
}
