func.func @total(%a: index, %b: index) -> (index, index, index, index, index, index, index, index, index, index) {
  %0 = index.add %a, %b
  %1 = index.sub %a, %b
  %2 = index.mul %a, %b
  %3 = index.maxs %a, %b
  %4 = index.maxu %a, %b
  %5 = index.mins %a, %b
  %6 = index.minu %a, %b
  %7 = index.and %a, %b
  %8 = index.or %a, %b
  %9 = index.xor %a, %b
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : index, index, index, index, index, index, index, index, index, index
}

func.func @division(%a: index, %b: index) -> (index, index, index, index, index, index, index) {
  %0 = index.divs %a, %b
  %1 = index.divu %a, %b
  // The lowering of ceildivs negates the dividend, so MLIR 22 gives the least integer's quotient the wrong sign.
  %above_least = index.constant -9223372036854775807
  %dividend = index.maxs %a, %above_least
  %2 = index.ceildivs %dividend, %b
  %3 = index.ceildivu %a, %b
  %4 = index.floordivs %a, %b
  %5 = index.rems %a, %b
  %6 = index.remu %a, %b
  return %0, %1, %2, %3, %4, %5, %6 : index, index, index, index, index, index, index
}

func.func @shifts(%a: index, %b: index) -> (index, index, index) {
  %0 = index.shl %a, %b
  %1 = index.shrs %a, %b
  %2 = index.shru %a, %b
  return %0, %1, %2 : index, index, index
}

func.func @cmp(%a: index, %b: index) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %0 = index.cmp eq(%a, %b)
  %1 = index.cmp ne(%a, %b)
  %2 = index.cmp slt(%a, %b)
  %3 = index.cmp sle(%a, %b)
  %4 = index.cmp sgt(%a, %b)
  %5 = index.cmp sge(%a, %b)
  %6 = index.cmp ult(%a, %b)
  %7 = index.cmp ule(%a, %b)
  %8 = index.cmp ugt(%a, %b)
  %9 = index.cmp uge(%a, %b)
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

func.func @casts(%a: index, %b: i8) -> (i16, i16, index, index) {
  %0 = index.casts %a : index to i16
  %1 = index.castu %a : index to i16
  %2 = index.casts %b : i8 to index
  %3 = index.castu %b : i8 to index
  return %0, %1, %2, %3 : i16, i16, index, index
}

func.func @constants() -> (index, i1, index) {
  %0 = index.constant -3
  %1 = index.bool.constant true
  %2 = index.sizeof
  return %0, %1, %2 : index, i1, index
}
