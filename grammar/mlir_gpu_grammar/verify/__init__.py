"""The checks that MLIR runs after parsing."""
