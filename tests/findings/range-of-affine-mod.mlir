// RUN: mlir-opt %s --int-range-optimizations

func.func @is_multiple(%x: index) -> i1 {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %five = arith.constant 5 : index
  %above = arith.maxui %x, %three : index
  %within = arith.minui %above, %five : index
  %rest = affine.apply affine_map<(d) -> (d mod 4)>(%within)
  %r = arith.cmpi ugt, %rest, %zero : index
  return %r : i1
}
