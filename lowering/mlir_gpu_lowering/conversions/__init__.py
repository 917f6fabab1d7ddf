"""Rewrites of ops into others, on the way to the LLVM dialect."""
