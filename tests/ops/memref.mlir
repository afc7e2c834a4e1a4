// args: [[[1, 2, 3], [4, 5, 6]], 1, 2]
func.func @load_and_store(%m: memref<?x3xi16>, %i: index, %j: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  memref.prefetch %m[%i, %j], read, locality<3>, data : memref<?x3xi16>
  %x = memref.load %m[%i, %j] {nontemporal = true} : memref<?x3xi16>
  memref.store %x, %m[%c0, %c0] {alignment = 2 : i64} : memref<?x3xi16>
  %size = memref.dim %m, %i : memref<?x3xi16>
  %rank = memref.rank %m : memref<?x3xi16>
  return %size, %rank : index, index
}

func.func @through_buffers(%a: memref<?xi16>, %b: memref<3xi16>) -> memref<?xi16> {
  %c0 = arith.constant 0 : index
  %size = memref.dim %a, %c0 : memref<?xi16>
  %heap = memref.alloc(%size) {alignment = 64 : i64} : memref<?xi16>
  %spare = memref.alloc() : memref<3xi16>
  memref.copy %a, %heap : memref<?xi16> to memref<?xi16>
  %x = memref.alloca_scope -> i16 {
    %stack = memref.alloca() : memref<3xi16>
    memref.copy %b, %spare : memref<3xi16> to memref<3xi16>
    memref.copy %spare, %stack : memref<3xi16> to memref<3xi16>
    %first = memref.load %stack[%c0] : memref<3xi16>
    memref.alloca_scope.return %first : i16
  }
  memref.dealloc %spare : memref<3xi16>
  %c2 = arith.constant 2 : index
  memref.store %x, %b[%c2] : memref<3xi16>
  return %heap : memref<?xi16>
}

// args: [[1, 2, 3], 2]
// args: [[1, 2, 3], 5]
func.func @realloc(%a: memref<3xi16>, %size: index) -> i16 {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %small = arith.andi %size, %c7 : index
  %old = memref.alloc() : memref<3xi16>
  memref.copy %a, %old : memref<3xi16> to memref<3xi16>
  %new = memref.realloc %old(%small) : memref<3xi16> to memref<?xi16>
  %x = memref.load %new[%c1] : memref<?xi16>
  memref.dealloc %new : memref<?xi16>
  return %x : i16
}

// args: [[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]], 1, 2, 2]
// args: [[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]], 3, 2, -3]
func.func @subview(%m: memref<3x4xi16>, %start: index, %size: index, %stride: index) -> (index, index, index) {
  %row = memref.subview %m[2, %start] [1, %size] [1, %stride] : memref<3x4xi16> to memref<?xi16, strided<[?], offset: ?>>
  %top = memref.subview %m[0, 0] [1, %size] [1, 1] : memref<3x4xi16> to memref<?xi16, strided<[1]>>
  memref.copy %top, %row : memref<?xi16, strided<[1]>> to memref<?xi16, strided<[?], offset: ?>>
  %base, %offset, %length, %step = memref.extract_strided_metadata %row
    : memref<?xi16, strided<[?], offset: ?>> -> memref<i16>, index, index, index
  return %offset, %length, %step : index, index, index
}

func.func @subview_keeps_the_unit_dimension_that_its_strides_name(%m: memref<2x3x4xi16>) -> (index, index) {
  %outer = memref.subview %m[1, 1, 0] [1, 1, 4] [1, 1, 1] : memref<2x3x4xi16> to memref<1x4xi16, strided<[12, 1], offset: 16>>
  %loose = memref.cast %outer : memref<1x4xi16, strided<[12, 1], offset: 16>> to memref<?x?xi16, strided<[?, ?], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %loose
    : memref<?x?xi16, strided<[?, ?], offset: ?>> -> memref<i16>, index, index, index, index, index
  return %offset, %strides#0 : index, index
}

func.func @transpose(%a: memref<2x3x2xi16>, %b: memref<3x2x2xi16>) {
  %t = memref.transpose %a (i, j, k) -> (j, k, i) : memref<2x3x2xi16> to memref<3x2x2xi16, strided<[2, 1, 6]>>
  memref.copy %b, %t : memref<3x2x2xi16> to memref<3x2x2xi16, strided<[2, 1, 6]>>
  return
}

func.func @regroup(%a: memref<3x4xi16>, %b: memref<2x2x2xi16>) {
  %rows = memref.subview %a[1, 0] [2, 4] [1, 1] : memref<3x4xi16> to memref<2x4xi16, strided<[4, 1], offset: 4>>
  %flat = memref.collapse_shape %rows [[0, 1]]
    : memref<2x4xi16, strided<[4, 1], offset: 4>> into memref<8xi16, strided<[1], offset: 4>>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 2, 2]
    : memref<8xi16, strided<[1], offset: 4>> into memref<2x2x2xi16, strided<[4, 2, 1], offset: 4>>
  memref.copy %b, %cube : memref<2x2x2xi16> to memref<2x2x2xi16, strided<[4, 2, 1], offset: 4>>
  return
}

// args: [[[1, 2, 3], [4, 5, 6]], 3, 2]
func.func @regroup_dynamically(%a: memref<?x3xi16>, %rows: index, %i: index) -> i16 {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %a [[0, 1]] : memref<?x3xi16> into memref<?xi16>
  %pairs = memref.expand_shape %flat [[0, 1]] output_shape [%rows, 2] : memref<?xi16> into memref<?x2xi16>
  %x = memref.load %pairs[%i, %c0] : memref<?x2xi16>
  return %x : i16
}

// args: [[[1, 2, 3], [4, 5, 6]], [3, 2]]
func.func @reshape(%a: memref<2x3xi16>, %shape: memref<2xindex>) -> i16 {
  %c1 = arith.constant 1 : index
  %r = memref.reshape %a(%shape) : (memref<2x3xi16>, memref<2xindex>) -> memref<?x2xi16>
  %x = memref.load %r[%c1, %c1] : memref<?x2xi16>
  return %x : i16
}

func.func @reinterpret_counts_from_the_buffer(%a: memref<8xi16>, %b: memref<2x2xi16>) {
  %tail = memref.subview %a[5] [3] [1] : memref<8xi16> to memref<3xi16, strided<[1], offset: 5>>
  %r = memref.reinterpret_cast %tail to offset: [1], sizes: [2, 2], strides: [1, 4]
    : memref<3xi16, strided<[1], offset: 5>> to memref<2x2xi16, strided<[1, 4], offset: 1>>
  memref.copy %b, %r : memref<2x2xi16> to memref<2x2xi16, strided<[1, 4], offset: 1>>
  return
}

func.func @view(%bytes: memref<7xi8>, %b: memref<2x3xi8>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = memref.view %bytes[%c0] [%c2] : memref<7xi8> to memref<?x3xi8>
  memref.copy %b, %v : memref<2x3xi8> to memref<?x3xi8>
  return
}

func.func @promises(%a: memref<i16>, %b: memref<i16>) {
  %p, %q = memref.distinct_objects %a, %b : memref<i16>, memref<i16>
  %aligned = memref.assume_alignment %p, 2 : memref<i16>
  %far = memref.memory_space_cast %q : memref<i16> to memref<i16, 1>
  %x = memref.load %aligned[] : memref<i16>
  memref.store %x, %far[] : memref<i16, 1>
  return
}

func.func @integer_atomics(%m: memref<10xi8>, %x: i8) -> (i8, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %0 = memref.atomic_rmw addi %x, %m[%c0] : (i8, memref<10xi8>) -> i8
  %1 = memref.atomic_rmw andi %x, %m[%c1] : (i8, memref<10xi8>) -> i8
  %2 = memref.atomic_rmw assign %x, %m[%c2] : (i8, memref<10xi8>) -> i8
  %3 = memref.atomic_rmw maxs %x, %m[%c3] : (i8, memref<10xi8>) -> i8
  %4 = memref.atomic_rmw maxu %x, %m[%c4] : (i8, memref<10xi8>) -> i8
  %5 = memref.atomic_rmw mins %x, %m[%c5] : (i8, memref<10xi8>) -> i8
  %6 = memref.atomic_rmw minu %x, %m[%c6] : (i8, memref<10xi8>) -> i8
  %7 = memref.atomic_rmw ori %x, %m[%c7] : (i8, memref<10xi8>) -> i8
  %8 = memref.atomic_rmw xori %x, %m[%c8] : (i8, memref<10xi8>) -> i8
  %9 = memref.generic_atomic_rmw %m[%c9] : memref<10xi8> {
  ^bb0(%old: i8):
    %new = arith.subi %old, %x : i8
    memref.atomic_yield %new : i8
  }
  return %0, %9 : i8, i8
}

func.func @float_atomic(%m: memref<f32>, %x: f32) -> f32 {
  %old = memref.atomic_rmw addf %x, %m[] : (f32, memref<f32>) -> f32
  return %old : f32
}

// -----

memref.global "private" constant @table : memref<2x2xi16> = dense<[[1, 2], [3, 4]]> {alignment = 8 : i64}
memref.global "private" @state : memref<2x2xi16> = uninitialized

func.func @globals(%out: memref<2x2xi16>) {
  %table = memref.get_global @table : memref<2x2xi16>
  %state = memref.get_global @state : memref<2x2xi16>
  memref.copy %table, %state : memref<2x2xi16> to memref<2x2xi16>
  memref.copy %state, %out : memref<2x2xi16> to memref<2x2xi16>
  return
}

func.func @same_buffer(%first: i1) -> i1 {
  %a = memref.alloc() : memref<2xi16>
  %b = memref.alloc() : memref<2xi16>
  %either = arith.select %first, %a, %b : memref<2xi16>
  %tail = memref.subview %a[1] [1] [1] : memref<2xi16> to memref<1xi16, strided<[1], offset: 1>>
  %p = memref.extract_aligned_pointer_as_index %either : memref<2xi16> -> index
  %q = memref.extract_aligned_pointer_as_index %tail : memref<1xi16, strided<[1], offset: 1>> -> index
  %r = arith.cmpi eq, %p, %q : index
  return %r : i1
}

func.func @views_of_an_arena(%x: i16, %y: i16) -> (i16, i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bytes = memref.alloc() : memref<9xi8>
  %square = memref.view %bytes[%c0] [] : memref<9xi8> to memref<2x2xi16>
  %middle = memref.view %bytes[%c2] [%c2] : memref<9xi8> to memref<?xi16>
  memref.store %x, %middle[%c0] : memref<?xi16>
  memref.store %y, %middle[%c1] : memref<?xi16>
  %a = memref.load %square[%c0, %c1] : memref<2x2xi16>
  %b = memref.load %square[%c1, %c0] : memref<2x2xi16>
  memref.dealloc %bytes : memref<9xi8>
  return %a, %b : i16, i16
}
