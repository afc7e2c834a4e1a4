"""The semantics of MLIR: values, memory and symbolic execution. Encodings import only the names listed here.

An encoding states an op's meaning by calling the `Execution` with terms of `verifier.terms`.
"""

from verifier.semantics.control_flow import Jump, Jumps
from verifier.semantics.dialects import Dialects, op, type_model
from verifier.semantics.execution import Execution, Iteration
from verifier.semantics.layouts import affine_value, bytes_of, memory_space, strided_layout
from verifier.semantics.records import NeverReturns
from verifier.semantics.small_floats import SMALL_FORMATS, SmallFormat
from verifier.semantics.symbols import (
    CALL_ATTRIBUTES,
    define_functions,
    define_globals,
    define_return,
    referenced,
    require_plain_call,
)
from verifier.semantics.type_conversions import converted
from verifier.semantics.unranked import Unranked
from verifier.semantics.values import (
    Index,
    Scalar,
    Struct,
    Tensor,
    choose_lazily,
    delinearize,
    in_range,
    is_identical,
    known_count,
    known_values,
    linearize,
    pick,
    positions,
    row_major_strides,
    same_index,
    select_scalar,
    terms_of,
    with_terms,
)
from verifier.semantics.views import POINTER, BackedTensor, MemRef, Pointer, Value, rearranged, select

__all__ = [
    "CALL_ATTRIBUTES",
    "POINTER",
    "SMALL_FORMATS",
    "BackedTensor",
    "Dialects",
    "Execution",
    "Index",
    "Iteration",
    "Jump",
    "Jumps",
    "MemRef",
    "NeverReturns",
    "Pointer",
    "Scalar",
    "SmallFormat",
    "Struct",
    "Tensor",
    "Unranked",
    "Value",
    "affine_value",
    "bytes_of",
    "choose_lazily",
    "converted",
    "define_functions",
    "define_globals",
    "define_return",
    "delinearize",
    "in_range",
    "is_identical",
    "known_count",
    "known_values",
    "linearize",
    "memory_space",
    "op",
    "pick",
    "positions",
    "rearranged",
    "referenced",
    "require_plain_call",
    "row_major_strides",
    "same_index",
    "select",
    "select_scalar",
    "strided_layout",
    "terms_of",
    "type_model",
    "with_terms",
]
