// RUN: mlir-opt %s --scf-forall-to-for

func.func @fill(%t: tensor<2xi8>, %x: tensor<1xi8>) -> tensor<2xi8> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<2xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[%i] [1] [1] : tensor<1xi8> into tensor<2xi8>
    }
  }
  return %r : tensor<2xi8>
}
