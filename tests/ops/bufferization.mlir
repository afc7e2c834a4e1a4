func.func @to_buffer(%t: tensor<2x3xi16>) -> i16 {
  %c1 = arith.constant 1 : index
  %m = bufferization.to_buffer %t read_only : tensor<2x3xi16> to memref<2x3xi16, strided<[?, ?], offset: ?>>
  %x = memref.load %m[%c1, %c1] : memref<2x3xi16, strided<[?, ?], offset: ?>>
  return %x : i16
}

func.func @to_tensor_and_back(%a: memref<3xi16>, %b: memref<3xi16>) {
  %t = bufferization.to_tensor %a restrict : memref<3xi16> to tensor<3xi16>
  %twice = arith.addi %t, %t : tensor<3xi16>
  bufferization.materialize_in_destination %twice in restrict writable %b : (tensor<3xi16>, memref<3xi16>) -> ()
  return
}

func.func @alloc_tensor(%t: tensor<?xi16>) -> tensor<?xi16> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xi16>
  %blank = bufferization.alloc_tensor(%size) : tensor<?xi16>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xi16>
  %r = bufferization.materialize_in_destination %copy in %blank : (tensor<?xi16>, tensor<?xi16>) -> tensor<?xi16>
  bufferization.dealloc_tensor %copy : tensor<?xi16>
  return %r : tensor<?xi16>
}

func.func @clone(%a: memref<3xi16>) -> memref<3xi16> {
  %r = bufferization.clone %a : memref<3xi16> to memref<3xi16>
  return %r : memref<3xi16>
}

func.func @dealloc(%first: i1, %owned: i1) -> i1 {
  %true = arith.constant true
  %a = memref.alloc() : memref<2xi16>
  %b = memref.alloc() : memref<2xi16>
  %kept = arith.select %first, %a, %b : memref<2xi16>
  %r = bufferization.dealloc (%a, %b : memref<2xi16>, memref<2xi16>) if (%true, %owned) retain (%kept : memref<2xi16>)
  return %r : i1
}
