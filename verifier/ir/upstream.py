"""The dialects of upstream MLIR, its sets of flags, and the discardable attributes that its passes act on."""

# As `mlir-opt --show-dialects` lists them, without those for tests and transform scripts, and with former names.
_DIALECTS = """
    acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex dlti emitc func gpu
    index irdl linalg llvm math memref mesh ml_program mpi nvgpu nvvm omp pdl pdl_interp polynomial ptr quant rocdl scf
    shape shard smt sparse_tensor spirv tensor tosa ub vector wasmssa x86 x86vector xegpu xevm
"""
DIALECTS = frozenset(_DIALECTS.split())

# The words of each bit enum. Any other is invalid, or a promise of a later release that no encoding reads.
FLAGS = {
    "arith.overflow": frozenset(("nsw", "nuw")),
    "arith.fastmath": frozenset(("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast")),
}

# Lowering to LLVM copies an op's attributes to the new op, where these can make it poison or undefined.
_LLVM_FLAGS = frozenset(("fastmathFlags", "isDisjoint", "isExact", "loop_annotation", "nonNeg", "overflowFlags"))


# Named ops cache their maps there. A generic op that inherits the attribute has its own.
_LEFT_OVER = ("linalg.generic", "linalg.memoized_indexing_maps")


def is_acted_on(name: str, *, at_interface: bool, op: str = "") -> bool:
    """Whether an upstream pass may give a discardable attribute a meaning.

    `at_interface` is for a module, a symbol or a call. LLVM's versions of those have too many inherent attributes to
    list, so there every name without a dialect counts, unless it starts with an underscore.
    """
    if "." in name:
        return name.partition(".")[0] in DIALECTS and (op, name) != _LEFT_OVER
    return not name.startswith("_") if at_interface else name in _LLVM_FLAGS
