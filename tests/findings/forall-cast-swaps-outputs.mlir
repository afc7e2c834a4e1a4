// RUN: mlir-opt %s --canonicalize

func.func @cross(%a: tensor<2xi8>, %b: tensor<2xi8>, %x: tensor<1xi8>, %y: tensor<1xi8>) -> (tensor<?xi8>, tensor<?xi8>) {
  %da = tensor.cast %a : tensor<2xi8> to tensor<?xi8>
  %db = tensor.cast %b : tensor<2xi8> to tensor<?xi8>
  %r:2 = scf.forall (%i) in (2) shared_outs(%p = %da, %q = %db) -> (tensor<?xi8>, tensor<?xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %q[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
      tensor.parallel_insert_slice %x into %p[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r#0, %r#1 : tensor<?xi8>, tensor<?xi8>
}
