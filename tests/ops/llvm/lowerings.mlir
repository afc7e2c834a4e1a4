// test_llvm.py lowers these functions pass by pass. Each step must be proved, and each `fault` refuted.
// A fault replaces the last match in the lowered function: `// fault: OLD => NEW`.

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 64}
memref.global @counter : memref<2xi32> = uninitialized
func.func private @printMemrefI32(memref<*xi32>)

// fault: llvm.intr.smax => llvm.intr.umax
// fault: llvm.intr.exp\( => llvm.intr.exp2(
func.func @scalars(%a: i32, %b: i32, %x: f32) -> (i32, f32, i1) {
  %sum = arith.addi %a, %b overflow<nsw> : i32
  %most = arith.maxsi %sum, %b : i32
  %power = math.exp %x fastmath<nnan> : f32
  %finite = math.isfinite %power : f32
  return %most, %power, %finite : i32, f32, i1
}

// fault: llvm.add => llvm.sub
func.func @globals(%i: index) {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x2xi32>
  %counter = memref.get_global @counter : memref<2xi32>
  %step = memref.load %table[%i, %c1] : memref<2x2xi32>
  %old = memref.load %counter[%c1] : memref<2xi32>
  %new = arith.addi %old, %step : i32
  memref.store %new, %counter[%c1] : memref<2xi32>
  return
}

// fault: llvm.cond_br (%\w+), (\^\w+), (\^\w+) => llvm.cond_br \1, \3, \2
func.func @assertion(%holds: i1) {
  cf.assert %holds, "it \"fails\""
  return
}

// fault: constant\(1 : index\) : i64(\s+\S+ = llvm.alloca .*array<1) => constant(0 : index) : i64\1
func.func @printed(%row: memref<4xi32>) {
  %any = memref.cast %row : memref<4xi32> to memref<*xi32>
  func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// fault: memrefCopy\((%\w+), (%\w+), (%\w+)\) => memrefCopy(\1, \3, \2)
func.func @strided_copy(%from: memref<2xi32, strided<[2]>>) -> memref<2xi32> {
  %to = memref.alloc() : memref<2xi32>
  memref.copy %from, %to : memref<2xi32, strided<[2]>> to memref<2xi32>
  return %to : memref<2xi32>
}

// fault: llvm.fadd => llvm.fsub
func.func @dynamic(%a: memref<?x?xf32>, %x: f32) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  %b = memref.alloc(%m, %n) {alignment = 64} : memref<?x?xf32>
  memref.copy %a, %b : memref<?x?xf32> to memref<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
    %old = memref.load %b[%i, %c0] : memref<?x?xf32>
    %new = arith.addf %old, %x : f32
    memref.store %new, %b[%i, %c0] : memref<?x?xf32>
  }
  return %b : memref<?x?xf32>
}

// fault: "eq" => "ne"
func.func @same_buffer(%c: i1) -> i1 {
  %a = memref.alloc() : memref<2xi8>
  %b = memref.alloc() : memref<2xi8>
  %either = arith.select %c, %a, %b : memref<2xi8>
  %p = memref.extract_aligned_pointer_as_index %a : memref<2xi8> -> index
  %q = memref.extract_aligned_pointer_as_index %either : memref<2xi8> -> index
  %same = arith.cmpi eq, %p, %q : index
  return %same : i1
}

// fault: llvm.alloca (.*)array<2 x vector<4xi8>> => llvm.alloca \1array<1 x vector<4xi8>>
func.func @rows(%v: vector<2x4xi8>, %m: vector<2x3xi1>, %i: index) -> (vector<4xi8>, vector<3xi1>) {
  %values = memref.alloca() : memref<vector<2x4xi8>>
  %masks = memref.alloca() : memref<vector<2x3xi1>>
  memref.store %v, %values[] : memref<vector<2x4xi8>>
  memref.store %m, %masks[] : memref<vector<2x3xi1>>
  %value_rows = vector.type_cast %values : memref<vector<2x4xi8>> to memref<2xvector<4xi8>>
  %mask_rows = vector.type_cast %masks : memref<vector<2x3xi1>> to memref<2xvector<3xi1>>
  %value = memref.load %value_rows[%i] : memref<2xvector<4xi8>>
  %mask = memref.load %mask_rows[%i] : memref<2xvector<3xi1>>
  return %value, %mask : vector<4xi8>, vector<3xi1>
}

// fault: llvm.intr.masked.load (%\w+), %\w+, %\w+ (\{.*\}) : .* -> => llvm.load \1 {alignment = 4} : !llvm.ptr ->
func.func @masked(%a: memref<?xi32>, %i: index, %m: vector<2xi1>, %v: vector<2xi32>) -> vector<2xi32> {
  %r = vector.maskedload %a[%i], %m, %v : memref<?xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
