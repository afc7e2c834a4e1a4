// RUN: mlir-opt %s --convert-cf-to-llvm

func.func @checked(%c: i1, %holds: i1) {
  scf.if %c {
    cf.assert %holds, "it must hold"
  }
  return
}
