"""Verified IR, through the LLVM dialect, to LLVM IR text. `preview.lower` is the way in."""
