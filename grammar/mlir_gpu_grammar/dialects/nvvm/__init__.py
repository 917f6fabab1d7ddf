"""The NVVM dialect's hand-written syntax and rules."""
