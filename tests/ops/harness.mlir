// Each kind of value and of opaque code that real execution has to feed and print.

func.func @integers(%a: i1, %b: i3, %c: ui8, %d: si16, %e: index, %f: i100) -> (i1, i3, ui8, si16, index, i100) {
  return %a, %b, %c, %d, %e, %f : i1, i3, ui8, si16, index, i100
}

func.func @floats(%a: f16, %b: bf16, %c: f32, %d: f64, %e: f8E5M2, %f: f8E4M3FN) -> (f16, bf16, f32, f64, f8E5M2, f8E4M3FN) {
  return %a, %b, %c, %d, %e, %f : f16, bf16, f32, f64, f8E5M2, f8E4M3FN
}

func.func @vectors(%a: vector<f32>, %b: vector<5xi1>, %c: vector<2x3xi5>) -> (vector<f32>, vector<5xi1>, vector<2x3xi5>) {
  return %a, %b, %c : vector<f32>, vector<5xi1>, vector<2x3xi5>
}

func.func @tensors(%a: tensor<f32>, %b: tensor<?x2xi1>, %c: tensor<0xindex>) -> (tensor<f32>, tensor<?x2xi1>, tensor<0xindex>) {
  return %a, %b, %c : tensor<f32>, tensor<?x2xi1>, tensor<0xindex>
}

func.func @memrefs(%a: memref<i8>, %b: memref<?x2xf16, strided<[?, 3], offset: 5>>, %c: memref<?x?xi32, 3>) -> memref<?x?xi32, 3> {
  return %c : memref<?x?xi32, 3>
}

func.func private @outside(i32, memref<?xi16>, tensor<2xf32>) -> (i32, tensor<?xf32>, memref<2xi8>, vector<2xi8>)

func.func @opaque_code(%a: i32, %m: memref<?xi16>, %t: tensor<2xf32>) -> (i32, memref<2xi8>, f32) {
  %r:4 = call @outside(%a, %m, %t) : (i32, memref<?xi16>, tensor<2xf32>) -> (i32, tensor<?xf32>, memref<2xi8>, vector<2xi8>)
  %x = "test.anything"(%r#1, %r#3) {note = "100%"} : (tensor<?xf32>, vector<2xi8>) -> f32
  return %r#0, %r#2, %x : i32, memref<2xi8>, f32
}

memref.global "private" @counter : memref<2xi32> = dense<0>
func.func private @keep(memref<?xi32, strided<[1], offset: 1>>)
func.func private @poke()

func.func @escaped_memory(%x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<3xi32>
  memref.store %x, %m[%c2] : memref<3xi32>
  func.call @poke() : () -> ()
  %tail = memref.subview %m[1] [%c2] [1] : memref<3xi32> to memref<?xi32, strided<[1], offset: 1>>
  func.call @keep(%tail) : (memref<?xi32, strided<[1], offset: 1>>) -> ()
  memref.store %x, %m[%c2] : memref<3xi32>
  func.call @poke() : () -> ()
  %first = memref.load %m[%c0] : memref<3xi32>
  %g = memref.get_global @counter : memref<2xi32>
  %count = memref.load %g[%c0] : memref<2xi32>
  return %first, %count : i32, i32
}
