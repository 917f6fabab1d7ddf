"""Memrefs, as the descriptors that MLIR passes them in."""
