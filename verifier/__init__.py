"""Translation validation for MLIR."""
