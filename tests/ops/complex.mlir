func.func @parts(%z: complex<f32>, %x: f32) -> (f32, complex<f32>, complex<f32>, complex<f32>, complex<f64>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %made = complex.create %im, %x : complex<f32>
  %neg = complex.neg %z : complex<f32>
  %conj = complex.conj %z : complex<f32>
  %c = complex.constant [0.1, -1.0] : complex<f64>
  return %re, %made, %neg, %conj, %c : f32, complex<f32>, complex<f32>, complex<f32>, complex<f64>
}

// args: [[1.5, 0.0], [1.5, -0.0]]
// args: [[1.5, 2.0], [1.5, 3.0]]
// args: [["inf", 1.0], [2.0, 0.0]]
func.func @arithmetic(%z: complex<f32>, %w: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>, i1, i1) {
  %sum = complex.add %z, %w : complex<f32>
  %difference = complex.sub %z, %w : complex<f32>
  %product = complex.mul %z, %w : complex<f32>
  %eq = complex.eq %z, %w : complex<f32>
  %neq = complex.neq %z, %w : complex<f32>
  return %sum, %difference, %product, %eq, %neq : complex<f32>, complex<f32>, complex<f32>, i1, i1
}

func.func @flagged(%z: complex<f64>, %w: complex<f64>) -> (f64) {
  %product = complex.mul %z, %w fastmath<nnan,ninf> : complex<f64>
  %re = complex.re %product fastmath<nnan> : complex<f64>
  return %re : f64
}

func.func @exp(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.exp %z : complex<f32>
  return %r : complex<f32>
}

func.func @expm1(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.expm1 %z : complex<f32>
  return %r : complex<f32>
}

func.func @log(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.log %z : complex<f32>
  return %r : complex<f32>
}

func.func @log1p(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.log1p %z : complex<f32>
  return %r : complex<f32>
}

func.func @sqrt(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.sqrt %z : complex<f32>
  return %r : complex<f32>
}

func.func @rsqrt(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.rsqrt %z : complex<f32>
  return %r : complex<f32>
}

func.func @sin(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.sin %z : complex<f32>
  return %r : complex<f32>
}

func.func @cos(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.cos %z : complex<f32>
  return %r : complex<f32>
}

func.func @tan(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.tan %z : complex<f32>
  return %r : complex<f32>
}

func.func @tanh(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.tanh %z : complex<f32>
  return %r : complex<f32>
}

func.func @sign(%z: complex<f32>) -> (complex<f32>) {
  %r = complex.sign %z : complex<f32>
  return %r : complex<f32>
}

func.func @abs(%z: complex<f32>) -> (f32) {
  %r = complex.abs %z : complex<f32>
  return %r : f32
}

func.func @angle(%z: complex<f32>) -> (f32) {
  %r = complex.angle %z : complex<f32>
  return %r : f32
}

func.func @div(%z: complex<f64>, %w: complex<f64>) -> (complex<f64>) {
  %r = complex.div %z, %w : complex<f64>
  return %r : complex<f64>
}

func.func @pow(%z: complex<f64>, %w: complex<f64>) -> (complex<f64>) {
  %r = complex.pow %z, %w : complex<f64>
  return %r : complex<f64>
}

func.func @atan2(%z: complex<f64>, %w: complex<f64>) -> (complex<f64>) {
  %r = complex.atan2 %z, %w : complex<f64>
  return %r : complex<f64>
}

func.func @powi(%z: complex<f64>, %n: i32) -> (complex<f64>) {
  %r = complex.powi %z, %n : complex<f64>, i32
  return %r : complex<f64>
}

// not run: MLIR has no lowering of complex.bitcast
func.func @bitcast(%z: complex<f32>, %x: i64) -> (i64, complex<f32>) {
  %a = complex.bitcast %z : complex<f32> to i64
  %b = complex.bitcast %x : i64 to complex<f32>
  return %a, %b : i64, complex<f32>
}

func.func @matmul(%a: tensor<2x2xcomplex<f32>>, %c: tensor<2x2xcomplex<f32>>) -> (tensor<2x2xcomplex<f32>>) {
  %b = arith.constant dense<[[(1.0, 2.0), (0.0, -1.0)], [(3.0, 0.5), (2.0, 2.0)]]> : tensor<2x2xcomplex<f32>>
  %r = linalg.matmul ins(%a, %b : tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>) outs(%c : tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %r : tensor<2x2xcomplex<f32>>
}

func.func @memory(%a: memref<?xcomplex<f64>>, %b: memref<?xcomplex<f64>>, %i: index) -> (complex<f64>) {
  %old = memref.load %b[%i] : memref<?xcomplex<f64>>
  linalg.map ins(%a : memref<?xcomplex<f64>>) outs(%b : memref<?xcomplex<f64>>) (%z: complex<f64>, %out: complex<f64>) {
    %conj = complex.conj %z : complex<f64>
    linalg.yield %conj : complex<f64>
  }
  return %old : complex<f64>
}

func.func private @opaque(complex<f32>) -> complex<f32>

func.func @call(%z: complex<f32>) -> (complex<f32>) {
  %r = func.call @opaque(%z) : (complex<f32>) -> complex<f32>
  return %r : complex<f32>
}
