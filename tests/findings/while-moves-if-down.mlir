// RUN: mlir-opt %s --canonicalize

func.func private @poll() -> (i1, i8, i8)
func.func private @use(i8)

func.func @drain() -> i8 {
  %r = scf.while : () -> i8 {
    %more, %item, %last = func.call @poll() : () -> (i1, i8, i8)
    %v = scf.if %more -> i8 {
      scf.yield %item : i8
    } else {
      scf.yield %last : i8
    }
    scf.condition(%more) %v : i8
  } do {
  ^bb0(%a: i8):
    func.call @use(%a) : (i8) -> ()
    scf.yield
  }
  return %r : i8
}
