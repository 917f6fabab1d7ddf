"""Constants that do not fit their field in an AMD instruction. LLVM mostly drops the high bits without a word."""

from __future__ import annotations

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from ..analysis.ranges import Allowed, Limit, between, limit
from ..program import Member

_SLEEP_FOREVER = 0x8000
_DPP_CONTROLS = (
    *(range(0x100), range(0x101, 0x110), range(0x111, 0x120), range(0x121, 0x130)),
    *(range(0x130, 0x140, 4), range(0x140, 0x144), range(0x150, 0x170)),
)


def _bits(noun: str, width: int, code: Code = Code.CONSTANT_OUT_OF_RANGE) -> Limit:
    return Limit(noun, between(0, 2**width - 1), f"the instruction keeps only {width} bits of it", code)


def _signed(width: int) -> Allowed:
    return between(-(2 ** (width - 1)), 2 ** (width - 1) - 1)


def _may_be(member: Member, prefix: str) -> bool:
    return not member.targets or any(target.chip.startswith(prefix) for target in member.targets)


def _sleep(_op: Operation, member: Member) -> Allowed:
    allowed = between(0, 127)
    if _may_be(member, "gfx12"):
        return allowed._replace(holds=lambda count: allowed.holds(count & ~_SLEEP_FOREVER))
    return allowed


def _nops(_op: Operation, member: Member) -> Allowed:
    return between(0, 127 if _may_be(member, "gfx12") else 15)


def _global_offset(_op: Operation, member: Member) -> Allowed:
    return _signed(12 if member.target.chip.startswith("gfx10") else 13)


_TRUNCATED = "the instruction drops its high bits"

limit(Limit("sleep count", _sleep, _TRUNCATED), "rocdl.s.sleep: count", "@llvm.amdgcn.s.sleep: 0")
limit(Limit("count", _nops, _TRUNCATED), "rocdl.s.nop: count", "@llvm.amdgcn.s.nop: 0")
limit(_bits("priority", 2), "rocdl.s.setprio: priority", "@llvm.amdgcn.s.setprio: 0")
limit(
    # A complement such as `~0x1F00` is the usual way to wait for one counter.
    _bits("wait mask", 16)._replace(allowed=Allowed(lambda mask: -(2**16) <= mask < 2**16, "a value up to 65535")),
    "rocdl.s.waitcnt: bitfield",
    "@llvm.amdgcn.s.waitcnt: 0",
)
limit(
    _bits("wait count", 6),
    "rocdl.s.wait.[adlst]*cnt: count",
    "@llvm.amdgcn.s.wait.dscnt @llvm.amdgcn.s.wait.[alt]*cnt @llvm.amdgcn.s.wait.storecnt: 0",
)
limit(_bits("wait count", 3), "rocdl.s.wait.expcnt: count", "@llvm.amdgcn.s.wait.expcnt: 0")
limit(
    Limit(
        "barrier id",
        between(-4, 16),
        "there are only the hardware's own barriers, such as -1 for the workgroup, and 16 named ones",
        Code.BARRIER_RANGE,
    ),
    "rocdl.s.barrier.signal* rocdl.s.barrier.wait rocdl.s.barrier.leave rocdl.s.get.barrier.state: id",
    "@llvm.amdgcn.s.barrier.signal @llvm.amdgcn.s.barrier.wait: 0",
)
limit(_bits("member count", 6, Code.BARRIER_RANGE), "rocdl.s.barrier.init rocdl.s.barrier.signal.var: memberCnt")
limit(
    Limit("variant", between(0, 3), "LLVM has no such scheduling strategy, and may crash on it"),
    "rocdl.iglp.opt: variant",
    "@llvm.amdgcn.iglp.opt: 0",
)

limit(
    Limit(
        "DPP control",
        Allowed(
            lambda control: any(control in each for each in _DPP_CONTROLS),
            "0 to 255 for quad_perm, or 256, 272 or 288 plus 1 to 15 for row_shl, row_shr or row_ror, for example",
        ),
        "that encodes no permutation",
        Code.LANE_RANGE,
    ),
    "rocdl.update.dpp: dppCtrl",
    "@llvm.amdgcn.update.dpp*: 2",
)
limit(
    _bits("row or bank mask", 4, Code.LANE_RANGE),
    "rocdl.update.dpp: rowMask bankMask",
    "amdgpu.dpp: row_mask bank_mask",
    "@llvm.amdgcn.update.dpp*: 3 4",
)
limit(_bits("swizzle pattern", 16, Code.LANE_RANGE), "rocdl.ds_swizzle: offset", "@llvm.amdgcn.ds.swizzle: 1")
limit(_bits("lane mask", 5, Code.LANE_RANGE), "amdgpu.swizzle_bitmode: and_mask or_mask xor_mask")

limit(
    Limit("offset", _global_offset, _TRUNCATED),
    "rocdl.global.load.lds rocdl.global.load.async.lds rocdl.load.to.lds rocdl.load.async.to.lds: offset",
    "@llvm.amdgcn.global.load.lds: 3",
)
limit(_bits("offset", 12), "rocdl.raw.ptr.buffer.load*.lds: offset", "@llvm.amdgcn.raw.ptr.buffer.load.lds: 5")
limit(Limit("offset", _signed(24), _TRUNCATED), "rocdl.global.*.async.*.lds.b* rocdl.cluster.load.async.*: offset")

limit(
    Limit("selector", between(0, 3), "it picks one of a register's four bytes"),
    "rocdl.cvt.*: byteSel srcSelIndex dstSelIndex",
    "rocdl.mfma.scale.*: opselA opselB 5 7",
)
limit(_bits("scale selector", 4), "rocdl.cvt.scale.*: scaleSel")

# MLIR 22 passes the modifiers of a matrix op as its last operands, and later versions as attributes.
limit(
    Limit("broadcast size (cbsz)", between(0, 4), "it is the base-2 logarithm of at most 16 blocks"),
    "rocdl.mfma.[fi]* amdgpu.mfma: cbsz",
    "rocdl.mfma.[fi]*: 3",
)
limit(_bits("block id (abid)", 4), "rocdl.mfma.[fi]*: abid 4", "rocdl.smfmac.*: abid 5")
limit(_bits("lane group pattern (blgp)", 3), "rocdl.mfma.[fi]*: 5")
limit(_bits("index selector (cbsz)", 3), "rocdl.smfmac.*: cbsz 4")
_FORMAT = Limit("matrix format", between(0, 4), "the formats are fp8, bf8, fp6, bf6 and fp4")
limit(_FORMAT, "rocdl.wmma.scale*: fmtA fmtB")
limit(
    # From 2026-08 on, these positions hold the scales.
    _FORMAT._replace(allowed=lambda op, _: between(0, 4) if op.shape.has("args") else None),
    "rocdl.mfma.scale.*: 3 4",
)
limit(_bits("modifier of C", 2), "rocdl.wmma.*: modC")
limit(Limit("scale row", between(0, 1), "it picks one half of the wave"), "rocdl.wmma.scale*: scaleAType scaleBType")
limit(
    Limit("scale format", between(0, 2), "the formats are e8, e5m3 and e4m3"), "rocdl.wmma.scale*: fmtScaleA fmtScaleB"
)
