"""Warnings for what MLIR accepts, but translation, the back end or the GPU will not do as meant."""
