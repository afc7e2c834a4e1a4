// Infinity saturates in a format that lacks it, and the reason says that it shows bits
// expect: wrong-value
// says: is 7 in the source and 0 in the target, as bits of f4E2M1FN
func.func @src() -> f4E2M1FN {
  %infinity = arith.constant 0x7C00 : f16
  %r = arith.truncf %infinity : f16 to f4E2M1FN
  return %r : f4E2M1FN
}
func.func @tgt() -> f4E2M1FN {
  %r = arith.constant 0.0 : f4E2M1FN
  return %r : f4E2M1FN
}
