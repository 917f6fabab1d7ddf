"""Explanations that are built from an op's name, with one module for each dialect."""
