"func.func"() <{function_type = (i32) -> i32, sym_name = "program.f"}> ({
^bb0(%x: i32):
  %c = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %sum = "arith.addi"(%x, %c) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
  "func.return"(%sum) : (i32) -> ()
}) : () -> ()

// Feeds the inputs, and prints the results and the final memory.
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 0 : i32
  %result = func.call @program.f(%x) : (i32) -> i32
  %text = llvm.mlir.addressof @text_7 : !llvm.ptr
  func.call @print_i32(%text, %c0, %result) : (!llvm.ptr, index, i32) -> ()
  %all = llvm.mlir.zero : !llvm.ptr
  %flushed = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  return
}

// Data, and printing.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @text(" = %ld\0A\00")
llvm.mlir.global private constant @text_7("result 0\00")
llvm.func @fflush(!llvm.ptr) -> i32
func.func private @print_i32(%label: !llvm.ptr, %row: index, %value: i32) {
  %v = arith.index_cast %row : index to i64
  %printed = llvm.call @printf(%label, %v) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  %v_5 = arith.extsi %value : i32 to i64
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %printed_7 = llvm.call @printf(%text, %v_5) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  return
}
