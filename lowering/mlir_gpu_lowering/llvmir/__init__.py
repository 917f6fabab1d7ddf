"""Writes the LLVM, NVVM and ROCDL dialects as LLVM IR text."""
