include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"

def Union : NativeCodeCall<"unionOf($_builder, $0, $1)">;
def OrOfOr : Pat<
    (Arith_OrIOp (Arith_OrIOp $x, (ConstantLikeMatcher APIntAttr:$a)), (ConstantLikeMatcher APIntAttr:$b)),
    (Arith_OrIOp $x, (Arith_ConstantOp (Union $a, $b)))>;
