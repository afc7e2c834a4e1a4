// RUN: mlir-opt %s --test-vector-chained-reduction-folding-patterns

func.func @product_plus_sum(%a: vector<2xi8>, %b: vector<2xi8>, %start: i8) -> i8 {
  %product = vector.reduction <mul>, %a, %start : vector<2xi8> into i8
  %r = vector.reduction <add>, %b, %product : vector<2xi8> into i8
  return %r : i8
}
