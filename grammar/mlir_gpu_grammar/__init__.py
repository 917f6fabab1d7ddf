"""What MLIR text means: its syntax, the op catalog, the verifier and the incremental document."""
