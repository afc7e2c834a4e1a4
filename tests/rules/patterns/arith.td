// Each name ends in what the pattern must come to: Proved, Unsupported, or a kind of refutation.
include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"

def Sum : NativeCodeCall<"sumOf($_builder, $0, $1, $2)">;
def Both : NativeCodeCall<"flagsOfBoth($0, $1)">;
def Mystery : NativeCodeCall<"mystery($0)">;
def TypeOf : NativeCodeCall<"$0.getType()">;
def ZeroLike : NativeCodeCall<"$_builder.getZeroAttr($0.getType())">;
def SameType : Constraint<CPred<"$0.getType() == $1.getType()">>;
def OneUse : Constraint<CPred<"$0.hasOneUse()">>;
def IsAllOnes : AttrConstraint<CPred<"::llvm::cast<::mlir::IntegerAttr>($_self).getValue().isAllOnes()">>;
def IsSmall : Constraint<CPred<"isSmall($0)">>;
defvar NoFlags = ConstantEnumCase<Arith_IntegerOverflowAttr, "none">;
defvar NoFastMath = ConstantEnumCase<Arith_FastMathAttr, "none">;
class Test<string name> : ConstantEnumCase<Arith_CmpIPredicateAttr, name>;

// Bound attributes and flags.
class Offsets<dag flags> : Pat<
    (Arith_AddIOp:$out (Arith_AddIOp I8:$v, (ConstantLikeMatcher APIntAttr:$k), $f), (ConstantLikeMatcher APIntAttr:$l), $g),
    !con((Arith_AddIOp $v, (Arith_ConstantOp (Sum $out, $k, $l))), flags)>;
def OffsetsProved : Offsets<(Arith_AddIOp NoFlags)>;
def OffsetsMorePoison : Offsets<(Arith_AddIOp (Both $f, $g))>;
def DoubleProved : Pat<(Arith_SubIOp I8:$x, (Arith_SubIOp $x, $y, $_), $_), (replaceWithValue $y)>;
def CommuteMorePoison : Pat<(Arith_SubIOp I8:$x, (Arith_SubIOp $y, $z, $_), $f),
                            (Arith_AddIOp (Arith_SubIOp $x, $y, $f), $z, $f)>;
def ExactMorePoison : Pat<(Arith_ShRUIOp (Arith_ShRUIOp I8:$x, $y, $e), $z, $_),
                          (Arith_ShRUIOp (Arith_ShRUIOp $x, $z, $e), $y, $e)>;
def NarrowProved : Pat<(Arith_CmpIOp $p, (Arith_ExtSIOp I8:$a), (Arith_ExtSIOp:$wide I8:$b)), (Arith_CmpIOp $p, $a, $b),
                       [(I32 $wide)]>;
def NarrowWrongValue : Pat<(Arith_CmpIOp $p, (Arith_ExtUIOp I8:$a), (Arith_ExtUIOp:$wide I8:$b)), (Arith_CmpIOp $p, $a, $b),
                           [(I32 $wide)]>;
def EqualityProved : Pat<(Arith_CmpIOp $p, (Arith_ExtUIOp I8:$a), (Arith_ExtUIOp I8:$b)), (Arith_CmpIOp $p, $a, $b),
    [(Constraint<CPred<"$0.getValue() == arith::CmpIPredicate::eq || $0.getValue() == arith::CmpIPredicate::ult">> $p)]>;

// Constants.
def ZeroProved : Pat<(Arith_AddIOp $x, (Arith_ConstantOp ConstantAttr<I32Attr, "0">), $_), (replaceWithValue $x)>;
def OneWrongValue : Pat<(Arith_AddIOp $x, (Arith_ConstantOp ConstantAttr<I32Attr, "1">), $_), (replaceWithValue $x)>;
def MaskProved : Pat<(Arith_AndIOp I16:$x, (ConstantLikeMatcher IsAllOnes:$_)), (replaceWithValue $x)>;
def SelfProved : Pat<(Arith_XOrIOp:$r AnyTypeOf<[I8, VectorOfNonZeroRankOf<[I8]>]>:$x, $x), (Arith_ConstantOp (ZeroLike $r))>;
def SameConstantProved : Pat<(Arith_XOrIOp (Arith_XOrIOp I8:$x, (Arith_ConstantOp $c)), (Arith_ConstantOp $d)),
                             (replaceWithValue $x), [(Constraint<CPred<"$0 == $1">> $c, $d)]>;
def AddZeroWrongValue : Pat<(Arith_AddFOp $x, (Arith_ConstantOp ConstantAttr<F32Attr, "0.0f">), NoFastMath),
                            (replaceWithValue $x)>;
def NegateProved : Pat<(Arith_NegFOp (Arith_NegFOp F32:$x, $_), NoFastMath), (replaceWithValue $x)>;

// `either` matches both orders, and only the second is wrong for a remainder.
def AbsorbProved : Pat<(Arith_OrIOp (either I8:$v, (Arith_AndIOp:$inner $v, $_))), (replaceWithValue $v), [(OneUse $inner)]>;
def EitherWrongValue : Pat<(Arith_RemUIOp (either (Arith_RemUIOp:$r I8:$x, $y), $y)), (replaceWithValue $r)>;

// Types.
def WideProved : Pat<(Arith_AndIOp (Arith_ExtUIOp I8:$v), (Arith_ExtUIOp:$r $w)), (Arith_ExtUIOp (Arith_AndIOp $v, $w)),
                     [(SameType $v, $w), (I32 $r)]>;
def WideInvalidIr : Pat<(Arith_AndIOp (Arith_ExtUIOp I8:$v), (Arith_ExtUIOp $w)), (Arith_ExtUIOp (Arith_AndIOp $v, $w))>;
def RoundTripInvalidIr : Pat<(Arith_TruncIOp (Arith_ExtSIOp I8:$x), $_), (replaceWithValue $x)>;
def ShorterProved : Pat<(Arith_TruncIOp:$r (Arith_ExtSIOp AnyTypeOf<[I8, I32]>:$x), NoFlags), (Arith_ExtSIOp $x),
    [(Constraint<CPred<"getElementTypeOrSelf($0).getIntOrFloatBitWidth() > $1.getType().getIntOrFloatBitWidth()">> $r, $x)]>;
def ReturnTypeProved : Pat<(Arith_AddIOp:$r I8:$x, $y, $_),
    (Arith_TruncIOp (Arith_AddIOp (Arith_ExtSIOp:$a $x, (returnType "$_builder.getI32Type()")),
                                  (Arith_ExtUIOp $y, (returnType (TypeOf $a)), (location $r)), NoFlags), NoFlags)>;
def ScalarConditionInvalidIr : Pat<(SelectOp $c, BoolLike:$x, $x), (Arith_OrIOp $x, (Arith_AndIOp $c, $x))>;

// Several results.
def LowProved : Pattern<(Arith_MulUIExtendedOp:$r I8:$v, $w), [(Arith_MulIOp $v, $w, NoFlags), (replaceWithValue $v)],
                        [(HasNoUseOf:$r__1)]>;
def LowWrongValue : Pattern<(Arith_MulUIExtendedOp I8:$v, $w), [(Arith_MulIOp $v, $w, NoFlags), (replaceWithValue $v)]>;
def CarryProved : Pattern<(Arith_AddUIExtendedOp I8:$v, $w),
                          [(Arith_XOrIOp $v, $w), (Arith_AddIOp:$sum $v, $w, NoFlags), (Arith_CmpIOp Test<"ult">, $sum, $v)]>;
def SwapProved : Pat<(Arith_MulSIExtendedOp I8:$v, $w), (Arith_MulSIExtendedOp $w, $v)>;
def HighProved : Pat<(Arith_MulIOp I8:$v, $w, $_), (Arith_MulUIExtendedOp:$both__0 $v, $w)>;
def AnyResultWrongValue : Pat<(Arith_OrIOp (Arith_MulSIExtendedOp I8:$v, $w), $z),
                              (Arith_OrIOp (Arith_MulIOp $v, $w, NoFlags), $z)>;

// C++.
def CallUnsupported : Pat<(Arith_AddIOp $x, $_, $_), (Mystery $x)>;
def ConstraintUnsupported : Pat<(Arith_AddIOp $x, $y, $_), (replaceWithValue $x), [(IsSmall $y)]>;
def HalfKnownUnsupported : Pat<(Arith_AddIOp $x, $y, $_), (replaceWithValue $x),
                               [(Constraint<CPred<"$0.getType() == $1.getType() && isZero($1)">> $x, $y)]>;
def EitherKnownUnsupported : Pat<(Arith_AddIOp $x, $y, $_), (replaceWithValue $x),
                                 [(Constraint<CPred<"$0.use_empty() || $1.hasOneUse()">> $x, $y)]>;

// An attribute holds a sum only as far as its type does.
def Half : NativeCodeCall<"halfOf($0)">;
def MeanWrongValue : Pat<(Arith_SubIOp:$r (Arith_ConstantOp I8Attr:$c), I8:$x, NoFlags),
                         (Arith_SubIOp (Arith_ConstantOp (Half (Sum $r, $c, $c))), $x, NoFlags)>;

// C++ skips the widths for `index`, so the pattern matches there, and is wrong only there.
def SkippedOperandUnsupported : Pat<(Arith_IndexCastOp:$r (Arith_IndexCastOp:$m $x)), (replaceWithValue $x),
    [(SameType $r, $x), (Constraint<CPred<"$0.getType() == $_builder.getIndexType() || "
                                          "$0.getType().getIntOrFloatBitWidth() > 64">> $x)]>;
class Holds<string test> : Constraint<CPred<test>>;
def EitherConstantProved : Pat<(Arith_AndIOp I8:$x, (Arith_ConstantOp $c)), (replaceWithValue $x),
    [(Holds<"cast<IntegerAttr>($0).getInt() == -1 || cast<IntegerAttr>($0).getValue().isAllOnes()"> $c)]>;

// MLIR's matchers. A value that is not the constant 0 may be 0 all the same.
def MatchedZeroProved : Pat<(Arith_AddIOp I8:$x, $y, $_), (replaceWithValue $x), [(Holds<"matchPattern($0, m_Zero())"> $y)]>;
def MatchedOneWrongValue : Pat<(Arith_AddIOp I8:$x, $y, NoFlags), (replaceWithValue $x), [(Holds<"matchPattern($0, m_One())"> $y)]>;
def NotMatchedUnsupported : Pat<(Arith_MaxUIOp I1:$x, $y), (replaceWithValue $y), [(Holds<"!matchPattern($0, m_Zero())"> $y)]>;
class AddsZero<string matcher> : Pat<(Arith_AddFOp F64:$x, $y, NoFastMath), (replaceWithValue $x),
                                     [(Holds<"matchPattern($0, " # matcher # "())"> $y)]>;
def NegativeZeroProved : AddsZero<"m_NegZeroFloat">;
def AnyZeroWrongValue : AddsZero<"m_AnyZeroFloat">;
def TimesOneProved : Pat<(Arith_MulFOp F64:$x, (Arith_ConstantOp $c), NoFastMath), (replaceWithValue $x),
                         [(Holds<"cast<FloatAttr>($0).getValue().isExactlyValue(1.0)"> $c)]>;

// Flags, unit attributes and cases in C++.
class Cancels<string test> : Pat<(Arith_DivSIOp (Arith_MulIOp I<4>:$x, $y, $f), $y, $_), (replaceWithValue $x), [(Holds<test> $f)]>;
def SignedProved : Cancels<"bitEnumContainsAll($0.getValue(), arith::IntegerOverflowFlags::nsw)">;
def AnyFlagWrongValue : Cancels<"bitEnumContainsAny($0.getValue(), IntegerOverflowFlags::nsw | IntegerOverflowFlags::nuw)">;
class Restores<string test> : Pat<(Arith_ShLIOp (Arith_ShRUIOp I<4>:$x, $y, $e), $y, NoFlags), (replaceWithValue $x), [(Holds<test> $e)]>;
def ExactProved : Restores<"$0 != nullptr">;
def InexactWrongValue : Restores<"$0 == nullptr">;
def MirrorProved : Pat<(Arith_CmpIOp Test<"sgt">, I8:$x, $y), (Arith_CmpIOp (NativeCodeCall<"arith::CmpIPredicate::slt">), $y, $x)>;
def AllEqualProved : Pat<(Arith_TruncIOp:$r (Arith_XOrIOp (Arith_ExtUIOp:$w I8:$x), (Arith_ExtUIOp $y)), NoFlags), (Arith_XOrIOp $x, $y),
    [(Holds<"llvm::all_equal({$0.getType(), $1.getType(), $2.getType()})"> $r, $x, $y), (I32 $w)]>;

// Wrong only for an integer that is wider than `index`, and only for a tensor.
def ThroughIndexWrongValue : Pat<(Arith_IndexCastOp:$r (Arith_IndexCastOp:$m AnyTypeOf<[I8, I<16>, I32, I64, I128]>:$x)),
                                 (replaceWithValue $x), [(SameType $r, $x), (Index $m)]>;
def TensorWrongValue : Pat<(Arith_AddIOp AnyTypeOf<[I1, TensorOf<[I8]>]>:$x, $y, NoFlags), (Arith_XOrIOp $x, $y)>;
