import re

import pytest

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from warned import check_warnings, warnings_in

PARAMETERS = "%s: !llvm.ptr<3>, %g: !llvm.ptr<1>, %x: i32, %f: f32, %v: vector<4xf32>, %r: !llvm.ptr<8>"


def kernel(body="", attributes="nvvm.kernel"):
    return f"llvm.func @k({PARAMETERS}) attributes {{{attributes}}} {{\n{body}\nllvm.return\n}}"


def codes(text, target=None, version="22"):
    return [each.code for each in warnings_in(text, target, version)]


def with_constant(op, number, attributes=""):
    """`N` stands for the number itself, and `%n` for a constant that holds it."""
    constants = f"%n = llvm.mlir.constant({number} : i32) : i32\n%z = llvm.mlir.constant(0 : i32) : i32\n"
    return kernel(constants + re.sub(r"\bN\b", str(number), op), attributes)


INIT = "%one = llvm.mlir.constant(1 : i32) : i32\nnvvm.mbarrier.init %s, %one : !llvm.ptr<3>, i32\n"
MFMA = "%d = rocdl.mfma.f32.16x16x4f32 %f, %f, %v, {} : (f32, f32, vector<4xf32>, i32, i32, i32) -> vector<4xf32>"
RANGES = [
    ("sm_90a", "nvvm.mbarrier.init %s, %n : !llvm.ptr<3>, i32", 2**20 - 1, 2**20, "mbarrier-range"),
    ("sm_90a", INIT + "nvvm.mbarrier.expect_tx %s, %n : !llvm.ptr<3>, i32", 0, -16, "mbarrier-range"),
    ("sm_90a", INIT + "nvvm.mbarrier.try_wait.parity %s, %n, %x : !llvm.ptr<3>, i32, i32", 1, 2, "mbarrier-range"),
    ("sm_90a", INIT + "%w = nvvm.mbarrier.test.wait %s, %n : !llvm.ptr<3>, i32 -> i1", 1, 2, "mbarrier-range"),
    ("sm_80", "nvvm.barrier id = %n", 15, 16, "barrier-range"),
    ("sm_80", "nvvm.barrier id = %z number_of_threads = %n", 96, 100, "barrier-range"),
    ("sm_80", "nvvm.barrier.arrive id = %z number_of_threads = %n", 32, 0, "barrier-range"),
    ("sm_80", 'llvm.call_intrinsic "llvm.nvvm.barrier.cta.sync.all"(%n) : (i32) -> ()', 0, 16, "barrier-range"),
    ("sm_100a", "nvvm.tcgen05.alloc %s, %n : !llvm.ptr<3>, i32", 512, 96, "tensor-memory-columns"),
    ("sm_90", "nvvm.cp.async.bulk.prefetch %g, %n : !llvm.ptr<1>", 48, 40, "copy-size"),
    ("sm_80", "%y = nvvm.shfl.sync bfly %x, %x, %n, %x : i32 -> i32", 16, 32, "lane-range"),
    ("sm_80", "%y = nvvm.shfl.sync idx %x, %x, %x, %n : i32 -> i32", 0x181F, 32, "lane-range"),
    ("sm_80", "nvvm.bar.warp.sync %n : i32", -1, 0, "lane-range"),
    ("sm_80", "%y, %ok = gpu.shuffle xor %x, %x, %n : i32", 32, 64, "lane-range"),
    ("sm_80", "nvvm.nanosleep %n", 10**6, 10**6 + 1, "constant-out-of-range"),
    ("gfx942", "%y, %ok = gpu.shuffle xor %x, %n, %x : i32", 32, 64, "lane-range"),
    ("gfx1100", "%y, %ok = gpu.shuffle xor %x, %x, %n : i32", 32, 64, "lane-range"),
    ("gfx1250", "%y = rocdl.readlane %x, %n : (i32, i32) -> i32", 31, 32, "lane-range"),
    ("gfx942", "rocdl.s.sleep N", 127, 128, "constant-out-of-range"),
    ("gfx942", "rocdl.s.setprio N", 3, 4, "constant-out-of-range"),
    ("gfx942", "rocdl.s.waitcnt N", -7937, 65536, "constant-out-of-range"),
    ("gfx1200", "rocdl.s.wait.dscnt N", 63, 64, "constant-out-of-range"),
    ("gfx1200", "rocdl.s.wait.expcnt N", 7, 8, "constant-out-of-range"),
    ("gfx942", "%y = rocdl.update.dpp %x, %x with N, 15, 15, true : i32", 257, 256, "lane-range"),
    ("gfx942", "%y = rocdl.update.dpp %x, %x with 1, N, 15, true : i32", 15, 16, "lane-range"),
    ("gfx942", "%y = amdgpu.swizzle_bitmode %x 31 0 N : i32", 31, 32, "lane-range"),
    ("gfx942", "rocdl.global.load.lds %g, %s, 4, N, 0", -4096, 4096, "constant-out-of-range"),
    ("gfx942", MFMA.format("%z, %z, %n"), 7, 8, "constant-out-of-range"),
]


@pytest.mark.parametrize(("target", "op", "fine", "wrong", "code"), RANGES)
def test_constant_ranges(target, op, fine, wrong, code):
    assert codes(with_constant(op, fine), target) == []
    assert codes(with_constant(op, wrong), target) == [code]


def test_casts_and_arithmetic_are_followed():
    check_warnings("""
        func.func @f(%x: i32) {
          %four = arith.constant 4 : index
          %square = arith.muli %four, %four : index
          %id = arith.index_cast %square : index to i32
          nvvm.barrier id = %id  // warns barrier-range: is 16
          %wide = arith.constant 4294967297 : i64
          %low = arith.trunci %wide : i64 to i32
          nvvm.barrier id = %low
          %unknown = arith.addi %id, %x : i32
          nvvm.barrier id = %unknown
          return
        }""")


def test_a_barrier_cannot_wait_for_more_threads_than_the_block_has():
    barrier, bound = "nvvm.barrier id = %z number_of_threads = %n", "nvvm.kernel, nvvm.reqntid = array<i32: 100>"
    assert codes(with_constant(barrier, 128, bound)) == []
    assert codes(with_constant(barrier, 160, bound)) == ["barrier-range"]


def test_an_mbarrier_index_stays_in_its_group():
    check_warnings("""
        !group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
        func.func @f(%b: !group) {
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          nvgpu.mbarrier.init %b[%c1], %c2 : !group
          nvgpu.mbarrier.init %b[%c2], %c2 : !group  // warns mbarrier-range: index is 2
          return
        }""")


BOUND, CONFLICT = ["launch-bound"], ["launch-bound-conflict"]


@pytest.mark.parametrize(
    ("target", "attributes", "expected"),
    [
        ("sm_90", "nvvm.reqntid = array<i32: 32, 32>", []),
        ("sm_90", "nvvm.reqntid = array<i32: 32, 32, 2>", BOUND),
        ("sm_90", "nvvm.reqntid = array<i32: 1, 1, 128>", BOUND),
        ("sm_90", "nvvm.maxntid = array<i32: 1, 1, 128>", []),
        ("sm_90", "nvvm.maxntid = array<i32: 128, 0>", BOUND),
        ("sm_90", "nvvm.maxntid = array<i32: 128>, nvvm.reqntid = array<i32: 128>", CONFLICT),
        ("sm_90", "nvvm.maxntid = array<i32: 64>, gpu.known_block_size = array<i32: 128, 1, 1>", CONFLICT),
        ("sm_90", "nvvm.reqntid = array<i32: 128>, gpu.known_block_size = array<i32: 128, 1, 1>", []),
        ("sm_90", "nvvm.maxnreg = 255", []),
        ("sm_90", "nvvm.maxnreg = 256", BOUND),
        ("sm_90", "nvvm.minctasm = 2", CONFLICT),
        ("sm_90", "nvvm.minctasm = 2, nvvm.maxntid = array<i32: 1024>", []),
        ("sm_86", "nvvm.minctasm = 2, nvvm.maxntid = array<i32: 1024>", CONFLICT),
        ("sm_90", "nvvm.cluster_dim = array<i32: 4, 4, 1>", []),
        ("sm_90", "nvvm.cluster_dim = array<i32: 4, 4, 2>", BOUND),
        ("sm_90", "nvvm.cluster_dim = array<i32: 2>, nvvm.cluster_max_blocks = 4", CONFLICT),
        ("gfx942", 'rocdl.flat_work_group_size = "64, 1024"', []),
        ("gfx942", 'rocdl.flat_work_group_size = "256"', BOUND),
        ("gfx942", 'rocdl.flat_work_group_size = "256,64"', BOUND),
        ("gfx942", "rocdl.max_flat_work_group_size = 2048", BOUND),
        ("gfx942", 'rocdl.flat_work_group_size = "1,64", rocdl.reqd_work_group_size = array<i32: 128, 1, 1>', CONFLICT),
        ("gfx942", "rocdl.reqd_work_group_size = array<i32: 1, 1, 128>", []),
        ("gfx942", "rocdl.reqd_work_group_size = array<i32: 512, 1, 1>", CONFLICT),
        ("gfx942", "rocdl.waves_per_eu = 10", BOUND),
        ("gfx908", "rocdl.waves_per_eu = 10", []),
    ],
)
def test_launch_bounds(target, attributes, expected):
    mark = "nvvm.kernel" if target.startswith("sm_") else "rocdl.kernel"
    assert codes(kernel("", f"{mark}, {attributes}"), target) == expected


def test_launches_meet_the_chip_and_the_kernel():
    check_warnings("""
        module attributes {gpu.container_module} {
          gpu.module @m [#nvvm.target<chip = "sm_90">] {
            gpu.func @k() workgroup(%w: memref<8192xf32, #gpu.address_space<workgroup>>) kernel
                attributes {known_block_size = array<i32: 128, 1, 1>} {
              gpu.return
            }
          }
          func.func @host(%n: index) {
            %1 = arith.constant 1 : index
            %2 = arith.constant 2 : index
            %b = arith.constant 128 : index
            %l = arith.constant 65536 : index
            %fits = arith.constant 199680 : i32
            %over = arith.constant 199681 : i32
            gpu.launch_func @m::@k blocks in (%l, %n, %1) threads in (%b, %1, %n) dynamic_shared_memory_size %fits
            gpu.launch_func @m::@k blocks in (%1, %l, %1) threads in (%b, %1, %1)  // warns launch-size: 65535 along y
            gpu.launch_func @m::@k blocks in (%1, %1, %1) threads in (%b, %b, %n)  // warns launch-size: 1024 threads
            gpu.launch_func @m::@k blocks in (%1, %1, %1) threads in (%b, %2, %1)  // warns launch-mismatch: 128 x 1 x 1
            gpu.launch_func @m::@k clusters in (%2, %1, %1)  // warns launch-size: clusters of 2
                blocks in (%1, %1, %1) threads in (%b, %1, %1)
            gpu.launch_func @m::@k  // warns shared-memory-size: 232449 bytes
                blocks in (%1, %1, %1) threads in (%b, %1, %1) dynamic_shared_memory_size %over
            gpu.launch blocks(%x, %y, %z) in (%p = %1, %q = %1, %r = %1)  // warns launch-size: 1024 threads
                threads(%u, %v, %w) in (%s = %l, %t = %1, %o = %1) {
              gpu.terminator
            }
            return
          }
        }""")


@pytest.mark.parametrize(
    ("attributes", "steps", "expected"),
    [
        ("nvvm.maxntid = array<i32: 384>", ["decrease 40", "increase 232"], ["register-count-unknown"]),
        ("nvvm.maxntid = array<i32: 384>, nvvm.minctasm = 1", ["decrease 40", "increase 64"], []),
        ("nvvm.maxntid = array<i32: 384>, nvvm.minctasm = 1", ["decrease 232"], ["register-count-direction"]),
        ("nvvm.maxnreg = 128", ["increase 240", "decrease 200"], []),
        ("nvvm.maxnreg = 128", ["increase 64"], ["register-count-direction"]),
        ("nvvm.maxnreg = 128", ["decrease 40", "decrease 64"], ["register-count-direction"]),
    ],
)
def test_register_counts(attributes, steps, expected):
    body = "\n".join(f"nvvm.setmaxregister {step}" for step in steps)
    assert codes(kernel(body, f"nvvm.kernel, {attributes}"), "sm_90a") == expected


@pytest.mark.parametrize(
    ("body", "attributes"),
    [
        ("nvvm.setmaxregister increase 40", "nvvm.maxnreg = 128"),
        ("", "nvvm.maxntid = array<i32: 128, 1>, nvvm.reqntid = array<i32: 128>"),
        ("", "nvvm.cluster_dim = array<i32: 2>, nvvm.cluster_max_blocks = 4 : i32"),
    ],
)
def test_a_fix_clears_its_warning(body, attributes):
    text = kernel(body, f"nvvm.kernel, {attributes}")
    (found,) = warnings_in(text)
    (action,) = fixes_for(Document(text), found)
    assert warnings_in(applied(text, action.edits)) == []


def buffers(*sizes, space=3):
    """The kernel reaches the last one through a call."""
    text = "".join(
        f"llvm.mlir.global internal @b{at}() {{addr_space = {space} : i32}} : !llvm.array<{size} x i8>\n"
        for at, size in enumerate(sizes)
    )
    *own, last = (f"%a{at} = llvm.mlir.addressof @b{at} : !llvm.ptr<{space}>\n" for at in range(len(sizes)))
    return (
        text
        + f"llvm.func @f() {{\n{last}llvm.return\n}}\n"
        + kernel("".join(own) + "llvm.call @f() : () -> ()", "gpu.kernel")
    )


@pytest.mark.parametrize(
    ("target", "most"), [("sm_90", 48), ("sm_90a", 227), ("sm_120a", 99), ("gfx942", 64), ("gfx950", 160), (None, 320)]
)
def test_shared_memory_is_summed_over_what_a_kernel_reaches(target, most):
    assert codes(buffers(most * 512, most * 512), target) == []
    assert codes(buffers(most * 512, most * 512 + 1), target) == ["shared-memory-size"]


def test_each_kernel_has_its_own_shared_memory():
    check_warnings(
        """
        gpu.module @m {
          memref.global "private" @a : memref<10000xf32, #gpu.address_space<workgroup>>
          memref.global "private" @huge : memref<20000xf32, 3>  // warns shared-memory-size: 80000 bytes
          gpu.func @one() workgroup(%w: memref<10000xf32, 3>) kernel {
            gpu.return
          }
          gpu.func @both() workgroup(%w: memref<10000xf32, 3>) kernel {  // warns shared-memory-size: 80000 bytes
            %a = memref.get_global @a : memref<10000xf32, #gpu.address_space<workgroup>>
            gpu.return
          }
          gpu.func @other() kernel {
            %a = memref.get_global @huge : memref<20000xf32, 3>
            gpu.return
          }
        }""",
        "gfx942",
    )


def test_constant_memory_is_limited_on_nvidia_chips():
    assert codes(buffers(65535, 1, space=4), "sm_80") == []
    assert codes(buffers(65535, 2, space=4), "sm_80") == ["constant-memory-size"]
    assert codes(buffers(65535, 2, space=4), "gfx942") == []


@pytest.mark.parametrize(("size", "expected"), [(32764, []), (32765, ["parameter-size"])])
def test_parameters_count_what_is_passed_by_value(size, expected):
    parameter = f"%p: !llvm.ptr {{llvm.byval = !llvm.array<{size} x i8>}}"
    assert codes(f"llvm.func @k({parameter}) attributes {{nvvm.kernel}} {{\nllvm.return\n}}", "sm_90") == expected
