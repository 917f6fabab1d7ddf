"""Derives the op catalog from TableGen records."""
