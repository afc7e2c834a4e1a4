// RUN: mlir-opt %s --test-vector-chained-reduction-folding-patterns

func.func @total(%a: vector<2xi8>, %b: vector<3xi8>, %start: i8) -> i8 {
  %part = vector.reduction <add>, %a, %start : vector<2xi8> into i8
  %r = vector.reduction <add>, %b, %part : vector<3xi8> into i8
  return %r : i8
}
