"""Real execution: stock `mlir-opt` and `mlir-runner` as a witness that shares none of the encodings' faults."""
