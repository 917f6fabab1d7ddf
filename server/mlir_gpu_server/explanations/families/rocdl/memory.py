"""Buffer accesses, copies between global memory and LDS, transposing loads, and the waits for them."""

from __future__ import annotations

import re

from ... import Explanation, family
from .vocabulary import BUFFERS, GFX9_DMA, GFX1250_DMA, INTRINSICS, MEMORY_MODEL, instructions, sentences

_SKIPPED = "A lane that is out of bounds changes nothing. It orders no other access, so add fences as needed."
_BUFFER_ACCESSES = {
    "load": ("Loads from a byte offset in {}.", "A lane that is out of bounds reads zero, so edges need no branch."),
    "store": ("Stores at a byte offset in {}.", "A lane that is out of bounds writes nothing, and does not fault."),
    "atomic.cmpswap": ("Atomically replaces a value in {} if it equals `cmp`, and returns what was there.", _SKIPPED),
    "atomic.fadd": ("Atomically adds a float to a value in {}.", _SKIPPED),
    "atomic.fmax": ("Atomically raises a float in {} to at least `vdata`.", _SKIPPED),
    "atomic.smax": ("Atomically raises a signed integer in {} to at least `vdata`.", _SKIPPED),
    "atomic.umin": ("Atomically lowers an unsigned integer in {} to at most `vdata`.", _SKIPPED),
}
_LANE_OFFSET = "This lane's offset in bytes, which is checked against the buffer's size."
_BOTH_OFFSET = "A constant number of bytes, added to both the global and the LDS address."
_COUNTERS = {
    "load": "loads from global, buffer or scratch memory",
    "store": "stores to global, buffer or scratch memory",
    "ds": "LDS operations",
    "exp": "exports, which only graphics shaders make,",
    "async": "asynchronous copies between global memory and LDS",
    "tensor": "tensor copies",
}


@family(rf"rocdl\.raw\.(ptr\.)?buffer\.({'|'.join(map(re.escape, _BUFFER_ACCESSES))})")
def _buffer_access(name: re.Match[str]) -> Explanation:
    summary, bounds = _BUFFER_ACCESSES[name[2]]
    buffer = "a buffer resource" if name[1] else "a buffer whose descriptor is given as four i32 words"
    newer = f"Prefer `rocdl.raw.ptr.buffer.{name[2]}`, whose pointer LLVM's alias analysis can follow."
    parts = {
        "offset": _LANE_OFFSET,
        "vdata": "The value to store." if name[2] == "store" else "The value to combine with the one in memory.",
        "src": "The value to write if the comparison succeeds.",
        "cmp": "The value that memory is expected to hold.",
        "res": "The loaded value." if name[2] == "load" else "What memory held before.",
    }
    return Explanation(sentences(summary.format(buffer), bounds, "" if name[1] else newer), BUFFERS, parts)


@family(r"rocdl\.(?:(global|raw\.ptr\.buffer)\.load(\.async)?|load(\.async)?\.to)\.lds")
def _gather_to_lds(name: re.Match[str]) -> Explanation:
    sources = {"global": "global memory", "raw.ptr.buffer": "a buffer resource"}
    source = sources.get(name[1], "a global or buffer fat pointer")
    if name[2] or name[3]:
        verb = "Starts copying"
        completion = (
            "The compiler adds no wait for it: follow it with `rocdl.asyncmark`, and use `rocdl.wait.asyncmark` "
            "before reading the data."
        )
    else:
        verb = "Copies"
        completion = "The compiler waits for it before this wave's LDS reads that may overlap it."
    text = sentences(
        f"{verb} `size` bytes for each lane from {source} straight into LDS, using no registers for the data.",
        "Lanes choose where they read but not where they write: lane `i` lands at `ldsPtr + 4 * i`, or at "
        "`ldsPtr + 16 * i` for sizes above 4.",
        completion,
        "Other waves also need a barrier before they read it.",
    )
    parts = {
        "globalPtr": "Where this lane reads.",
        "ldsPtr": "Where lane 0 writes; it must be the same in every lane.",
        "size": "Bytes for each lane, a constant: 1, 2 or 4, and on gfx950 also 12 or 16.",
        "voffset": _LANE_OFFSET,
        "offset": _BOTH_OFFSET,
    }
    return Explanation(text, GFX9_DMA, parts)


@family(r"rocdl\.(global|cluster)\.(load|store)\.async\.(?:to|from)\.lds\.b(\d+)")
def _async_copy(name: re.Match[str]) -> Explanation:
    size = "one byte" if name[3] == "8" else f"{int(name[3]) // 8} bytes"
    loads = name[2] == "load"
    route = "global memory to LDS" if loads else "LDS to global memory"
    shared = ", as one load shared by several workgroups of a cluster" * (name[1] == "cluster")
    text = sentences(
        f"Starts copying {size} for each lane from {route}{shared}.",
        "Each lane gives both of its addresses, and the data passes through no register.",
        "The compiler adds no wait for it: use `rocdl.s.wait.asynccnt` before",
        "reading the data, and then a barrier if other waves read it." if loads else "overwriting the source.",
    )
    parts = {
        "globalPtr": f"Where this lane {'reads' if loads else 'writes'}.",
        "ldsPtr": f"Where this lane {'writes' if loads else 'reads'}.",
        "offset": _BOTH_OFFSET,
        "mask": "One bit for each workgroup of the cluster that takes part in the load.",
    }
    return Explanation(text, GFX1250_DMA, parts)


@family(r"rocdl\.tensor\.(load\.to|store\.from)\.lds(\.d2)?")
def _tensor_copy(name: re.Match[str]) -> Explanation:
    route = "global memory to LDS" if name[1] == "load.to" else "LDS to global memory"
    text = (
        f"Starts copying a tile from {route}, for a tensor whose rank is at most {2 if name[2] else 5}. "
        "The wave makes one copy, not one for each lane, so every operand must be the same in all lanes. "
        "It runs in the background until `rocdl.s.wait.tensorcnt` waits for it. "
        "`amdgpu.make_dma_descriptor` packs the descriptor's bit fields for you."
    )
    parts = {
        "dgroup0": "The descriptor's first part, with the tile's global and LDS addresses.",
        "dgroup1": "The element size, padding, multicast mask, and the sizes and strides of the inner dimensions.",
        "dgroup2": "Further dimensions, iteration or gathered rows; zeros for a plain 2-D tile.",
        "dgroup3": "The fifth dimension or more gathered rows; zeros for a plain 2-D tile.",
        "dgroup4": "Reserved; pass zeros.",
    }
    return Explanation(text, GFX1250_DMA, parts)


@family(r"rocdl\.(ds\.read|ds\.load|global\.load)\.tr(\d*)\.b(\d+)")
def _transposing_load(name: re.Match[str]) -> Explanation:
    bits = int(name[3])
    element = int(name[2] or bits // 8)  # without a width in the name, a lane gets eight elements
    source, wave, user, link = {
        "ds.read": ("LDS", "a wave of 64", "an MFMA", instructions("950", "ds")),
        "ds.load": ("LDS", "a wave of 32", "a WMMA", INTRINSICS),
        "global.load": ("global memory", "the wave", "a WMMA", INTRINSICS),
    }[name[1]]
    text = (
        f"Loads a tile of {element}-bit elements from {source} and transposes it across {wave}, into the layout that "
        f"{user} takes. Each lane addresses {bits // element} adjacent elements ({bits // 8} bytes), and gets back as "
        "many that run along the other dimension, out of what other lanes addressed. All lanes must be active."
    )
    return Explanation(text, link, {"ptr": "The start of the run of elements that this lane contributes."})


@family(rf"rocdl\.s\.wait\.({'|'.join(_COUNTERS)})cnt")
def _wait(name: re.Match[str]) -> Explanation:
    if name[1] in ("async", "tensor"):
        use = "The compiler does not wait for these copies by itself."
    else:
        use = "The compiler already waits before a register is used, so this is for ordering that it cannot see."
    text = sentences(
        f"Stalls the wave until at most `count` of its {_COUNTERS[name[1]]} are unfinished.",
        use,
        "Other waves' operations are not counted.",
    )
    return Explanation(text, MEMORY_MODEL, {"count": "How many instructions may stay in flight; 0 waits for all."})
