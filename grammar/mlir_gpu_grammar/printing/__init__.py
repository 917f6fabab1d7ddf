"""Ops with their regions, and whole files, as text."""
