func.func @total(%a: i8, %b: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %0 = arith.addi %a, %b : i8
  %1 = arith.subi %a, %b : i8
  %2 = arith.muli %a, %b : i8
  %3 = arith.andi %a, %b : i8
  %4 = arith.ori %a, %b : i8
  %5 = arith.xori %a, %b : i8
  %6 = arith.minsi %a, %b : i8
  %7 = arith.maxsi %a, %b : i8
  %8 = arith.minui %a, %b : i8
  %9 = arith.maxui %a, %b : i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @total_on_booleans(%a: i1, %b: i1) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %0 = arith.addi %a, %b : i1
  %1 = arith.subi %a, %b : i1
  %2 = arith.muli %a, %b : i1
  %3 = arith.andi %a, %b : i1
  %4 = arith.ori %a, %b : i1
  %5 = arith.xori %a, %b : i1
  %6 = arith.minsi %a, %b : i1
  %7 = arith.maxsi %a, %b : i1
  %8 = arith.minui %a, %b : i1
  %9 = arith.maxui %a, %b : i1
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

func.func @odd_width(%a: i37, %b: i37) -> (i37, i37, i37) {
  %0 = arith.addi %a, %b : i37
  %1 = arith.muli %a, %b : i37
  %2 = arith.minui %a, %b : i37
  return %0, %1, %2 : i37, i37, i37
}

// args: [-128, 6]
// args: [-7, 2]
// args: [7, -2]
func.func @signed_division(%a: i8, %b: i8) -> (i8, i8, i8, i8) {
  %0 = arith.divsi %a, %b : i8
  %1 = arith.ceildivsi %a, %b : i8
  %2 = arith.floordivsi %a, %b : i8
  %3 = arith.remsi %a, %b : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

func.func @unsigned_division(%a: i64, %b: i64) -> (i64, i64, i64) {
  %0 = arith.divui %a, %b : i64
  %1 = arith.ceildivui %a, %b : i64
  %2 = arith.remui %a, %b : i64
  return %0, %1, %2 : i64, i64, i64
}

// args: [-31, 5]
func.func @shifts(%a: i6, %b: i6) -> (i6, i6, i6) {
  %0 = arith.shli %a, %b : i6
  %1 = arith.shrsi %a, %b : i6
  %2 = arith.shrui %a, %b : i6
  return %0, %1, %2 : i6, i6, i6
}

func.func @promises(%a: i4, %b: i4) -> (i4, i4, i4, i4, i4, i4, i4, i4) {
  %0 = arith.addi %a, %b overflow<nsw> : i4
  %1 = arith.subi %a, %b overflow<nuw> : i4
  %2 = arith.muli %a, %b overflow<nsw, nuw> : i4
  %3 = arith.shli %a, %b overflow<nuw> : i4
  %4 = arith.shrsi %a, %b exact : i4
  %5 = arith.shrui %a, %b exact : i4
  %6 = arith.divsi %a, %b exact : i4
  %7 = arith.divui %a, %b exact : i4
  return %0, %1, %2, %3, %4, %5, %6, %7 : i4, i4, i4, i4, i4, i4, i4, i4
}

func.func @extended(%a: i16, %b: i16) -> (i16, i1, i16, i16, i16, i16) {
  %0:2 = arith.addui_extended %a, %b : i16, i1
  %1:2 = arith.mulsi_extended %a, %b : i16
  %2:2 = arith.mului_extended %a, %b : i16
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1 : i16, i1, i16, i16, i16, i16
}

func.func @cmpi(%a: i3, %b: i3) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %0 = arith.cmpi eq, %a, %b : i3
  %1 = arith.cmpi ne, %a, %b : i3
  %2 = arith.cmpi slt, %a, %b : i3
  %3 = arith.cmpi sle, %a, %b : i3
  %4 = arith.cmpi sgt, %a, %b : i3
  %5 = arith.cmpi sge, %a, %b : i3
  %6 = arith.cmpi ult, %a, %b : i3
  %7 = arith.cmpi ule, %a, %b : i3
  %8 = arith.cmpi ugt, %a, %b : i3
  %9 = arith.cmpi uge, %a, %b : i3
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

// args: ["nan", 1.0]
// args: [0.0, -0.0]
func.func @cmpf(%a: f32, %b: f32) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %0 = arith.cmpf false, %a, %b : f32
  %1 = arith.cmpf oeq, %a, %b : f32
  %2 = arith.cmpf ogt, %a, %b : f32
  %3 = arith.cmpf oge, %a, %b : f32
  %4 = arith.cmpf olt, %a, %b : f32
  %5 = arith.cmpf ole, %a, %b : f32
  %6 = arith.cmpf one, %a, %b : f32
  %7 = arith.cmpf ord, %a, %b : f32
  %8 = arith.cmpf ueq, %a, %b : f32
  %9 = arith.cmpf ugt, %a, %b : f32
  %10 = arith.cmpf uge, %a, %b : f32
  %11 = arith.cmpf ult, %a, %b : f32
  %12 = arith.cmpf ule, %a, %b : f32
  %13 = arith.cmpf une, %a, %b : f32
  %14 = arith.cmpf uno, %a, %b : f32
  %15 = arith.cmpf true, %a, %b : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

// args: [-0.0, 0.0]
// args: [0.0, -0.0]
// args: ["nan", 1.0]
// args: [1.0, "nan"]
func.func @floats(%a: f32, %b: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %0 = arith.addf %a, %b : f32
  %1 = arith.subf %a, %b : f32
  %2 = arith.mulf %a, %b : f32
  %3 = arith.divf %a, %b : f32
  %4 = arith.maximumf %a, %b : f32
  %5 = arith.minimumf %a, %b : f32
  %6 = arith.maxnumf %a, %b : f32
  %7 = arith.minnumf %a, %b : f32
  %8 = arith.remf %a, %b : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : f32, f32, f32, f32, f32, f32, f32, f32, f32
}

func.func @doubles(%a: f64, %b: f64) -> (f64, f64, f64, f64) {
  %0 = arith.addf %a, %b : f64
  %1 = arith.mulf %a, %b : f64
  %2 = arith.divf %a, %b : f64
  %3 = arith.remf %a, %b : f64
  return %0, %1, %2, %3 : f64, f64, f64, f64
}

func.func @halves(%a: f16, %b: f16) -> (f16, f16, f16) {
  %0 = arith.addf %a, %b : f16
  %1 = arith.mulf %a, %b : f16
  %2 = arith.divf %a, %b : f16
  return %0, %1, %2 : f16, f16, f16
}

func.func @fastmath(%a: f32, %b: f32) -> (f32, f32, f32, i1) {
  %0 = arith.addf %a, %b fastmath<nnan, ninf> : f32
  %1 = arith.mulf %a, %b fastmath<fast> : f32
  %2 = arith.negf %a fastmath<nsz> : f32
  %3 = arith.cmpf olt, %a, %b fastmath<nnan> : f32
  return %0, %1, %2, %3 : f32, f32, f32, i1
}

func.func @from_integer(%a: i32) -> (i64, i40, i5, i8, i8, index, index, f32, f32, f64, f32) {
  %0 = arith.extsi %a : i32 to i64
  %1 = arith.extui %a : i32 to i40
  %2 = arith.trunci %a : i32 to i5
  %3 = arith.trunci %a overflow<nsw> : i32 to i8
  %4 = arith.trunci %a overflow<nuw> : i32 to i8
  %5 = arith.index_cast %a : i32 to index
  %6 = arith.index_castui %a : i32 to index
  %7 = arith.sitofp %a : i32 to f32
  %8 = arith.uitofp %a : i32 to f32
  %9 = arith.sitofp %a : i32 to f64
  %10 = arith.bitcast %a : i32 to f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : i64, i40, i5, i8, i8, index, index, f32, f32, f64, f32
}

func.func @from_boolean(%a: i1) -> (i8, i8, f32, f32) {
  %0 = arith.extsi %a : i1 to i8
  %1 = arith.extui %a : i1 to i8
  %2 = arith.sitofp %a : i1 to f32
  %3 = arith.uitofp %a : i1 to f32
  return %0, %1, %2, %3 : i8, i8, f32, f32
}

func.func @from_index(%a: index) -> (i16, i16) {
  %0 = arith.index_cast %a : index to i16
  %1 = arith.index_castui %a : index to i16
  return %0, %1 : i16, i16
}

// args: [-128.9]
// args: [255.9]
// args: [-0.9]
// args: [65520.0]
func.func @from_float(%a: f32) -> (i8, i8, i64, i64, f64, f16, bf16) {
  %0 = arith.fptosi %a : f32 to i8
  %1 = arith.fptoui %a : f32 to i8
  %2 = arith.fptosi %a : f32 to i64
  %3 = arith.fptoui %a : f32 to i64
  %4 = arith.extf %a : f32 to f64
  %5 = arith.truncf %a : f32 to f16
  %6 = arith.truncf %a : f32 to bf16
  return %0, %1, %2, %3, %4, %5, %6 : i8, i8, i64, i64, f64, f16, bf16
}

func.func @float_bits(%a: f32) -> (i32) {
  %nan = arith.cmpf uno, %a, %a : f32
  %one = arith.constant 1.0 : f32
  %number = arith.select %nan, %one, %a : f32
  %0 = arith.bitcast %number : f32 to i32
  return %0 : i32
}

// not run: the lowering takes the mode as a promise about the environment, and rounds to nearest
func.func @rounding_modes(%a: f64) -> (f32, f32, f32, f32, f32) {
  %0 = arith.truncf %a to_nearest_even : f64 to f32
  %1 = arith.truncf %a downward : f64 to f32
  %2 = arith.truncf %a upward : f64 to f32
  %3 = arith.truncf %a toward_zero : f64 to f32
  %4 = arith.truncf %a to_nearest_away : f64 to f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// not run: LLVM has no such types, so test_small_floats.py asks MLIR's folder
func.func @scaling(%a: f4E2M1FN, %b: f32, %scale: f8E8M0FNU) -> (f32, f4E2M1FN) {
  %0 = arith.scaling_extf %a, %scale : f4E2M1FN, f8E8M0FNU to f32
  %1 = arith.scaling_truncf %b, %scale toward_zero fastmath<nnan> : f32, f8E8M0FNU to f4E2M1FN
  return %0, %1 : f32, f4E2M1FN
}

func.func @elementwise(%a: vector<2x2xi32>, %b: vector<2x2xi32>, %c: i1) -> (vector<2x2xi32>, vector<2x2xi32>, vector<2x2xf32>) {
  %less = arith.cmpi ult, %a, %b : vector<2x2xi32>
  %0 = arith.select %less, %a, %b : vector<2x2xi1>, vector<2x2xi32>
  %1 = arith.select %c, %a, %b : vector<2x2xi32>
  %2 = arith.sitofp %a : vector<2x2xi32> to vector<2x2xf32>
  return %0, %1, %2 : vector<2x2xi32>, vector<2x2xi32>, vector<2x2xf32>
}

func.func @on_tensors(%a: tensor<?xi16>, %b: tensor<?xi16>) -> (tensor<?xi16>) {
  %0 = arith.subi %a, %b : tensor<?xi16>
  return %0 : tensor<?xi16>
}

func.func @constants() -> (i1, i8, f16, f32, vector<3xindex>, tensor<2x2xf32>, vector<2x3xi32>) {
  %0 = arith.constant true
  %1 = arith.constant 200 : i8
  %2 = arith.constant 0.1 : f16
  %3 = arith.constant 0xFF800000 : f32
  %4 = arith.constant dense<7> : vector<3xindex>
  %5 = arith.constant dense<[[1.0, 2.0], [3.0, 4.5]]> : tensor<2x2xf32>
  %6 = arith.constant sparse<[[0, 1], [1, 2], [0, 1]], [5, 6, 7]> : vector<2x3xi32>
  return %0, %1, %2, %3, %4, %5, %6 : i1, i8, f16, f32, vector<3xindex>, tensor<2x2xf32>, vector<2x3xi32>
}
