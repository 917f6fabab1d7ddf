"""Conversions to and from 8-, 6- and 4-bit floats. Their names give the result's type before the source's."""

from __future__ import annotations

import re

from ... import Explanation, family
from .vocabulary import INTRINSICS, formats, instructions, sentences

_SMALL = r"(?P<small>fp8|bf8|fp6|bf6|fp4)"
_LARGE = r"(?P<large>f32|f16|bf16)"
_PACKED = r"(?P<packed>pk(?P<count>\d*)\.)?"
_GFX1250_COUNTS = (8, 16)

_EXPONENT_ONLY = "Only the exponent of `scale` counts, so the factor is always a power of two."
_SCALE = "An f32 whose sign and mantissa are ignored."
_SEED = "Random bits that decide which way to round; supply new ones each time."
_STOCHASTIC = "Stochastic rounding goes up or down at random, favouring the nearer value, so errors average out."
_KEPT = "The word to insert into; the rest of it passes through to the result."
_BYTE = "0 to 3, counted from the least significant"
_HALF = "false for the low 16 bits, true for the high"


@family(rf"rocdl\.cvt\.(?P<pair>pk\.)?f32\.{_SMALL}")
def _widen(name: re.Match[str]) -> Explanation:
    small = name["small"]
    what = f"the two {small} bytes in one half of an i32" if name["pair"] else f"one {small} byte of an i32"
    parts = dict.fromkeys(("src", "srcA"), f"Four packed {small} values.") | {
        "byteSel": f"Which byte to read: {_BYTE}.",
        "wordSel": f"Which half to read: {_HALF}.",
    }
    text = sentences(f"Widens {what} to f32, exactly.", formats(small, on_gfx942=True))
    return Explanation(text, instructions("950"), parts)


@family(rf"rocdl\.cvt\.(?P<kind>pk|sr)\.{_SMALL}\.f32")
def _narrow(name: re.Match[str]) -> Explanation:
    small = name["small"]
    if name["kind"] == "pk":
        text = f"Rounds two f32 values to {small} and puts them in one half of a 32-bit word. Two calls fill the word."
        parts = {"srcA": "The value for the lower byte.", "srcB": "The value for the upper byte."}
    else:
        text = f"Rounds an f32 stochastically to {small} and puts it in one byte of a 32-bit word. {_STOCHASTIC}"
        parts = {"srcA": "The value to round.", "srcB": _SEED}
    parts |= {"old": _KEPT, "byteSel": f"Which byte to write: {_BYTE}.", "wordSel": f"Which half to write: {_HALF}."}
    return Explanation(sentences(text, formats(small, on_gfx942=True)), instructions("950"), parts)


@family(rf"rocdl\.cvt\.scalef32\.{_PACKED}{_LARGE}\.{_SMALL}")
def _widen_scaled(name: re.Match[str]) -> Explanation:
    small, large, count = name["small"], name["large"], _count(name)
    what = {1: f"one {small} byte of an i32", 2: f"a pair of {small} values from an i32"}.get(
        count, f"{count} tightly packed {small} values"
    )
    inserts = count == 1 and large == "f16"
    text = sentences(
        f"Widens {what} to {large} and multiplies by a scale.",
        "The result replaces one element of `oldVdst`." * inserts,
        _EXPONENT_ONLY,
        formats(small),
    )
    parts = {
        "src": f"The packed {small} values, lowest bits first.",
        "scale": _SCALE,
        "srcSelIndex": f"Which byte to read: {_BYTE}.",
        "srcLoHiSel": f"Which half to read: {_HALF}.",
        "oldVdst": "The pair to insert into; its other element passes through to the result.",
        "dstLoHiSel": "False writes element 0, and true element 1.",
    }
    return Explanation(text, instructions("950"), parts)


@family(rf"rocdl\.cvt\.scalef32\.(?P<random>sr\.)?(?P<halves>2x)?{_PACKED}{_SMALL}\.{_LARGE}")
def _narrow_scaled(name: re.Match[str]) -> Explanation:
    small, large, count = name["small"], name["large"], _count(name)
    gfx1250 = count in _GFX1250_COUNTS and not name["halves"]
    if name["halves"]:
        what, count = f"two vectors of {count} {large} values", 2 * count
    else:
        what = f"{count} {large} values" if count > 1 else f"one {large} value"
    bits = count * int(small[-1])
    place = {8: "in one byte of `oldVdst`", 16: "in one half of `oldVdst`"}.get(bits, f"packed into {bits} bits")
    scaled = f"Scales {what}" if gfx1250 else f"Divides {what} by a scale"
    text = sentences(
        f"{scaled} and rounds {'stochastically ' * bool(name['random'])}to {small}, with the result {place}.",
        _EXPONENT_ONLY,
        _STOCHASTIC * bool(name["random"]),
        formats(small),
    )
    split = count > 1 and large == "f32"
    parts = {
        "src": f"The {large} values to narrow.",
        "src0": "The first of the two inputs." if split else "What to narrow.",
        "src1": "The second of the two inputs.",
        "scale": _SCALE,
        "seed": _SEED,
        "oldVdst": _KEPT,
        "dstSelIndex": f"Which byte to write: {_BYTE}.",
        "dstLoHiSel": f"Which half to write: {_HALF}.",
    }
    return Explanation(text, INTRINSICS if gfx1250 else instructions("950"), parts)


@family(rf"rocdl\.cvt\.scale\.{_PACKED}{_LARGE}\.{_SMALL}")
def _widen_block_scaled(name: re.Match[str]) -> Explanation:
    small = name["small"]
    text = sentences(
        f"Widens {_count(name)} packed {small} values to {name['large']}, multiplied by their block's E8M0 scale.",
        "The scale may come from another lane, as in a scaled WMMA, so the whole wave should execute it.",
        formats(small),
        "`amdgpu.scaled_ext_packed_matrix` works out `scaleSel` from a block size, a lane and a byte.",
    )
    parts = {
        "src": f"The packed {small} values, lowest bits first.",
        "scale": "Four E8M0 bytes; 127 means 1.0.",
        "scaleSel": "Encodes the block size, and which half of the wave and which bytes supply the scales.",
    }
    return Explanation(text, INTRINSICS, parts)


def _count(name: re.Match[str]) -> int:
    """A bare `pk` is a pair."""
    return int(name["count"] or 2) if name["packed"] else 1
