"""Translations of the LLVM dialect's ops."""
