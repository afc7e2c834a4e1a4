"""What a check may assume and spend."""

from dataclasses import dataclass

LONGEST_TIMEOUT = 1_000_000  # seconds; timers overflow not far above
CROSS_CHECK_SECONDS = 60  # the most that a cross-check adds to the time of one function


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0  # seconds for one function or rule instance, all steps together
    solver_steps: int | None = None  # limits each query by work, not by time
    solver: str = "z3"  # "z3", "cvc5" or "both"
    index_width: int = 64
    poison_inputs: bool = False
    distinct_memrefs: bool = False
    pure: tuple[str, ...] = ()  # globs over the names of declarations and opaque ops
    assume: tuple[str, ...] = ()  # conditions over a function's arguments, in the language of `requires`
    encodings: tuple[str, ...] = ()  # the user's plug-in files
    dialects: frozenset[str] | None = None  # those of the compiler in use, if there is one
    release: int | None = None  # of the LLVM in that compiler
    cross_check: bool = False  # run both programs of each proof with mlir-runner
    show_formula: bool = False
    emit_smt: str | None = None  # a folder

    @property
    def most_ops(self) -> float:
        """Where steps take the place of time, a run may cost about as much as a query."""
        return max(self.solver_steps // 30, 20_000) if self.solver_steps else float("inf")

    cache: str | None = None  # a folder
