"""Derives which chips have each intrinsic, PTX instruction and op, by compiling them."""
