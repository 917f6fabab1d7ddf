"""Translations of the NVVM ops whose intrinsic depends on their attributes or types."""
