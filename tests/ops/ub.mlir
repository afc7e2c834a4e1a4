func.func @arm_not_taken(%a: i32, %c: i1) -> (i32) {
  %poison = ub.poison : i32
  %0 = arith.select %c, %a, %poison : i32
  return %0 : i32
}

func.func @unreachable(%a: i32, %c: i1) -> i32 {
  cf.cond_br %c, ^fine, ^never
^fine:
  return %a : i32
^never:
  ub.unreachable
}
