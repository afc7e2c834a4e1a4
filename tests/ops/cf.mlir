func.func @diamond(%c: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %c weights([3, 1]), ^left(%a : i8), ^right
^left(%x: i8):
  %twice = arith.addi %x, %x : i8
  cf.br ^join(%twice : i8)
^right:
  cf.br ^join(%b : i8)
^join(%r: i8):
  return %r : i8
}

func.func @both_ways_to_one_block(%c: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %c, ^join(%a : i8), ^join(%b : i8)
^join(%r: i8):
  return %r : i8
}

// args: [-1, 5, 6]
// args: [2, 5, 6]
// args: [7, 5, 6]
func.func @switch(%flag: i8, %a: i8, %b: i8) -> i8 {
  cf.switch %flag : i8, [
    default: ^one(%flag : i8),
    -1: ^two(%a, %b : i8, i8),
    2: ^none,
    7: ^one(%b : i8)
  ]
^none:
  return %a : i8
^one(%x: i8):
  return %x : i8
^two(%y: i8, %z: i8):
  %r = arith.subi %y, %z : i8
  return %r : i8
}

func.func @switch_without_cases(%flag: i32) -> i32 {
  cf.switch %flag : i32, [
    default: ^end
  ]
^end:
  return %flag : i32
}

func.func @count_bits(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  cf.br ^head(%x, %zero : i8, i8)
^head(%rest: i8, %count: i8):
  %done = arith.cmpi eq, %rest, %zero : i8
  cf.cond_br %done, ^end, ^body
^body:
  %half = arith.shrui %rest, %one : i8
  %more = arith.addi %count, %one : i8
  cf.br ^head(%half, %more : i8, i8)
^end:
  return %count : i8
}

func.func @assertion(%c: i1, %a: i8) -> i8 {
  cf.assert %c, "it must hold"
  return %a : i8
}
