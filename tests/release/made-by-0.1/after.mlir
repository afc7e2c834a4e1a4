func.func @saturate(%a: i8, %b: i8) -> i8 {
  %sum = arith.addi %a, %b : i8
  return %sum : i8
}

func.func @lookup(%t: tensor<4xi8>, %i: index) -> i8 {
  %r = tensor.extract %t[%i] : tensor<4xi8>
  return %r : i8
}

func.func @louder(%a: !dsp.sample, %b: !dsp.sample) -> !dsp.sample {
  %r = "dsp.louder"(%b, %a) : (!dsp.sample, !dsp.sample) -> !dsp.sample
  return %r : !dsp.sample
}

func.func @scale(%a: i8) -> i8 {
  %r = arith.addi %a, %a : i8
  return %r : i8
}
