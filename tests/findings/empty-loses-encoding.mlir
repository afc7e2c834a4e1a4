// RUN: mlir-opt %s --canonicalize

func.func @blank(%n: index) -> tensor<2xi8, "tag"> {
  %any = tensor.empty(%n) : tensor<?xi8, "tag">
  %two = tensor.cast %any : tensor<?xi8, "tag"> to tensor<2xi8, "tag">
  return %two : tensor<2xi8, "tag">
}
