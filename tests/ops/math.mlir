// args: [2.5]
// args: [-0.5]
func.func @exact(%a: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32) {
  %0 = math.absf %a : f32
  %1 = math.ceil %a : f32
  %2 = math.floor %a : f32
  %3 = math.trunc %a : f32
  %4 = math.round %a : f32
  %5 = math.roundeven %a : f32
  %6 = math.sqrt %a : f32
  %7 = math.rsqrt %a : f32
  return %0, %1, %2, %3, %4, %5, %6, %7 : f32, f32, f32, f32, f32, f32, f32, f32
}

// args: [-1.0]
// args: [-1000.0]
func.func @trigonometric(%a: f64) -> (f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) {
  %0 = math.sin %a : f64
  %1 = math.cos %a : f64
  %2 = math.tan %a : f64
  %3 = math.asin %a : f64
  %4 = math.acos %a : f64
  %5 = math.atan %a : f64
  %6 = math.sinh %a : f64
  %7 = math.cosh %a : f64
  %8 = math.tanh %a : f64
  %9 = math.asinh %a : f64
  %10 = math.acosh %a : f64
  %11 = math.atanh %a : f64
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64
}

// args: [-1.0]
// args: [-0.0]
func.func @exponential(%a: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %0 = math.exp %a : f32
  %1 = math.exp2 %a : f32
  %2 = math.expm1 %a : f32
  %3 = math.log %a : f32
  %4 = math.log2 %a : f32
  %5 = math.log10 %a : f32
  %6 = math.log1p %a : f32
  %7 = math.cbrt %a : f32
  %8 = math.erf %a : f32
  %9 = math.erfc %a : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// args: [-0.0, -3.0]
// args: [-2.0, 1e10]
// args: [-1e300, 3.0]
// args: [-2.0, 0.5]
// args: [2.0, 0.5]
func.func @of_two(%a: f64, %b: f64) -> (f64, f64) {
  %0 = math.atan2 %a, %b : f64
  %1 = math.powf %a, %b : f64
  return %0, %1 : f64, f64
}

func.func @copysign(%a: f32, %b: i8) -> (f32) {
  %sign = arith.sitofp %b : i8 to f32
  %0 = math.copysign %a, %sign : f32
  return %0 : f32
}

func.func @of_three(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = math.fma %a, %b, %c : f32
  %1 = math.clampf %a to [%b, %c] : f32
  return %0, %1 : f32, f32
}

func.func @sincos(%a: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %0:2 = math.sincos %a : vector<2xf32>
  return %0#0, %0#1 : vector<2xf32>, vector<2xf32>
}

func.func @fpowi(%a: i8, %b: i3) -> (f64) {
  %base = arith.sitofp %a : i8 to f64
  %exponent = arith.extsi %b : i3 to i32
  %0 = math.fpowi %base, %exponent : f64, i32
  return %0 : f64
}

func.func @classes(%a: f32) -> (i1, i1) {
  %0 = math.isnan %a : f32
  %1 = math.isfinite %a : f32
  return %0, %1 : i1, i1
}

// not run: they have no lowering to LLVM
func.func @more_classes(%a: f32) -> (i1, i1) {
  %0 = math.isinf %a : f32
  %1 = math.isnormal %a : f32
  return %0, %1 : i1, i1
}

func.func @integers(%a: i16) -> (i16, i16, i16, i16) {
  %0 = math.absi %a : i16
  %1 = math.ctlz %a : i16
  %2 = math.cttz %a : i16
  %3 = math.ctpop %a : i16
  return %0, %1, %2, %3 : i16, i16, i16, i16
}

// args: [-1, -3]
func.func @ipowi(%a: i32, %b: i32) -> (i32) {
  %0 = math.ipowi %a, %b : i32
  return %0 : i32
}
