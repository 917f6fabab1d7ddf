"""Translations of the NVVM ops whose intrinsic depends on their attributes or types."""

from . import barriers, copies, fences, mbarriers, warp

__all__ = ["barriers", "copies", "fences", "mbarriers", "warp"]
