"""The llvm dialect as MLIR's lowerings emit it, in generic form. Its meaning is that of LLVM's LangRef."""

from . import arithmetic, control, floats, functions, globals_, integers, masked, memory, values, vectors

__all__ = [
    "arithmetic",
    "control",
    "floats",
    "functions",
    "globals_",
    "integers",
    "masked",
    "memory",
    "values",
    "vectors",
]
