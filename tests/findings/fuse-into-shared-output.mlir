// RUN: mlir-opt %s --transform-interpreter

func.func @fill(%t: tensor<3xi8>, %x: i8) -> tensor<3xi8> {
  %filled = linalg.fill ins(%x : i8) outs(%t : tensor<3xi8>) -> tensor<3xi8>
  %r = scf.forall (%i) in (2) shared_outs(%out = %filled) -> tensor<3xi8> {
    %cell = tensor.extract_slice %out[%i] [1] [1] : tensor<3xi8> to tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %cell into %out[%i] [1] [1] : tensor<1xi8> into tensor<3xi8>
    }
  }
  return %r : tensor<3xi8>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %made:2 = transform.structured.fuse_into_containing_op %found into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
