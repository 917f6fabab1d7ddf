"""NVIDIA's special registers, and its conversions between packed floating-point formats."""

from __future__ import annotations

import re

from .. import Explanation, family

_PTX = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html#"
_REGISTER = r"nvvm\.read\.ptx\.sreg\."

_THREADS = {"x": "1024", "y": "1024", "z": "64"}
_BLOCKS = {"x": "2^31 - 1", "y": "65535", "z": "65535"}
_ALONG_AN_AXIS = {
    "tid": "This thread's position along {axis} in its block: CUDA's `threadIdx.{axis}`. It is below `ntid.{axis}`, "
    "which is at most {threads}. Warps are cut from threads in order, with x changing fastest.",
    "ntid": "How many threads the block has along {axis}: CUDA's `blockDim.{axis}`. It is 1 to {threads}, and the "
    "three axes multiply to at most 1024.",
    "ctaid": "This block's position along {axis} in the grid: CUDA's `blockIdx.{axis}`. It is below `nctaid.{axis}`, "
    "and says nothing of the order in which blocks run.",
    "nctaid": "How many blocks the grid has along {axis}: CUDA's `gridDim.{axis}`. It is 1 to {blocks}, and counts "
    "blocks even in a launch with clusters.",
    "clusterid": "This cluster's position along {axis} in the grid. It is below `nclusterid.{axis}`. In a launch "
    "without clusters, each block is a cluster by itself.",
    "nclusterid": "How many clusters the grid has along {axis}. Times `cluster.nctaid.{axis}`, it gives the number "
    "of blocks along that axis.",
    "cluster.ctaid": "This block's position along {axis} in its cluster. It is below `cluster.nctaid.{axis}`. To name "
    "a block in `nvvm.mapa` or a multicast mask, use `cluster.ctarank` instead.",
    "cluster.nctaid": "How many blocks the cluster has along {axis}. It is 1 in a launch without clusters.",
}
_SCALARS = {
    "cluster.ctarank": "This block's number in its cluster, with the three axes flattened into one. `nvvm.mapa` and "
    "multicast masks name blocks by it.",
    "cluster.nctarank": "How many blocks the cluster has in all. Up to 8 is portable; some chips allow more if the "
    "host opts in.",
    "laneid": "This thread's position in its warp, from 0 to 31.",
    "warpsize": "How many threads make a warp: PTX's constant `WARP_SZ`. It is 32 on every NVIDIA GPU so far.",
    "warpid": "The hardware slot that this warp occupies right now. It can change while the thread runs, as after "
    "preemption, so it is for profiling. For a stable warp index, divide the flattened thread index by 32.",
    "nwarpid": "The bound on `warpid`: how many warp slots the hardware has. It is not the number of warps in this "
    "block.",
    "smid": "The streaming multiprocessor that this thread is on right now. It can change after preemption, and the "
    "numbers may have gaps.",
    "nsmid": "The bound on `smid`. Since those numbers may have gaps, it can exceed the number of streaming "
    "multiprocessors.",
    "gridid": "A number that tells this kernel launch from the others in its CUDA context. The register has 64 bits, "
    "of which this reads the low 32.",
    "clock": "The low 32 bits of this multiprocessor's cycle counter. It wraps within seconds, and readings from "
    "different multiprocessors cannot be compared.",
    "clock64": "This multiprocessor's 64-bit cycle counter: CUDA's `clock64()`. A difference of two readings includes "
    "the cycles given to other warps. Readings from different multiprocessors cannot be compared.",
    "globaltimer": "A 64-bit time in nanoseconds that the whole GPU shares. It may advance in steps far coarser than a "
    "nanosecond, depending on the chip.",
    "globaltimer.lo": "The low 32 bits of the GPU-wide nanosecond timer. It wraps about every 4.3 seconds.",
    "dynamic.smem.size": "The bytes of dynamic shared memory that the launch asked for, per block.",
    "total.smem.size": "The bytes of shared memory that this block holds, static and dynamic together. It is rounded "
    "up to the chip's allocation unit, and leaves out what the system reserves.",
    "aggr.smem.size": "The bytes of shared memory that this block takes up, counting what the system reserves as "
    "well as the kernel's own.",
}
_DESCRIBED_UNDER = {"warpsize": "laneid", "globaltimer.lo": "globaltimer"}
_LANES = {
    "eq": "this thread's lane alone: `1 << laneid`",
    "lt": "the lanes below this thread's: `(1 << laneid) - 1`",
    "le": "this thread's lane and those below it",
    "gt": "the lanes above this thread's",
    "ge": "this thread's lane and those above it",
}


def _register(section: str, text: str) -> Explanation:
    return Explanation(text, f"{_PTX}special-registers-{section.replace('.', '-')}")


@family(rf"{_REGISTER}({'|'.join(_ALONG_AN_AXIS)})\.([xyz])")
def _along_an_axis(name: re.Match[str]) -> Explanation:
    register, axis = name.groups()
    return _register(register, _ALONG_AN_AXIS[register].format(axis=axis, threads=_THREADS[axis], blocks=_BLOCKS[axis]))


@family(rf"{_REGISTER}({'|'.join(_SCALARS)})")
def _scalar(name: re.Match[str]) -> Explanation:
    return _register(_DESCRIBED_UNDER.get(name[1], name[1]), _SCALARS[name[1]])


@family(rf"{_REGISTER}(lanemask\.({'|'.join(_LANES)}))")
def _lane_mask(name: re.Match[str]) -> Explanation:
    return _register(
        name[1],
        f"A 32-bit mask of {_LANES[name[2]]}. It does not depend on which lanes are active; `and` it with a ballot to "
        "count the votes of just those lanes.",
    )


@family(rf"{_REGISTER}envreg(\d+)")
def _environment(name: re.Match[str]) -> Explanation:
    return _register(
        "envreg-32",
        f"Word {name[1]} of the 32 that the driver fills in before a launch. PTX gives it no meaning: that is between "
        "the driver and NVIDIA's runtime libraries.",
    )


_CVT = f"{_PTX}data-movement-and-conversion-instructions-cvt"
_NARROW = {"f4": "4-bit floats", "f6": "6-bit floats", "f8": "8-bit floats", "s2f6": "s2f6 fixed-point numbers"}
_ANY_NARROW = "|".join(_NARROW)
_STORAGE = {
    "f4": "The format is e2m1, two to a byte, whose magnitudes are 0, 0.5, 1, 1.5, 2, 3, 4 and 6.",
    "f6": "The format is e2m3 (up to 7.5) or e3m2 (up to 28), and each value sits in the low 6 bits of its own byte.",
    "f8": "The usual formats are e4m3 (up to 448) and e5m2 (up to 57344).",
    "s2f6": "Each is a signed byte that counts 64ths, so it spans -2 to just under 2 before scaling.",
}
_SATURATES = "A value too large for the format becomes its largest finite one, with the same sign."
_TO_SCALES = (
    "`f8E8M0FNU` makes power-of-two block scales instead: it rounds by `rz` or `rp`, and takes no `relu`. "
    "The other formats must saturate."
)


@family(rf"nvvm\.convert\.(f32|f16|bf16)x2\.to\.({_ANY_NARROW})x2")
def _narrow_a_pair(name: re.Match[str]) -> Explanation:
    source, target = name.groups()
    if source == "f32":
        order = "`a` lands in the high half of the result and `b` in the low half, the reverse of memory order."
        parts = {"a": "The value for the high half.", "b": "The value for the low half."}
    else:
        order = "Element 0 lands in the low half of the result."
        parts = dict.fromkeys(("a", "src"), "The two values to round.")
    overflow = _TO_SCALES if target == "f8" and source != "f16" else _SATURATES
    text = f"Rounds two {source} values to {_NARROW[target]}, and packs them. {order}\n\n{_STORAGE[target]} {overflow}"
    return Explanation(text, _CVT, parts)


@family(rf"nvvm\.convert\.f32x4\.to\.({_ANY_NARROW})x4")
def _narrow_four(name: re.Match[str]) -> Explanation:
    text = (
        f"Rounds four f32 values stochastically to {_NARROW[name[1]]}, and packs them. `rbits` decides whether each "
        f"goes up or down, so fresh random bits keep the errors from adding up one way.\n\n"
        f"{_STORAGE[name[1]]} {_SATURATES}"
    )
    return Explanation(text, _CVT, {"src": "The four values to round.", "rbits": "Random bits, shared among the four."})


@family(r"nvvm\.convert\.f32x2\.to\.(f16|bf16)x2")
def _halve_a_pair(name: re.Match[str]) -> Explanation:
    text = (
        f"Rounds two f32 values to {name[1]}, and packs them into one register. The first operand becomes element 1, "
        "and the second element 0.\n\n`rnd` must be `rn`, `rz` or `rs`, and `random_bits` goes with `rs` alone."
    )
    parts = {
        "src_hi": "The value for element 1, the high 16 bits.",
        "src_lo": "The value for element 0, the low 16 bits.",
        "random_bits": "The randomness for stochastic rounding: the high half for `src_hi`, the low for `src_lo`.",
    }
    return Explanation(text, _CVT, parts)


@family(rf"nvvm\.convert\.({_ANY_NARROW})x2\.to\.(f16|bf16)x2")
def _widen_a_pair(name: re.Match[str]) -> Explanation:
    source, target = name.groups()
    text = f"Widens two packed {_NARROW[source]} to {target}. The low one becomes element 0.\n\n{_STORAGE[source]}"
    if (source, target) == ("f8", "bf16"):
        text += " MLIR 22 takes only `f8E8M0FNU` here, the power-of-two scale format, which allows no modifier."
    return Explanation(text, _CVT, {"src": "The two packed values."})
