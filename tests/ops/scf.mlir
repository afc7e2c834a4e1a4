func.func @if_else(%c: i1, %a: i8, %b: i8) -> (i8, i8) {
  %r:2 = scf.if %c -> (i8, i8) {
    %q = arith.divui %a, %b : i8
    scf.yield %q, %a : i8, i8
  } else {
    scf.yield %a, %b : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

func.func @if_alone(%c: i1, %a: i8, %m: memref<i8>) {
  scf.if %c {
    memref.store %a, %m[] : memref<i8>
  }
  return
}

// args: [2, 5, 6]
// args: [-3, 5, 6]
// args: [0, 5, 6]
func.func @index_switch(%narrow: i32, %a: i8, %b: i8) -> i8 {
  // The lowering looks only at the low 32 bits.
  %i = arith.index_cast %narrow : i32 to index
  %r = scf.index_switch %i -> i8
  case 2 {
    scf.yield %a : i8
  }
  case -3 {
    scf.yield %b : i8
  }
  default {
    %sum = arith.addi %a, %b : i8
    scf.yield %sum : i8
  }
  return %r : i8
}

func.func @execute_region(%c: i1, %a: i8, %b: i8) -> i8 {
  %r = scf.execute_region -> i8 no_inline {
    cf.cond_br %c, ^left, ^right
  ^left:
    scf.yield %a : i8
  ^right:
    scf.yield %b : i8
  }
  return %r : i8
}

// args: [-7, 9, 5]
// args: [100, 127, 9]
func.func @for_signed(%lower: i8, %upper: i8, %step: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %r:2 = scf.for %i = %lower to %upper step %step iter_args(%sum = %zero, %last = %zero) -> (i8, i8) : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next, %i : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

// args: [100, -56, 25]
// args: [1, 5, -100]
func.func @for_unsigned(%lower: i8, %upper: i8, %step: i8) -> i32 {
  %zero = arith.constant 0 : i32
  %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%sum = %zero) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %next = arith.addi %sum, %wide : i32
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @while(%x: i8) -> (i8, i32) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:2 = scf.while (%rest = %x, %count = %zero) : (i8, i8) -> (i8, i32) {
    %more = arith.cmpi ugt, %rest, %one : i8
    %wide = arith.extui %count : i8 to i32
    scf.condition(%more) %rest, %wide : i8, i32
  } do {
  ^bb0(%rest: i8, %wide: i32):
    %half = arith.shrui %rest, %one : i8
    %count = arith.trunci %wide : i32 to i8
    %next = arith.addi %count, %one : i8
    scf.yield %half, %next : i8, i8
  }
  return %r#0, %r#1 : i8, i32
}

func.func @parallel(%m: memref<?x3xi32>, %init: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %rows = memref.dim %m, %c0 : memref<?x3xi32>
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %c3) step (%c1, %c2) init (%init, %init) -> (i32, i32) {
    %x = memref.load %m[%i, %j] : memref<?x3xi32>
    memref.store %init, %m[%i, %j] : memref<?x3xi32>
    scf.reduce(%x, %x : i32, i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }, {
    ^bb0(%a: i32, %b: i32):
      %less = arith.cmpi slt, %a, %b : i32
      %least = arith.select %less, %a, %b : i32
      scf.reduce.return %least : i32
    }
  }
  return %r#0, %r#1 : i32, i32
}

func.func @forall_on_memory(%m: memref<5x?xindex>) {
  %c1 = arith.constant 1 : index
  %columns = memref.dim %m, %c1 : memref<5x?xindex>
  scf.forall (%i, %j) = (1, 0) to (5, %columns) step (3, %c1) {
    %sum = arith.addi %i, %j : index
    memref.store %sum, %m[%i, %j] : memref<5x?xindex>
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}

func.func @forall_on_tensors(%a: tensor<3x2xi16>, %p: tensor<7xi16>, %q: tensor<4x2xi16>) -> (tensor<7xi16>, tensor<4x2xi16>) {
  %r:2 = scf.forall (%i) in (3) shared_outs(%x = %p, %y = %q) -> (tensor<7xi16>, tensor<4x2xi16>) {
    %row = tensor.extract_slice %a[%i, 0] [1, 2] [1, 1] : tensor<3x2xi16> to tensor<2xi16>
    %old = tensor.extract_slice %y[%i, 0] [1, 2] [1, 1] : tensor<4x2xi16> to tensor<2xi16>
    %sum = arith.addi %row, %old : tensor<2xi16>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %x[%i] [2] [4] : tensor<2xi16> into tensor<7xi16>
      tensor.parallel_insert_slice %sum into %y[%i, 0] [1, 2] [1, 1] : tensor<2xi16> into tensor<4x2xi16>
    }
  }
  return %r#0, %r#1 : tensor<7xi16>, tensor<4x2xi16>
}
