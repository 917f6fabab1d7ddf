"""Constants that PTX restricts and MLIR's verifier does not."""

from __future__ import annotations

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.types import I32, DialectType
from mlir_gpu_grammar.problems import Code

from ..analysis.capacities import BLOCK_THREADS, CLUSTER_BLOCKS
from ..analysis.kernels import block_size, cluster_size, launched_around
from ..analysis.ranges import Allowed, Limit, between, limit, one_of
from ..program import Member

_WARP = 32
_MOST_COUNT = 2**20 - 1
_NOT_NEGATIVE = Allowed(lambda number: number >= 0, "0 or more")
_ELEMENT_BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "s32": 32, "f64": 64, "s8": 8, "u8": 8}
_TENSOR_MAP_FIELDS = {
    "rank": between(0, 4),  # one less than the number of dimensions
    "box_dim": between(1, 256),
    "element_stride": between(1, 8),
    "global_stride": between(0, 2**40 - 16, 16),
}
_SCALE_BYTES = {"x1": between(0, 3), "x2": between(0, 2, 2), "x4": between(0, 0)}


def _parity(op: Operation, _member: Member) -> Allowed | None:
    """An `i64` in that place is the state that an arrival returned."""
    return between(0, 1) if op.shape.type("stateOrPhase") is I32 else None


def _barrier_in_group(op: Operation, _member: Member) -> Allowed | None:
    group = op.shape.type("barriers")
    return between(0, count - 1) if isinstance(group, DialectType) and (count := group["num_barriers"]) else None


def _participants(op: Operation, _member: Member) -> Allowed:
    """A partial warp counts as a whole one."""
    kernel = launched_around(op)
    threads = min((kernel and block_size(kernel)) or BLOCK_THREADS, BLOCK_THREADS)
    allowed = between(_WARP, threads + -threads % _WARP, _WARP)
    if "arrive" in op.name:
        return allowed
    return allowed._replace(holds=lambda number: number == 0 or allowed.holds(number))  # ptxas takes 0 for a wait


def _blocks_in_cluster(op: Operation) -> int | None:
    kernel = launched_around(op)
    return cluster_size(kernel) if kernel else None


def _rank(op: Operation, _member: Member) -> Allowed:
    return between(0, (_blocks_in_cluster(op) or CLUSTER_BLOCKS) - 1)


def _receivers(op: Operation, _member: Member) -> Allowed:
    blocks = _blocks_in_cluster(op)
    if blocks is None or blocks >= CLUSTER_BLOCKS:
        return Allowed(bool, "a mask with at least one bit set")
    return between(1, 2**blocks - 1)


def _source_size(op: Operation, _member: Member) -> Allowed | None:
    size = str(op.shape.value("size") or op.shape.value("intrin").split(".")[-2])
    return between(0, int(size)) if size in ("4", "8", "16") else None


def _source_lane(op: Operation, _member: Member) -> Allowed:
    lanes = between(0, _WARP - 1)
    counts_from_end = op.shape.value("kind") == "idx"  # -1 for the last lane is an idiom
    return lanes._replace(holds=lambda lane: -_WARP <= lane < _WARP) if counts_from_end else lanes


def _sparsity_selector(op: Operation, _member: Member) -> Allowed:
    """The more metadata a tile has, the more threads of a group of four it takes to hold it."""
    shape = op.shape
    fragments = shape.types("operandA")
    wide = shape.value("multiplicandAPtxType") in ("f16", "bf16", "tf32", None)
    return between(0, (4 if wide else 2) // (2 if len(fragments) > 2 else 1) - 1)


def _row_stride(op: Operation, _member: Member) -> Allowed | None:
    if not (bits := _ELEMENT_BITS.get(op.shape.value("eltype"))):
        return None
    return Allowed(lambda stride: stride * bits % 128 == 0, f"a multiple of {128 // bits}")


_MBARRIER, _BARRIER = Code.MBARRIER_RANGE, Code.BARRIER_RANGE
_SIZE, _LANE = Code.COPY_SIZE, Code.LANE_RANGE

limit(
    Limit("arrival count", between(1, _MOST_COUNT), "an mbarrier keeps a positive count in 20 bits", _MBARRIER),
    "nvvm.mbarrier.init nvvm.mbarrier.arrive* nvgpu.mbarrier.init nvgpu.mbarrier.arrive.nocomplete: count",
    "@llvm.nvvm.mbarrier.init* @llvm.nvvm.mbarrier.arrive*.noComplete*: 1",
)
limit(
    Limit("transaction count", between(0, _MOST_COUNT), "an mbarrier counts bytes in 20 bits", _MBARRIER),
    "nvvm.mbarrier.*_tx nvgpu.mbarrier.arrive.expect_tx: txcount",
    "@llvm.nvvm.mbarrier.*.tx.*: 1",
)
_PHASE = Limit("phase parity", between(0, 1), "it only tells an even phase from an odd one", _MBARRIER)
limit(_PHASE, "nvvm.mbarrier.try_wait.parity: phase", "@llvm.nvvm.mbarrier.*.wait.parity.*: 1")
limit(_PHASE._replace(allowed=_parity), "nvvm.mbarrier.test.wait nvvm.mbarrier.try_wait: stateOrPhase")
limit(
    Limit("mbarrier index", _barrier_in_group, "the group has no such mbarrier", _MBARRIER),
    "nvgpu.mbarrier.* nvgpu.tma.async.load: mbarId",
)
limit(
    Limit("barrier id", between(0, 15), "a block has 16 barriers", _BARRIER),
    "nvvm.barrier nvvm.barrier.*: barrierId",
    "@llvm.nvvm.barrier.cta.*: 0",
)
limit(
    Limit("thread count", _participants, "a barrier waits for whole warps of its own block", _BARRIER),
    "nvvm.barrier nvvm.barrier.*: numberOfThreads",
    "@llvm.nvvm.barrier.cta.*.count: 1",
)
limit(
    Limit(
        "column count",
        one_of(32, 64, 128, 256, 512),
        "tensor memory has 512 columns and comes in powers of two from 32",
        Code.TENSOR_MEMORY_COLUMNS,
    ),
    "nvvm.tcgen05.alloc nvvm.tcgen05.dealloc: nCols",
    "@llvm.nvvm.tcgen05.alloc.* @llvm.nvvm.tcgen05.dealloc.*: 1",
)

_WHOLE_UNITS = Allowed(lambda size: size >= 0 and size % 16 == 0, "a multiple of 16 that is not negative")
limit(
    Limit("size", _WHOLE_UNITS, "a bulk copy moves units of 16 bytes", _SIZE),
    "nvvm.cp.async.bulk.*: size",
    "@llvm.nvvm.cp.async.bulk.global.to.* @llvm.nvvm.cp.async.bulk.shared.cta.to.cluster: 3",
    "@llvm.nvvm.cp.async.bulk.shared.cta.to.global*: 2",
    "@llvm.nvvm.cp.async.bulk.prefetch.L2: 1",
)
limit(
    Limit("size", between(0, 2**24, 8), "st.bulk fills units of 8 bytes, up to 16 MiB", _SIZE),
    "nvvm.st.bulk: size",
    "@llvm.nvvm.st.bulk*: 1",
)
limit(
    Limit("source size", _source_size, "it cannot exceed the copy's size", _SIZE),
    "nvvm.cp.async.shared.global: cpSize",
    "@llvm.nvvm.cp.async.c?.shared.global.*.s: 2",
)
limit(
    Limit(
        "number of source elements",
        lambda op, _: between(0, max(op.shape.value("dstElements"), 0)),
        "it cannot exceed the number that is written",
        _SIZE,
    ),
    "nvgpu.device_async_copy: srcElements",
)
limit(Limit("size", between(128, 128), "a tensor map takes 128 bytes", _SIZE), "nvvm.fence.proxy.acquire: size")
limit(
    Limit("box dimension", between(1, 256), "a TMA box has 1 to 256 elements along each", _SIZE),
    "nvgpu.tma.create.descriptor: boxDimensions",
)

limit(
    Limit("member mask", Allowed(bool, "-1 for the whole warp"), "each thread that runs the op must be in it", _LANE),
    "nvvm.shfl.sync nvvm.match.sync: thread_mask",
    "nvvm.vote.sync nvvm.bar.warp.sync: mask",
    "nvvm.redux.sync: mask_and_clamp",
    "nvvm.elect.sync: membermask",
    "@llvm.nvvm.shfl.sync.* @llvm.nvvm.vote.*.sync @llvm.nvvm.bar.warp.sync @llvm.nvvm.elect.sync: 0",
)
limit(
    Limit("lane or offset", _source_lane, "a warp has 32 lanes and only the low 5 bits count", _LANE),
    "nvvm.shfl.sync: offset",
    "@llvm.nvvm.shfl.sync.[bud]*: 2",
)
limit(
    Limit(
        "clamp",
        Allowed(lambda clamp: clamp == -1 or not clamp & ~0x1F1F, "31 for a whole warp, or 0 with 'up'"),
        "only bits 0 to 4 (the last lane) and 8 to 12 (the segment mask) count",
        _LANE,
    ),
    "nvvm.shfl.sync: mask_and_clamp",
    "@llvm.nvvm.shfl.sync.*: 3",
)

limit(Limit("block rank", _rank, "the cluster has no such block"), "nvvm.mapa: b", "@llvm.nvvm.mapa*: 1")
limit(
    Limit("multicast mask", _receivers, "it must name blocks of the cluster, one bit for each"),
    "nvvm.cp.async.bulk.* nvvm.tcgen05.commit nvgpu.tma.async.load: multicastMask",
)
limit(
    Limit("number of pending groups", _NOT_NEGATIVE, "a wait cannot leave fewer than none"),
    "nvvm.cp.async.wait.group: n",
    "nvvm.wgmma.wait.group.sync.aligned: group",
    "nvgpu.device_async_wait: numGroups",
    "nvgpu.warpgroup.mma: waitGroup",
)
limit(
    Limit("duration", between(0, 1_000_000), "a thread sleeps for a millisecond at most"),
    "nvvm.nanosleep: duration",
    "@llvm.nvvm.nanosleep: 0",
)
limit(
    Limit("new value", lambda op, _: _TENSOR_MAP_FIELDS.get(op.shape.value("field")), "this field cannot hold it"),
    "nvvm.tensormap.replace: new_value",
)

limit(Limit("number of tiles", one_of(1, 2, 4), "ldmatrix has no such form"), "nvgpu.ldmatrix: numTiles")
limit(Limit("stride", _row_stride, "each row must start at a multiple of 16 bytes"), "nvvm.wmma.*: stride")
limit(
    Limit("sparsity selector", _sparsity_selector, "with this shape and type it picks no thread's metadata"),
    "nvvm.mma.sp.*: sparsitySelector",
)
limit(
    Limit(
        "byte selector",
        lambda op, _: _SCALE_BYTES.get(op.shape.value("scaleVecSize")),
        "it must be the start of a scale vector within 4 bytes",
    ),
    "nvvm.mma*.block_scale: byteIdA byteIdB",
)
limit(Limit("thread selector of A", between(0, 1), "it picks one of two pairs"), "nvvm.mma*.block_scale: threadIdA")
limit(Limit("thread selector of B", between(0, 3), "it picks one of four threads"), "nvvm.mma*.block_scale: threadIdB")
limit(Limit("scale of D", between(0, 15), "it is an exponent of 4 bits"), "nvvm.tcgen05.mma*: scaleInputD")
limit(
    Limit("offset", between(0, 2**14 - 1), "the descriptor keeps 14 bits of it, in units of 16 bytes"),
    "nvvm.tcgen05.mma_smem_desc: startAddr leadingDimOffset strideDimOffset",
)
limit(
    Limit("base offset", between(0, 7), "the descriptor keeps 3 bits of it"), "nvvm.tcgen05.mma_smem_desc: baseOffset"
)
limit(
    Limit("swizzle mode", one_of(0, 1, 2, 4, 6), "the descriptor has no such mode"),
    "nvvm.tcgen05.mma_smem_desc: swizzleMode",
)
