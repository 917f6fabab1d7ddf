"""The LLVM dialect's hand-written syntax and rules."""
