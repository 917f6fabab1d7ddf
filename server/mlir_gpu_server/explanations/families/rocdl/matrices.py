"""Matrix multiplications: MFMA and SMFMAC on CDNA, WMMA and SWMMAC on RDNA and gfx1250."""

from __future__ import annotations

import re
from typing import NamedTuple

from ... import Explanation, family
from .vocabulary import INTRINSICS, formats, instructions, sentences

_SHAPE = r"(?P<d>\w+)\.(?P<m>\d+)x(?P<n>\d+)x(?P<k>\d+)"
_INPUTS = r"(?P<a>[a-z0-9]+)(?:[._](?P<b>[a-z0-9]+))?"

# For the MFMA names with no dot before the input type, which may multiply several blocks at once.
_ELEMENTS_PER_LANE = {"f32": 1, "f64": 1, "bf16": 2, "bf16.1k": 4, "f16": 4, "i8": 4}
# The depth of a 16x16 MFMA on gfx942. Only gfx950 goes deeper.
_GFX942_DEPTH = {"xf32": 8, "f16": 16, "bf16": 16, "i8": 32, "fp8": 32, "bf8": 32}
# The deepest dense WMMA on gfx12. Other depths, and f32 inputs, belong to gfx1250.
_GFX12_DEPTH = {"f16": 16, "bf16": 16, "iu8": 16, "fp8": 16, "bf8": 16, "iu4": 32}

_SPARSITY = "A stores only two of every four elements along K, and the index operand says which two."
_TOGETHER = "The lanes work as one, so keep it out of divergent control flow."
_MATRICES = {
    "a": "This lane's share of A, the left matrix.",
    "b": "This lane's share of B, the right matrix.",
    "c": "This lane's share of C, to which the product is added.",
    "res": "This lane's share of the sum, laid out like C.",
}
_SPARSE = _MATRICES | {
    "a": "This lane's share of the stored half of A.",
    "index": "Two bits for each stored element of A: its position, 0 to 3, in its group of four.",
}
_BROADCASTS = {
    "cbsz": "Groups of 2^`cbsz` neighbouring blocks all use one block's A; 0 leaves each block its own.",
    "abid": "Which block of each such group supplies A.",
    "blgp": "Broadcasts or rotates B between groups of lanes before multiplying; 0 (`none`) leaves it in place.",
}
_FORMAT = "0 is E4M3, 1 is E5M2, 2 is E2M3, 3 is E3M2 and 4 is E2M1"


class _Product(NamedTuple):
    m: int
    n: int
    k: int
    a: str
    b: str
    d: str

    @classmethod
    def named(cls, name: re.Match[str]) -> _Product:
        a = "fp4" if name["a"] == "f4" else name["a"]
        return cls(int(name["m"]), int(name["n"]), int(name["k"]), a, name.groupdict().get("b") or a, name["d"])

    def summary(self, lanes: str, *, sparse: bool = False, detail: str = "") -> str:
        total = "f32 C, rounding the sum to bf16" if self.d == "bf16f32" else f"{self.d} C"
        return (
            f"Multiplies a {'sparse ' * sparse}{self.m}x{self.k} {self.a} matrix A by a {self.k}x{self.n} {self.b} "
            f"matrix B across {lanes}{detail} and adds a {self.m}x{self.n} {total}."
        )

    def shares(self, lanes: int, *, sparse: bool = False) -> str:
        a, b, c = self.m * self.k // (1 + sparse), self.k * self.n, self.m * self.n
        return f"lane holds {a // lanes} elements of A, {b // lanes} of B and {c // lanes} of C"

    def cdna_chip(self, *, sparse: bool = False) -> str:
        return "950" if self.k * self.m // 16 > _GFX942_DEPTH[self.a] * (1 + sparse) else "940"

    def wmma_chip(self, *, sparse: bool = False) -> str:
        if self.k > _GFX12_DEPTH.get(self.a, 0) * (1 + sparse):
            return "1250"
        return "11" if self.k == 16 and self.a not in ("fp8", "bf8") else "12"


@family(rf"rocdl\.mfma\.{_SHAPE}(?P<a>f32|f64|f16|bf16|i8)(?P<wide>\.1k)?")
def _blocked_mfma(name: re.Match[str]) -> Explanation:
    product = _Product.named(name)
    held = _ELEMENTS_PER_LANE[product.a + (name["wide"] or "")]
    packing = {"bf16": "The bf16 values are passed as i16.", "i8": "The bytes are signed, and packed into an i32."}
    dropped_by_gfx942 = held == 2 or (product.a == "i8" and product.k > 4)
    return _mfma(product, held, packing.get(product.a, ""), "908" if dropped_by_gfx942 else "940")


@family(rf"rocdl\.mfma\.{_SHAPE}\.{_INPUTS}")
def _single_block_mfma(name: re.Match[str]) -> Explanation:
    product = _Product.named(name)
    chip = product.cdna_chip()
    note = "The bytes are signed." if product.a == "i8" else formats(product.a, product.b, on_gfx942=True)
    return _mfma(product, product.m * product.k // 64, note, chip)


def _mfma(product: _Product, held: int, note: str, chip: str) -> Explanation:
    m, n, k = product[:3]
    blocks = 64 * held // (m * k)
    repeated = f", for each of {blocks} independent blocks," if blocks > 1 else ""
    layout = (
        f"Lane `i` holds {held} element{'s' * (held > 1)} of row `i % {m}` of A, as many of column `i % {n}` of B, "
        f"and {m * n * blocks // 64} of that column of C."
    )
    parts = _MATRICES | _BROADCASTS
    if product.a == "f64":
        parts |= dict.fromkeys(("cbsz", "abid"), "Has no effect on f64 matrices; write 0.")
        parts["blgp"] = "From gfx942 on, bits 0, 1 and 2 negate A, B and C."
    controls = " ".join(f"`{control}`: {parts[control]}" for control in _BROADCASTS)
    parts["args"] = f"A, B and C, then three i32 constants. {controls}"
    text = sentences(product.summary("64 lanes", detail=repeated), layout, note, _TOGETHER)
    return Explanation(text, instructions(chip) if chip == "908" else instructions(chip, "vop3p"), parts)


@family(rf"rocdl\.mfma\.scale\.{_SHAPE}\.{_INPUTS}")
def _scaled_mfma(name: re.Match[str]) -> Explanation:
    product = _Product.named(name)
    text = sentences(
        product.summary("64 lanes", detail=", with a scale for every 32 elements along K,"),
        formats(product.a),
        f"Each {product.shares(64)}; its A or B fills 8, 6 or 4 i32 words, according to the format.",
        "A scale is an E8M0 byte, so 127 means 1.0.",
        _TOGETHER,
    )
    parts = _MATRICES | {
        "args": f"A, B, C, the formats of A and of B ({_FORMAT}), which byte (0 to 3) of A's scales to use, A's "
        "scales, and those last two for B. The formats and byte numbers must be constants.",
        "cbsz": f"The format of A: {_FORMAT}.",
        "blgp": "The format of B, numbered as for A.",
    }
    for side in "AB":
        parts[f"scale{side}"] = f"Four E8M0 bytes, one of which scales this lane's share of {side}."
        parts[f"opsel{side}"] = f"Which byte of `scale{side}` to use, 0 to 3."
    return Explanation(text, INTRINSICS, parts)


@family(rf"rocdl\.smfmac\.{_SHAPE}\.{_INPUTS}")
def _sparse_mfma(name: re.Match[str]) -> Explanation:
    product = _Product.named(name)
    text = sentences(
        product.summary("64 lanes", sparse=True),
        _SPARSITY,
        f"Each {product.shares(64, sparse=True)}.",
        formats(product.a, product.b, on_gfx942=True),
        _TOGETHER,
    )
    bits = product.m * product.k // 64
    if bits < 32:
        cbsz = "0 lets `abid` choose the set of indices; any other value takes the first set."
        abid = f"Which of the {32 // bits} sets of {bits} index bits to use."
    else:
        cbsz = abid = "Has no effect, as one set of indices fills the word; write 0."
    args = f"A, B, C and the index word, then two i32 constants. `cbsz`: {cbsz} `abid`: {abid}"
    link = instructions(product.cdna_chip(sparse=True), "vop3p")
    return Explanation(text, link, _SPARSE | {"cbsz": cbsz, "abid": abid, "args": args})


@family(rf"rocdl\.(?P<kind>wmma|swmmac)\.{_SHAPE}\.{_INPUTS}")
def _wmma(name: re.Match[str]) -> Explanation:
    product, sparse = _Product.named(name), name["kind"] == "swmmac"
    chip = product.wmma_chip(sparse=sparse)
    shares = product.shares(32, sparse=sparse)
    layouts = {
        "11": "On gfx11 a lane holds a whole row of A and a whole column of B, which every group of 16 lanes must "
        f"repeat; on gfx12 nothing is repeated, and in a wave of 32 each {shares}.",
        "12": f"In a wave of 32, each {shares}; a wave of 64 spreads them over twice the lanes.",
        "1250": f"Each of the 32 lanes holds {shares.removeprefix('lane holds ')}.",
    }
    text = sentences(
        product.summary("a wave", sparse=sparse),
        _SPARSITY * sparse,
        layouts[chip],
        formats(product.a, product.b),
        _TOGETHER,
    )
    sign = "True if the elements of {} are signed." if product.d == "i32" else "True negates {} before multiplying."
    parts = (_SPARSE if sparse else _MATRICES) | {f"sign{side}": sign.format(side) for side in "AB"}
    return Explanation(text, INTRINSICS if chip == "1250" else instructions(chip), parts)


@family(rf"rocdl\.wmma\.scale(?P<block>16)?\.{_SHAPE}\.{_INPUTS}")
def _scaled_wmma(name: re.Match[str]) -> Explanation:
    product, block = _Product.named(name), int(name["block"] or 32)
    text = sentences(
        product.summary("32 lanes", detail=f", with a scale for every {block} elements along K,"),
        formats(product.a),
        f"Each {product.shares(32)}, with those of A and B packed into i32 words.",
        _TOGETHER,
    )
    parts = dict(_MATRICES)
    for side, line in (("A", "row"), ("B", "column")):
        parts |= {
            f"fmt{side}": f"The format of {side}: {_FORMAT}.",
            f"scale{side}": f"The {product.k // block} one-byte scales of one {line} of {side}.",
            f"scale{side}Type": f"Which lanes supply `scale{side}`: 0 (`row0`) for 0 to 15, 1 (`row1`) for 16 to 31.",
            f"fmtScale{side}": f"The format of {side}'s scales: 0 is E8M0, 1 is E5M3 and 2 is E4M3.",
        }
    return Explanation(text, INTRINSICS, parts)
