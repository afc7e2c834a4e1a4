// RUN: mlir-opt %s --one-shot-bufferize

func.func @untouched(%x: i8, %y: i8) -> i8 {
  %first = arith.constant 0 : index
  %t = tensor.from_elements %x : tensor<1xi8>
  %u = tensor.empty() : tensor<1xi8>
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %u) -> (tensor<1xi8>, tensor<1xi8>) {
    %filled = linalg.fill ins(%y : i8) outs(%a : tensor<1xi8>) -> tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %filled into %b[0] [1] [1] : tensor<1xi8> into tensor<1xi8>
    }
  }
  %kept = tensor.extract %r#0[%first] : tensor<1xi8>
  return %kept : i8
}
