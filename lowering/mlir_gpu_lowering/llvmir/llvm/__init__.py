"""Translations of the LLVM dialect's ops."""

from . import arithmetic, calls, constants, control_flow, intrinsics, memory

__all__ = ["arithmetic", "calls", "constants", "control_flow", "intrinsics", "memory"]
