"""Translations of the ROCDL ops that are more than one plain intrinsic call."""
