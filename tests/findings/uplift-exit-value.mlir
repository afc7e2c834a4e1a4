// RUN: mlir-opt %s --test-scf-uplift-while-to-for

func.func @count_up(%to: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.while (%i = %zero) : (index) -> index {
    %again = arith.cmpi slt, %i, %to : index
    scf.condition(%again) %i : index
  } do {
  ^body(%i: index):
    %next = arith.addi %i, %one : index
    scf.yield %next : index
  }
  return %r : index
}
