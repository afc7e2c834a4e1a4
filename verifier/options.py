"""What a check may assume and spend."""

from collections.abc import Iterable
from dataclasses import dataclass

LONGEST_TIMEOUT = 1_000_000  # seconds; timers overflow not far above
CROSS_CHECK_SECONDS = 60  # the most that a cross-check adds to the time of one function
CONVENTIONS = (
    *("identity", "buffers", "out-parameters", "ownership", "descriptors", "bare-pointers", "index", "structs"),
    *("layouts", "flat-vectors", "wide-integers", "narrow-integers", "dead-arguments"),
)

FASTMATH_FLAGS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0  # seconds on the wall clock, for one function or rule instance
    effort: float = 1.0  # multiplies the budget of work
    solver_steps: int | None = None  # a further limit on each query
    solver: str = "z3"  # "z3", "cvc5" or "both"
    index_width: int = 64
    poison_inputs: bool = False
    distinct_memrefs: bool = False
    fastmath: tuple[str, ...] = ()  # flags that every float op of the source has beside its own
    pure: tuple[str, ...] = ()  # globs over the names of declarations and opaque ops
    assume: tuple[str, ...] = ()  # conditions over a function's arguments, in the language of `requires`
    conventions: tuple[str, ...] = ()  # the calling conventions that the user named
    encodings: tuple[str, ...] = ()  # the user's plug-in files
    lower: tuple[str, ...] = ()  # the compiler's flags for passes that are run on both sides, and trusted
    dialects: frozenset[str] | None = None  # those of the compiler in use, if there is one
    release: int | None = None  # of the LLVM in that compiler
    cross_check: bool = False  # run both programs of each proof with mlir-runner
    tolerate: tuple[str, ...] = ()  # needs; a refutation that has one is followed by a check of the other inputs
    disregarded: tuple[str, ...] = ()  # in that check: needs whose disputed cases are read the other way
    unfused: tuple[str, ...] = ()  # in the steps of a pipeline: fused ops that are read as fused or not
    show_formula: bool = False
    emit_smt: str | None = None  # a folder
    cache: str | None = None  # a folder


def fastmath_flags(names: Iterable[str]) -> tuple[str, ...]:
    """The flags in MLIR's order, with `fast` spelt out. Raises ValueError for any other name."""
    given = set(names)
    for name in sorted(given - {*FASTMATH_FLAGS, "fast"}):
        raise ValueError(f"`{name}` is no fastmath flag; choose from {', '.join(FASTMATH_FLAGS)}, fast")
    return tuple(flag for flag in FASTMATH_FLAGS if flag in given or "fast" in given)
