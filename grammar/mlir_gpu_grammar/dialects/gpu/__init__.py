"""Syntax and rules of the `gpu` dialect."""
