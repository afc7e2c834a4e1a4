"""How the text of MLIR 24 differs from that of MLIR 22, whose ops the encodings describe."""

from verifier.ir.operations import SEGMENT_SIZES, Operation

_NO_FASTMATH = {"fastmath": "#arith.fastmath<none>"}

# Newer attributes, with the value at which the op means what it did without them. No other value has an encoding.
NEUTRAL = {
    "memref.load": {"invariant": "false"},
    "tosa.cast": {"input_unsigned": "false"},
    "vector.contract": _NO_FASTMATH,
    "vector.multi_reduction": _NO_FASTMATH,
}

# The attributes that custom form has moved out of the dictionary, and spells `name = value` or `name(value)`.
CLAUSES = frozenset(
    ("alignment", "nontemporal", "invariant", "offsets", "sizes", "strides", "reduction_dim", "inclusive")
)


def drop_neutral_attributes(op: Operation) -> None:
    """Makes an op of a newer release the op of MLIR 22 that means the same."""
    for name, neutral in NEUTRAL.get(op.name, {}).items():
        if str(op.attributes.get(name)) == neutral:
            del op.attributes[name]
    if op.name == "linalg.unpack":  # its parser leaves the sizes of `linalg.pack` behind, which nothing reads
        op.discardable.pop(SEGMENT_SIZES, None)
