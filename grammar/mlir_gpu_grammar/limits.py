"""How much mlir-gpu takes on, and what it says past that. `docs/coverage.md` states the same figures."""

from __future__ import annotations

import sys
import threading

FILE_BYTES = 256 * 2**20
NESTING = 256  # of regions, and of types, attributes, locations and affine expressions
EXPANSION = 2**20  # the size of a type or attribute with its aliases written out, in parts and characters of strings
ELEMENTS = 2**20  # of a value in a lowered function, and of a constant that repeats an element
INTEGER_BITS = 13_000  # of a number, not of its type; Python converts about 14,000 to and from decimal
RESULTS = 2**16  # of one op
UNROLLED_ELEMENTS = 2**18  # that one op goes through one by one; for a contraction, its products
UNROLLED_OPS = 2**16  # that one op is lowered to
COMPILED_ELEMENTS = 2**14  # of a value in a function that goes to a back end
COMPILED_BITS = 2**12  # of an integer type there
INSTANCE_OPS = 2**12  # the same for a hover and for the warnings, which must not keep anyone waiting
MESSAGE_LENGTH = 10_000

FILE_TOO_LARGE = f"this file is too large: mlir-gpu's limit is {FILE_BYTES // 2**20} MB"
TOO_DEEP = f"this is nested too deeply: mlir-gpu's limit is {NESTING} levels"
EXPANDS_TOO_FAR = f"this is too large with its aliases expanded: mlir-gpu's limit is {EXPANSION:,} parts"
TOO_MANY_ELEMENTS = f"this value is too large: mlir-gpu's limit is {ELEMENTS:,} elements"
INTEGER_TOO_LONG = f"this integer is too large: mlir-gpu's limit is {INTEGER_BITS:,} significant bits"
TOO_MANY_RESULTS = f"this op has too many results: mlir-gpu's limit is {RESULTS:,}"
UNROLLS_TOO_MANY = f"it is too large to unroll: mlir-gpu's limit is {UNROLLED_ELEMENTS:,} elements"
TOO_LONG_TO_SHOW = f"it is too large to show here: mlir-gpu's limit is {INSTANCE_OPS:,} ops; see the preview"
UNROLLS_TOO_FAR = f"it is too large to unroll: mlir-gpu's limit is {UNROLLED_OPS:,} ops for one op"
TOO_LARGE_TO_COMPILE = (
    f"this value is too large to compile: mlir-gpu's limit is {COMPILED_ELEMENTS:,} elements of {COMPILED_BITS:,} bits"
)


def make_room_for_nesting() -> None:
    """For each process, before it starts a thread. A level takes a dozen frames, and some systems' stacks are small."""
    sys.setrecursionlimit(40 * NESTING)
    threading.stack_size(16 * 2**20)


def shortened(text: str) -> str:
    """A message that quotes something huge keeps its two ends, which say what is wrong."""
    half = MESSAGE_LENGTH // 2
    return text if len(text) <= MESSAGE_LENGTH else f"{text[:half]}…{text[1 - half :]}"
