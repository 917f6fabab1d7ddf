"""PTX, AMDGCN and optimised LLVM IR."""

import re
import subprocess
from itertools import chain
from pathlib import Path
from textwrap import dedent

import pytest

from lowering.instances import nvvm, nvvm_matrix
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_lowering.backend import compiler
from mlir_gpu_lowering.backend.calls import read_call
from mlir_gpu_lowering.backend.newer_attributes import respelled
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.backend.process import WORKER
from mlir_gpu_lowering.preview import lower

EXAMPLES = Path(__file__).parents[2] / "examples"
WHOLE = "llvm.func @whole(%p: !llvm.ptr<1>, %v: i32) {\n  llvm.store %v, %p : i32, !llvm.ptr<1>\n  llvm.return\n}\n"


def function(body, arguments="", name="f"):
    return f"llvm.func @{name}({arguments}) {{\n{dedent(body).strip()}\nllvm.return\n}}\n"


def compiled(text, emit="ptx", target=None, version=None, level=None, fallback=None):
    """The module, its errors with their lines, and its notes."""
    (module,), problems = lower(Document(text, version), emit, options=Options(level, target, fallback))
    errors = [(each.range.start.line, each.message) for each in problems if each.severity == Severity.ERROR]
    return module, errors, [each.message for each in problems if each.severity == Severity.INFO]


def text_of(*arguments, **options):
    module, errors, _ = compiled(*arguments, **options)
    assert not errors
    return module.text


def line_behind(module, part):
    pairs = zip(module.text.splitlines(), module.source_lines, strict=True)
    return next(line for text, line in pairs if part in text)


def assemble(program, tmp_path, text):
    if found := re.search(r"^\.target sm_(\d+)(\w?)", text, re.MULTILINE):
        command = [program("ptxas"), "-c", f"-arch=sm_{max(int(found[1]), 75)}{found[2]}"]
    else:
        chip = re.search(r"amdhsa--(\w+)", text)[1]
        command = [program("llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj"]
    (tmp_path / "in").write_text(text)
    done = subprocess.run([*command, "in", "-o", "out"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("level", [0, 3])
@pytest.mark.parametrize(
    ("example", "emit", "instruction", "op"),
    [
        ("publish_flag", "ptx", "st.async.release.sys.global.b32", "nvvm.store.async.global"),
        ("warp_sum", "ptx", "shfl.sync.bfly", "nvvm.shfl.sync"),
        ("drain_lds", "amdgcn", "global_store_async_from_lds_b128", "rocdl.global.store.async"),
    ],
)
def test_examples_assemble_and_map_back(program, tmp_path, example, emit, instruction, op, level):
    source = (EXAMPLES / f"{example}.mlir").read_text()
    module, errors, _ = compiled(source, emit, "gfx1250" if emit == "amdgcn" else None, level=level)
    assert not errors and op in source.splitlines()[line_behind(module, instruction)]
    assert not re.search(r"\.loc\b|\.file\b|debug|\.cfi|tmp\d", module.text)
    assemble(program, tmp_path, module.text)


def test_optimised_ir_maps_back_and_shows_no_debug_information():
    body = """
        %same = llvm.sub %v, %v : i32
        %sum = llvm.add %v, %same : i32
        llvm.store %sum, %p : i32, !llvm.ptr
    """
    module, errors, _ = compiled(function(body, "%p: !llvm.ptr, %v: i32"), "llvm", "sm_80", level=1)
    assert not errors and (line_behind(module, "define"), line_behind(module, "store i32 %1,")) == (0, 3)
    assert " sub " not in module.text and "!" not in module.text


def test_instructions_over_several_lines():
    body = "llvm.switch %v : i32, ^end [1: ^one]\n^one:\nnvvm.barrier\nllvm.br ^end\n^end:"
    assert line_behind(compiled(function(body, "%v: i32"), target="sm_80")[0], "bar.sync") == 3


@pytest.mark.parametrize(
    ("body", "chip", "version"),
    [
        ("nvvm.barrier", "sm_50", "6.0"),
        ("nvvm.cp.async.commit.group", "sm_80", "7.0"),
        ("nvvm.fence.sync_restrict {order = #nvvm.mem_order<acquire>}", "sm_90", "8.6"),
        ('llvm.inline_asm has_side_effects "wgmma.fence.sync.aligned;", "" : () -> ()', "sm_90a", "8.0"),
    ],
)
def test_the_lowest_chip_and_ptx_version(program, tmp_path, body, chip, version):
    module, errors, (note,) = compiled(function(body))
    assert not errors and f"for {chip}, the lowest" in note and note in module.text
    assert f".version {version}\n.target {chip}\n" in module.text
    assemble(program, tmp_path, module.text)


@pytest.mark.parametrize(
    ("op", "chip"), [("cvt.f32.fp8 %v[0]", "gfx942"), ("cvt.scalef32.f32.fp8 %v[0], %s", "gfx950")]
)
def test_the_lowest_amd_chip(op, chip):
    body = f"%r = rocdl.{op} : f32\nllvm.store %r, %p : f32, !llvm.ptr<1>"
    assert f"amdhsa--{chip}" in text_of(function(body, "%v: i32, %s: f32, %p: !llvm.ptr<1>"), "amdgcn")


@pytest.mark.parametrize(
    ("around", "emit", "chip"),
    [
        ('llvm.func @host()\ngpu.module @m [#nvvm.target<chip = "sm_86", features = "+ptx80">] {@}', "ptx", "8.0\n.target sm_86"),
        ('gpu.module @m [#nvvm.target<chip = "sm_86">, #rocdl.target<chip = "gfx90a">] {@}', "amdgcn", "gfx90a"),
        ('module attributes {ttg.target = "cuda:90"} {@}', "ptx", "sm_90a"),
        ('module attributes {ttg.target = "hip:gfx950"} {@}', "amdgcn", "gfx950"),
        ('hal.executable.variant @v target(<{i = #iree_gpu.target<arch = "sm_89">}>) {\nbuiltin.module {@}\n}', "ptx", "sm_89"),
        ('#t = #hal.executable.target<{i = #iree_gpu.target<arch = "gfx1100">}>\nhal.executable.variant @v target(#t) {\nbuiltin.module {@}\n}', "amdgcn", "gfx1100"),
    ],
)  # fmt: skip
def test_a_target_in_the_ir_beats_the_surroundings(around, emit, chip):
    assert chip in text_of(around.replace("{@}", f"{{\n{WHOLE}}}"), emit, fallback="sm_75")


def test_wrong_vendors_and_unknown_chips():
    assert "gfx942, is an AMD chip: ask for amdgcn" in compiled(WHOLE, "ptx", "gfx942")[1][0][1]
    assert "does not know the chip 'sm_99'" in compiled(WHOLE, "ptx", "sm_99")[1][0][1]
    assert "gfx900" in text_of(WHOLE, "amdgcn", fallback="sm_90")
    assert compiled(function("nvvm.barrier"), "amdgcn", "gfx942")[1] == [
        (1, "cannot compile 'nvvm.barrier' for gfx942: it is for NVIDIA chips; ask for ptx")
    ]


@pytest.mark.parametrize(
    ("op", "emit", "chip", "reason"),
    [
        ("nvvm.cp.async.commit.group", "ptx", "sm_75", "no instruction for it"),
        ("%r = llvm.intr.sin(%d) : (f64) -> f64\nllvm.store %r, %p : f64, !llvm.ptr", "ptx", "sm_80", "LLVM"),
        ('llvm.inline_asm has_side_effects "mov.b32 $7, 0;", "" : () -> ()', "ptx", "sm_80", "Invalid $ operand"),
        ('llvm.inline_asm has_side_effects "wgmma.fence.sync.aligned;", "" : () -> ()', "ptx", "sm_90", "needs sm_90a"),
        ("%a = llvm.alloca %n x i32 : (i32) -> !llvm.ptr", "amdgcn", "gfx942", "must be in addrspace(5)"),
        ("rocdl.s.wait.asynccnt 0", "amdgcn", "gfx942", "LLVM"),
    ],
)
def test_a_failure_names_the_op_and_the_chip_and_the_rest_shows(op, emit, chip, reason):
    fine = 'llvm.inline_asm has_side_effects "", "" : () -> ()'
    text = (
        WHOLE + function(f"{fine}\n{op}\n{fine}", "%d: f64, %n: i32, %p: !llvm.ptr") + WHOLE.replace("@whole", "@last")
    )
    module, ((line, message),), _ = compiled(text, emit, chip)
    name = re.search(r"(?:llvm|nvvm|rocdl)[\w.]+", op)[0]
    assert line == 6 and message.startswith(f"cannot compile '{name}' for {chip}: ") and reason in message
    assert "NOT SHOWN: @f" in module.text and "Begin function whole" in module.text and "function last" in module.text


def test_an_op_that_only_needs_a_later_ptx_version_is_not_blamed():
    body = "nvvm.fence.sync_restrict {order = #nvvm.mem_order<acquire>}\nnvvm.tcgen05.wait <load>"
    assert [line for line, _ in compiled(function(body), target="sm_90")[1]] == [2]


def test_a_signature_that_llvm_cannot_read_costs_only_its_function():
    module, ((line, message),), _ = compiled(function("", "%b: !llvm.byte<8>") + WHOLE, target="sm_80")
    assert line == 0 and message.startswith("cannot compile @f for sm_80") and "function whole" in module.text


def test_later_function_attributes_are_respelled():
    line = 'attributes #0 = { denormal_fpenv(dynamic, float: preservesign|ieee) "uniform-work-group-size" }'
    assert respelled(line) == (
        'attributes #0 = { "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="preserve-sign,ieee" '
        '"uniform-work-group-size"="true" }'
    )


def test_the_kernels_of_triton_are_kernels():
    attributes = 'ttg.target = "hip:gfx942", "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32'
    text = text_of(f"module attributes {{{attributes}}} {{\n{WHOLE}}}", "amdgcn")
    assert ".amdhsa_kernel whole" in text and ".max_flat_workgroup_size: 256" in text


def test_host_code_is_optimised_for_its_own_triple():
    text = f'module attributes {{llvm.target_triple = "x86_64-unknown-linux-gnu"}} {{\n{WHOLE}}}'
    assert 'triple = "x86_64-unknown-linux-gnu"' in text_of(text, "llvm", fallback="sm_90", level=2)


def test_the_worker_is_reused_and_replaced(monkeypatch):
    expected, first = text_of(WHOLE), WORKER.process
    assert text_of(WHOLE) == expected and WORKER.process is first
    with monkeypatch.context() as patch:
        patch.setattr(compiler, "TIME_LIMIT", 0)
        assert "LLVM was stopped after 0 seconds" in compiled(WHOLE)[1][0][1]
    assert first.poll() is not None and text_of(WHOLE) == expected
    WORKER.process.kill()
    WORKER.process.wait()
    assert text_of(WHOLE) == expected


def test_every_asynchronous_store_assembles(program, tmp_path):
    body = [
        f"nvvm.store.async.global %g, %i{bits} {{scope = #nvvm.mem_scope<{scope}}} : !llvm.ptr<1>, i{bits}"
        for bits in (8, 16, 32, 64)
        for scope in ("gpu>", "sys>", "sys>, mmio = true")
    ] + [
        f"nvvm.store.async.shared %s, %i{bits}, mbarrier = %s : !llvm.ptr<7>, i{bits}, !llvm.ptr<7>"
        for bits in (32, 64, 128)
    ]
    arguments = "%g: !llvm.ptr<1>, %s: !llvm.ptr<7>, " + ", ".join(f"%i{n}: i{n}" for n in (8, 16, 32, 64, 128))
    text = text_of(function("\n".join(body), arguments))
    assert text.count("st.async.") == len(body) and "llvm.nvvm" not in text
    assemble(program, tmp_path, text)


@pytest.mark.parametrize(
    ("op", "instruction"),
    [
        ("nvvm.mbarrier.init %s, %i : !llvm.ptr<3>, i32", "mbarrier.init.shared.b64"),
        ("nvvm.mbarrier.arrive %c : !llvm.ptr<7>", "mbarrier.arrive.shared::cluster.b64"),
        ("nvvm.tcgen05.alloc %s, %i : !llvm.ptr<3>, i32", "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32"),
        ("nvvm.store.async.global %g, %i scope = gpu multimem = true : !llvm.ptr<1>, i32", "multimem.st.async.release.gpu"),
        ("%r = nvvm.addf %h, %h rnd = <rn> sat = <sat> : f16\nllvm.store %r, %g : f16, !llvm.ptr<1>", "add.rn.sat.f16"),
    ],
)  # fmt: skip
def test_equivalents_of_later_intrinsics(op, instruction):
    text = function(op, "%s: !llvm.ptr<3>, %c: !llvm.ptr<7>, %g: !llvm.ptr<1>, %i: i32, %h: f16")
    module, errors, _ = compiled(text, target="sm_100a", version="2026-11")
    assert not errors and line_behind(module, instruction) == 1 and "llvm.nvvm" not in module.text


@pytest.mark.parametrize("version", ["2026-08", "2026-11"])
@pytest.mark.parametrize("ops", ["addf|mulf|fma|st.bulk|cp.async.bulk.*|movmatrix", "tcgen05.(alloc|commit|ld.*|st)"])
def test_families_of_equivalents_assemble(program, tmp_path, ops, version):
    instances = nvvm.instances(version) | nvvm_matrix.instances(version)
    chosen = [functions[::3] for op, functions in instances.items() if re.fullmatch(f"nvvm.({ops})", op)]
    module, errors, _ = compiled("\n".join(chain(*chosen)), target="sm_103a", version=version)
    assert all("cannot be shown" in message for _, message in errors)
    assert module.text.count("Begin function") > len(errors) and "llvm.nvvm" not in module.text
    assemble(program, tmp_path, module.text)


def test_a_later_intrinsic_without_an_equivalent_is_never_an_external_call():
    module, ((line, message),), _ = compiled(function("rocdl.asyncmark") + WHOLE, "amdgcn", "gfx1250")
    assert line == 1 and "cannot be shown" in message and "llvm.amdgcn.asyncmark" in message
    assert "asyncmark" not in module.text and "whole:" in module.text


def test_optimised_ir_keeps_a_later_intrinsic():
    text = function("nvvm.mbarrier.init %s, %i : !llvm.ptr<3>, i32", "%s: !llvm.ptr<3>, %i: i32")
    module, errors, (note,) = compiled(text, "llvm", "sm_90", "2026-11", level=2)
    assert not errors and "newer than LLVM 22" in note
    assert line_behind(module, "@llvm.nvvm.mbarrier.init.p3(ptr addrspace(3) %0, i32 %1, i32 0)") == 1


def test_a_library_call_stays_external_with_a_note():
    text = "llvm.func @__nv_sinf(f32) -> f32\n" + function("%r = llvm.call @__nv_sinf(%x) : (f32) -> f32", "%x: f32")
    module, errors, (note,) = compiled(text, target="sm_80")
    assert not errors and "libdevice" in note and ".extern .func" in module.text


def test_calls_are_read_without_their_attributes():
    line = (
        "  %3 = tail call nnan range(i32 0, 9) { i32, <2 x half> } @llvm.x(ptr addrspace(3) noundef align 4 %0, "
        "/* on= */ i1 true, <2 x i8> <i8 1, i8 2>, <2 x i8> splat (i8 1), ptr getelementptr inbounds nuw (i8, ptr @g, i64 4)) #1"
    )
    assert str(read_call(line)) == (
        "  %3 = call { i32, <2 x half> } @llvm.x(ptr addrspace(3) %0, "
        "i1 true, <2 x i8> <i8 1, i8 2>, <2 x i8> splat (i8 1), ptr getelementptr inbounds nuw (i8, ptr @g, i64 4))"
    )


def test_a_function_with_a_fat_pointer_compiles_beside_another():
    store = "llvm.store %v, %p : f32, !llvm.ptr<7>"
    module, errors, _ = compiled(WHOLE + function(store, "%p: !llvm.ptr<7>, %v: f32"), "amdgcn", "gfx942")
    assert not errors
    assert (line_behind(module, "global_store"), line_behind(module, "buffer_store")) == (1, 5)
