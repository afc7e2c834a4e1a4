"""Running a program like `mlir-opt`: finding it, its flags, and its pipelines."""
