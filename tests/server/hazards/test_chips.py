import pytest

from mlir_gpu_grammar.problems import Severity
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile
from warned import check_warnings, warnings_in

PARAMETERS = (
    "%p: !llvm.ptr, %g: !llvm.ptr<1>, %l: !llvm.ptr<3>, %c: !llvm.ptr<7>, %b: !llvm.ptr<8>, %on: i1, %n: i32, "
    "%w: i128, %f: f32, %h: vector<16xf16>, %v4: vector<4xf32>, %v8: vector<8xf32>"
)
WMMA = "%r = rocdl.wmma.f32.16x16x16.f16 %h, %h, %v{0} : (vector<16xf16>, vector<16xf16>, vector<{0}xf32>) -> vector<{0}xf32>"
FADD = (
    '%r = llvm.call_intrinsic "llvm.amdgcn.raw.ptr.buffer.atomic.fadd"(%f, %b, %n, %n, %zero)'
    " : (f32, !llvm.ptr<8>, i32, i32, i32) -> f32"
)
ELECT, FENCE, TCGEN = "%e = nvvm.elect.sync -> i1", "nvvm.wgmma.fence.aligned", "nvvm.tcgen05.wait <load>"
CODES = {"not-on-chip", "other-vendor", "no-common-chip", "wave-size", "sync-scope", "unknown-chip", "ptx-version"}


def function(body, attributes="", name="k"):
    zero = "%zero = llvm.mlir.constant(0 : i32) : i32"
    return f"llvm.func @{name}({PARAMETERS}) attributes {{{attributes}}} {{\n{zero}\n{body}\nllvm.return\n}}\n"


def module(targets, body=""):
    return f"gpu.module @m [{targets}] {{\n{function(body)}}}"


def said(text, target=None):
    return [f"{each.code}: {each.message}" for each in warnings_in(text, target, "22") if each.code in CODES]


def assert_one(found, part):
    assert len(found) == 1 and part in found[0], found


@pytest.mark.parametrize(
    ("body", "lacks", "has", "part"),
    [
        (ELECT, "sm_89", "sm_90", "not-on-chip: 'nvvm.elect.sync' is not available on sm_89, only on sm_90 and later"),
        (ELECT, "sm_35", "sm_120", "not-on-chip"),
        (FENCE, "sm_90", "sm_90a", "; target sm_90a"),
        (FENCE, "sm_100a", "sm_90a", "only on sm_90a"),
        (TCGEN, "sm_120a", "sm_103f", "the a and f variants of sm_100"),
        ("rocdl.load.to.lds %g, %l, 16, 0, 0 : !llvm.ptr<1>", "gfx942", "gfx950", "this form of"),
        ('nvvm.inline_ptx "griddepcontrol.launch_dependents;"', "sm_80", "sm_90", "this PTX"),
        ('llvm.inline_asm has_side_effects "griddepcontrol.wait;", "" : () -> ()', "sm_80", "sm_90", "this PTX"),
        ('llvm.call_intrinsic "llvm.nvvm.griddepcontrol.wait"() : () -> ()', "sm_80", "sm_90", "not-on-chip"),
        ("%x = gpu.cluster_id x", "sm_80", "sm_90", "'gpu.cluster_id'"),
        ("%t = nvgpu.device_async_create_group", "sm_75", "sm_80", "not-on-chip"),
        ("amdgpu.memory_counter_wait tensor(0)", "gfx1200", "gfx1250", "not-on-chip"),
        ("%x = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<7>", "sm_80", "sm_90", "address space 7"),
        ("llvm.store %n, %c : i32, !llvm.ptr<7>", "sm_80", "gfx942", "address space 7"),
        ('llvm.fence syncscope("cluster") release', "sm_80", "sm_90", "not-on-chip: the sync scope 'cluster'"),
        ("llvm.store %n, %g atomic release {alignment = 4} : i32, !llvm.ptr<1>", "sm_60", "sm_70", "release ordering"),
        ("%x = llvm.atomicrmw xchg %g, %w monotonic : !llvm.ptr<1>, i128", "sm_80", "sm_90", "128 bits"),
        (f"{FADD}\nllvm.store %r, %g : f32, !llvm.ptr<1>", "gfx908", "gfx90a", "with a result that is used"),
        (ELECT, "gfx942", "sm_90", "other-vendor: 'nvvm.elect.sync' is for NVIDIA chips"),
        ("%x = rocdl.workitem.id.x : i32", "sm_90", "gfx942", "other-vendor"),
        ("%x = rocdl.ballot %on : i32", "gfx942", "gfx1100", "wave-size: gfx942 runs waves of 64 lanes"),
        (WMMA.format(8), "gfx1200", "gfx1100", "only on gfx11 in wave32"),
        ('llvm.fence syncscope("agent") release', "sm_90", "gfx942", "did you mean 'device'?"),
        ('llvm.fence syncscope("block") release', "gfx942", "sm_90", "did you mean 'workgroup'?"),
        ('llvm.fence syncscope("agent-one-as") release', "sm_90", "gfx942", "sync-scope"),
    ],
)
def test_one_chip_lacks_what_another_has(body, lacks, has, part):
    assert_one(said(function(body), lacks), part)
    assert said(function(body), has) == said(function(body)) == []


def test_a_form_that_only_a_chip_after_llvm_22_has():
    text = function(
        '%r = "nvvm.convert.f32x2.to.f16x2"(%f, %f) <{rnd = #nvvm.fp_rnd_mode<rn>, pzo = true}> : (f32, f32) -> vector<2xf16>'
    )
    assert_one([each.message for each in warnings_in(text, "sm_100a", "2026-11")], "only on sm_107a and sm_107f")
    assert (
        warnings_in(text, "sm_107f", "2026-11") == warnings_in(text.replace("true", "false"), "sm_80", "2026-11") == []
    )


def test_near_misses():
    assert said(function(FADD), "gfx908") == said(function("%x = rocdl.ballot %on : i64"), "gfx1100") == []


def test_each_call_of_an_intrinsic_is_marked():
    text = """
    llvm.func @llvm.nvvm.griddepcontrol.wait()
    llvm.func @k() {
      llvm.call @llvm.nvvm.griddepcontrol.wait() : () -> ()  // warns not-on-chip: sm_90 and later
      llvm.call @llvm.nvvm.griddepcontrol.wait() : () -> ()  // warns not-on-chip
      llvm.return
    }"""
    check_warnings(text, "sm_80")
    assert warnings_in(text, "sm_90") == []


def test_attributes_of_a_function():
    clustered = "nvvm.kernel, nvvm.cluster_dim = array<i32: {}, 1, 1>"
    assert_one(said(function("", clustered.format(2)), "sm_80"), "'nvvm.cluster_dim' is not available")
    assert said(function("", clustered.format(2)), "sm_90") == said(function("", clustered.format(1)), "sm_80") == []
    assert_one(said(function("", "rocdl.kernel"), "sm_80"), "other-vendor: 'rocdl.kernel'")
    assert said(function("", "nvvm.kernel, rocdl.kernel"), "sm_80") == []


def test_every_target_counts():
    both = '#nvvm.target<chip = "sm_90">, #nvvm.target<chip = "sm_80">, #nvvm.target<chip = "sm_75">'
    assert_one(said(module(both, "%x = gpu.cluster_id x")), "not available on sm_80")


def test_the_verifiers_error_is_not_repeated():
    source = SourceFile(module('#nvvm.target<chip = "sm_80">', "nvvm.cluster.wait"), Settings(), Settings("22"))
    source.find_hazards()
    assert [each.severity for each in source.diagnostics()] == [Severity.ERROR]


def test_the_wave_size_follows_the_features():
    plain, wide = '#rocdl.target<chip = "gfx1100">', '#rocdl.target<chip = "gfx1100", features = "+wavefrontsize64">'
    assert_one(said(module(plain, WMMA.format(4))), "add +wavefrontsize64")
    assert_one(said(module(wide, WMMA.format(8))), "add +wavefrontsize32")
    assert said(module(plain, WMMA.format(8))) == said(module(wide, WMMA.format(4)), "gfx1100") == []
    own = 'target_features = #llvm.target_features<["+wavefrontsize64"]>'
    assert said(function(WMMA.format(4), own), "gfx1100") == []


def test_a_branch_on_the_wave_size_may_guard_an_op():
    body = """%size = rocdl.wavefrontsize : i32
    %thirty_two = llvm.mlir.constant(32 : i32) : i32
    %narrow = llvm.icmp "eq" %size, %thirty_two : i32
    llvm.cond_br %narrow, ^narrow, ^done
    ^narrow:
    %x = rocdl.ballot %on : i32
    llvm.br ^done
    ^done:"""
    assert said(function(body), "gfx942") == []


@pytest.mark.parametrize(
    ("target", "mended", "part"),
    [
        ('#nvvm.target<chip = "sm_90x">', ("90x", "90a"), "unknown-chip: LLVM knows no NVIDIA chip 'sm_90x'"),
        ('#nvvm.target<chip = "gfx942">', ("nvvm", "rocdl"), "use #rocdl.target"),
        ('#rocdl.target<chip = "gfx940">', ("940", "1170"), "unknown-chip"),
        ('#nvvm.target<chip = "sm_90", features = "+ptx70">', ("x70", "x78"), "ptx-version: sm_90 needs PTX 7.8"),
        ('#rocdl.target<chip = "gfx942", features = "+wavefrontsize32">', ("942", "1100"), "remove +wavefrontsize32"),
        ('#rocdl.target<chip = "gfx942", flags = {no_wave64}>', ("942", "1100"), "remove no_wave64"),
    ],
)
def test_a_target_that_llvm_cannot_compile_for(target, mended, part):
    assert_one(said(module(target)), part)
    assert said(module(target.replace(*mended))) == []


def test_an_op_that_is_newer_than_the_ptx_version():
    target = '#nvvm.target<chip = "sm_90", features = "+ptx{}">'
    assert_one(said(module(target.format(78), ELECT)), "ptx-version: 'nvvm.elect.sync' needs PTX 8.0")
    assert said(module(target.format(80), ELECT)) == []


def test_a_scope_without_a_target_follows_the_kernels_vendor():
    fence = 'llvm.fence syncscope("workgroup") release'
    assert_one(said(function(fence, "nvvm.kernel")), "sync-scope")
    assert said(function(fence, "rocdl.kernel")) == []


def test_host_code_is_left_alone():
    fence = function('llvm.fence syncscope("other") release')
    assert_one(said(fence, "sm_90"), "use one of singlethread, block, cluster, device")
    assert said(f"module attributes {{gpu.container_module}} {{\n{fence}}}", "sm_90") == []


def test_ops_that_no_chip_has_together():
    assert_one(said(function(f"{FENCE}\n{TCGEN}\n{TCGEN}")), "no-common-chip: no chip has both 'nvvm.tcgen05.wait'")
    assert_one(said(function("rocdl.s.barrier", "nvvm.kernel")), "no-common-chip")
    assert said(function(f"{FENCE}\n{ELECT}")) == said(function(FENCE) + function(TCGEN, name="other")) == []


def test_a_kernel_and_what_it_calls():
    callee = f"llvm.func @callee() {{\n{TCGEN}\nllvm.return\n}}\n"
    assert_one(said(callee + function(f"{FENCE}\nllvm.call @callee() : () -> ()", "nvvm.kernel")), "@k reaches both")
    assert said(callee + function(FENCE, "nvvm.kernel")) == []


def test_a_comment_that_names_no_chip():
    assert_one([each.message for each in warnings_in("// mlir-gpu: target=sm_99")], "LLVM knows no chip 'sm_99'")
    assert warnings_in("// mlir-gpu: target=sm_107a") == []


def test_the_fix_for_a_scope():
    text = function('llvm.fence syncscope("agent") release')
    fix = fixes_for(SourceFile(text, Settings(), Settings()).document, warnings_in(text, "sm_90")[0])[0]
    assert applied(text, fix.edits) == text.replace("agent", "device")
