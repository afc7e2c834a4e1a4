// RUN: mlir-opt %s --transform-interpreter

func.func @filter(%in: tensor<?xi8>, %taps: tensor<2xi8>, %out: tensor<1xi8>) -> tensor<1xi8> {
  %r = linalg.conv_1d ins(%in, %taps : tensor<?xi8>, tensor<2xi8>) outs(%out : tensor<1xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    %made:2 = transform.structured.pad_tiling_interface %found to padding_sizes [2, 0] pad_to_multiple_of {
      padding_values = [0 : i8, 0 : i8, 0 : i8]
    } : (!op) -> (!op, !op)
    transform.yield
  }
}
