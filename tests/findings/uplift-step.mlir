// RUN: mlir-opt %s --test-scf-uplift-while-to-for

func.func @count_up(%m: memref<index>, %to: index, %step: index) {
  %zero = arith.constant 0 : index
  %last = scf.while (%i = %zero) : (index) -> index {
    %again = arith.cmpi slt, %i, %to : index
    scf.condition(%again) %i : index
  } do {
  ^body(%i: index):
    memref.store %i, %m[] : memref<index>
    %next = arith.addi %i, %step : index
    scf.yield %next : index
  }
  return
}
