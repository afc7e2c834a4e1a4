// Run against mlir-runner by test_llvm.py, which also makes a sample of each elementwise op.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global private constant @table(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global private constant @text("hi\00")
llvm.mlir.global private constant @half(0.5 : f32) : f32

llvm.func internal @pair(%a: i8, %b: i8) -> !llvm.struct<(i8, i8)> attributes {sym_visibility = "private"} {
  %0 = llvm.mlir.undef : !llvm.struct<(i8, i8)>
  %1 = llvm.insertvalue %b, %0[0] : !llvm.struct<(i8, i8)>
  %2 = llvm.insertvalue %a, %1[1] : !llvm.struct<(i8, i8)>
  llvm.return %2 : !llvm.struct<(i8, i8)>
}

func.func @call(%a: i8, %b: i8) -> i8 {
  %pair = llvm.call @pair(%a, %b) : (i8, i8) -> !llvm.struct<(i8, i8)>
  %r = llvm.extractvalue %pair[0] : !llvm.struct<(i8, i8)>
  %frozen = llvm.freeze %r : i8
  return %frozen : i8
}

func.func @constants() -> (i8, i32, vector<2xi64>, vector<2xf32>, f32, vector<2xi8>) {
  %cut = llvm.mlir.constant(300 : index) : i8
  %extended = llvm.mlir.constant(-3 : i8) : i32
  %indices = llvm.mlir.constant(dense<[1, -2]> : vector<2xindex>) : vector<2xi64>
  %rows = llvm.mlir.constant(dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>) : !llvm.array<2 x vector<2xf32>>
  %row = llvm.extractvalue %rows[1] : !llvm.array<2 x vector<2xf32>>
  %complex = llvm.mlir.constant([1.0 : f32, 2.0 : f32]) : !llvm.struct<(f32, f32)>
  %imaginary = llvm.extractvalue %complex[1] : !llvm.struct<(f32, f32)>
  %zeros = llvm.mlir.zero : vector<2xi8>
  return %cut, %extended, %indices, %row, %imaginary, %zeros : i8, i32, vector<2xi64>, vector<2xf32>, f32, vector<2xi8>
}

func.func @unsigned_constants() -> (i32, i32) {
  %one = llvm.mlir.constant(true) : i32
  %most = llvm.mlir.constant(255 : ui8) : i32
  return %one, %most : i32, i32
}

func.func @branches(%c: i1, %flag: i2, %a: i8, %b: i8) -> i8 {
  llvm.cond_br %c weights([3, 1]), ^choose, ^end(%a : i8)
^choose:
  llvm.switch %flag : i2, ^end(%b : i8) [
    0: ^never,
    1: ^sum
  ]
^sum:
  %sum = llvm.add %a, %b : i8
  llvm.br ^end(%sum : i8)
^never:
  llvm.unreachable
^end(%r: i8):
  llvm.intr.assume %c : i1
  return %r : i8
}

func.func @lanes(%a: vector<4xi8>, %b: vector<4xi8>, %at: i2, %x: i8) -> (i8, vector<4xi8>, vector<3xi8>, vector<4xi8>) {
  %lane = llvm.extractelement %a[%at : i2] : vector<4xi8>
  %changed = llvm.insertelement %x, %b[%at : i2] : vector<4xi8>
  %picked = llvm.shufflevector %a, %b [5, -1, 2] : vector<4xi8>
  %poison = llvm.mlir.poison : vector<4xi8>
  %splat = llvm.shufflevector %changed, %poison [0, 0, 0, 0] : vector<4xi8>
  return %lane, %changed, %picked, %splat : i8, vector<4xi8>, vector<3xi8>, vector<4xi8>
}

func.func @parts(%a: vector<4xi8>, %b: vector<2xi8>) -> (vector<2xi8>, vector<4xi8>, vector<4xi8>, vector<2xi8>) {
  %high = llvm.intr.vector.extract %a[2] : vector<2xi8> from vector<4xi8>
  %changed = llvm.intr.vector.insert %b, %a[2] : vector<2xi8> into vector<4xi8>
  %mixed = "llvm.intr.vector.interleave2"(%high, %b) : (vector<2xi8>, vector<2xi8>) -> vector<4xi8>
  %both = "llvm.intr.vector.deinterleave2"(%a) : (vector<4xi8>) -> !llvm.struct<(vector<2xi8>, vector<2xi8>)>
  %odd = llvm.extractvalue %both[1] : !llvm.struct<(vector<2xi8>, vector<2xi8>)>
  return %high, %changed, %mixed, %odd : vector<2xi8>, vector<4xi8>, vector<4xi8>, vector<2xi8>
}

func.func @counting(%from: i32, %to: i32) -> (vector<4xi8>, vector<4xi1>) {
  %steps = llvm.intr.stepvector : vector<4xi8>
  %mask = llvm.intr.get.active.lane.mask %from, %to : i32, i32 to vector<4xi1>
  return %steps, %mask : vector<4xi8>, vector<4xi1>
}

func.func @power(%x: f32, %n: i3) -> f32 {
  %wide = llvm.sext %n : i3 to i32
  %r = llvm.intr.powi(%x, %wide) : (f32, i32) -> f32
  return %r : f32
}

func.func @globals(%row: i1, %column: i1) -> (i16, i8, f32) {
  %i = llvm.zext %row : i1 to i64
  %j = llvm.zext %column : i1 to i32
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %cell = llvm.getelementptr inbounds|nuw %table[0, %i, %j] : (!llvm.ptr, i64, i32) -> !llvm.ptr, !llvm.array<2 x array<3 x i16>>
  %number = llvm.load %cell : !llvm.ptr -> i16
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %place = llvm.getelementptr %text[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %letter = llvm.load %place : !llvm.ptr -> i8
  %address = llvm.mlir.addressof @half : !llvm.ptr
  %half = llvm.load %address : !llvm.ptr -> f32
  return %number, %letter, %half : i16, i8, f32
}

func.func @sizes() -> (i64, i64, i64, i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.getelementptr %null[1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i32, i16)>
  %1 = llvm.getelementptr %null[1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, i64, i16)>
  %2 = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x vector<3xf32>>
  %3 = llvm.getelementptr %null[-2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i24, i32, ptr)>
  %a = llvm.ptrtoint %0 : !llvm.ptr to i64
  %b = llvm.ptrtoint %1 : !llvm.ptr to i64
  %c = llvm.ptrtoint %2 : !llvm.ptr to i64
  %d = llvm.ptrtoint %3 : !llvm.ptr to i64
  return %a, %b, %c, %d : i64, i64, i64, i64
}

func.func @heap(%v: vector<4xi32>) -> (vector<4xi32>, i1, i1) {
  %c16 = llvm.mlir.constant(16 : i64) : i64
  %c63 = llvm.mlir.constant(63 : i64) : i64
  %c64 = llvm.mlir.constant(64 : i64) : i64
  %c80 = llvm.mlir.constant(80 : i64) : i64
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %raw = llvm.call @malloc(%c80) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %raw : !llvm.ptr to i64
  %past = llvm.add %address, %c63 : i64
  %excess = llvm.urem %past, %c64 : i64
  %rounded = llvm.sub %past, %excess : i64
  %first = llvm.inttoptr %rounded : i64 to !llvm.ptr
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%first, %c64 : !llvm.ptr, i64)] : i1
  llvm.store %v, %first : vector<4xi32>, !llvm.ptr
  %copy = llvm.call @aligned_alloc(%c16, %c16) : (i64, i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%copy, %first, %c16) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %second = llvm.getelementptr inbounds %copy[1] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memmove"(%second, %copy, %c8) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.prefetch"(%copy) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  %r = llvm.load %copy : !llvm.ptr -> vector<4xi32>
  %differ = llvm.icmp "ne" %copy, %first : !llvm.ptr
  %before = llvm.icmp "ult" %copy, %second : !llvm.ptr
  llvm.call @free(%raw) : (!llvm.ptr) -> ()
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  return %r, %differ, %before : vector<4xi32>, i1, i1
}

func.func @stack(%a: vector<2xf32>, %b: vector<2xf32>) -> (f32, vector<2xf32>) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %saved = llvm.intr.stacksave : !llvm.ptr
  %rows = llvm.alloca %one x !llvm.array<2 x vector<2xf32>> : (i32) -> !llvm.ptr
  %0 = llvm.mlir.poison : !llvm.array<2 x vector<2xf32>>
  %1 = llvm.insertvalue %a, %0[0] : !llvm.array<2 x vector<2xf32>>
  %2 = llvm.insertvalue %b, %1[1] : !llvm.array<2 x vector<2xf32>>
  llvm.store %2, %rows : !llvm.array<2 x vector<2xf32>>, !llvm.ptr
  %third = llvm.getelementptr %rows[2] : (!llvm.ptr) -> !llvm.ptr, f32
  %x = llvm.load %third : !llvm.ptr -> f32
  %all = llvm.load %rows : !llvm.ptr -> !llvm.array<2 x vector<2xf32>>
  %row = llvm.extractvalue %all[1] : !llvm.array<2 x vector<2xf32>>
  llvm.intr.stackrestore %saved : !llvm.ptr
  return %x, %row : f32, vector<2xf32>
}

func.func @masked(%old: vector<4xi32>, %new: vector<4xi32>, %m: vector<4xi1>, %n: vector<4xi1>, %at: vector<4xi2>)
    -> (vector<4xi32>, vector<4xi32>, vector<4xi32>) {
  %four = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.alloca %four x i32 : (i64) -> !llvm.ptr
  llvm.store %old, %p {alignment = 4} : vector<4xi32>, !llvm.ptr
  llvm.intr.masked.store %new, %p, %m {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
  %a = llvm.intr.masked.load %p, %n, %old {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  "llvm.intr.masked.compressstore"(%new, %p, %n) : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
  %b = "llvm.intr.masked.expandload"(%p, %m, %old) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %offsets = llvm.zext %at : vector<4xi2> to vector<4xi32>
  %each = llvm.getelementptr %p[%offsets] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, i32
  llvm.intr.masked.scatter %old, %each, %m {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  %c = llvm.intr.masked.gather %each, %n, %new {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  return %a, %b, %c : vector<4xi32>, vector<4xi32>, vector<4xi32>
}

func.func @predicated_i8(%s: i8, %v: vector<4xi8>, %m: vector<4xi1>, %short: i2)
    -> (i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %n = llvm.zext %short : i2 to i32
  %add = "llvm.intr.vp.reduce.add"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %mul = "llvm.intr.vp.reduce.mul"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %and = "llvm.intr.vp.reduce.and"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %or = "llvm.intr.vp.reduce.or"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %xor = "llvm.intr.vp.reduce.xor"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %smin = "llvm.intr.vp.reduce.smin"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %smax = "llvm.intr.vp.reduce.smax"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %umin = "llvm.intr.vp.reduce.umin"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  %umax = "llvm.intr.vp.reduce.umax"(%s, %v, %m, %n) : (i8, vector<4xi8>, vector<4xi1>, i32) -> i8
  return %add, %mul, %and, %or, %xor, %smin, %smax, %umin, %umax : i8, i8, i8, i8, i8, i8, i8, i8, i8
}

func.func @predicated_f32(%s: f32, %v: vector<4xf32>, %m: vector<4xi1>, %short: i2)
    -> (f32, f32, f32, f32) {
  %n = llvm.zext %short : i2 to i32
  %fadd = "llvm.intr.vp.reduce.fadd"(%s, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %fmul = "llvm.intr.vp.reduce.fmul"(%s, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %fmin = "llvm.intr.vp.reduce.fmin"(%s, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %fmax = "llvm.intr.vp.reduce.fmax"(%s, %v, %m, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  return %fadd, %fmul, %fmin, %fmax : f32, f32, f32, f32
}
