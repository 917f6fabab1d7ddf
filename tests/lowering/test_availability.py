import subprocess

import pytest

from lowering.instances import nvvm_matrix, rocdl
from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.availability import chips_with, chips_with_op
from mlir_gpu_lowering.chip_sets import Chips
from mlir_gpu_lowering.instance import lower_instance
from mlir_gpu_lowering.preview import lower

TENSOR_MEMORY = "the a and f variants of sm_100, sm_101, sm_103 and sm_110"
WMMA = "%r = rocdl.wmma.f32.16x16x16.f16 %a, %a, %c : (vector<{0}xf16>, vector<{0}xf16>, vector<{1}xf32>) -> vector<{1}xf32>"
TO_LDS = "rocdl.load.to.lds %g, %l, {}, 0, 0 : !llvm.ptr<1>"
INIT = "nvvm.mbarrier.init %p, %n, predicate = %on : !llvm.ptr<3>, i32, i1"
MMA = (
    "nvvm.tcgen05.mma %d, %a, %a, %i, %on {{kind = #nvvm.tcgen05_mma_kind<{}>, ctaGroup = #nvvm.cta_group<cta_1>}}"
    " : (!llvm.ptr<6>, i64, i64, i32, i1)"
)


def op_of(line, version="22"):
    """Its operands need no definitions."""
    function = Document(f"func.func @f() {{\n{line}\nreturn\n}}", version).sections[0].body.items[0]
    return function.written_regions[0].items[0]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("%x = nvvm.read.ptx.sreg.tid.x : i32", "every NVIDIA chip"),
        ("%x = nvvm.elect.sync -> i1", "sm_90 and later"),
        ("nvvm.wgmma.fence.aligned", "sm_90a"),
        (INIT, "sm_80 and later"),
        (MMA.format("f16"), TENSOR_MEMORY),
        (MMA.format("i8"), "sm_100a, sm_101a and sm_110a"),
        ('nvvm.inline_ptx "griddepcontrol.wait;"', "sm_90 and later"),
        ('%x = llvm.call_intrinsic "llvm.nvvm.vote.all"(%p) : (i1) -> i1', "sm_50 to sm_62"),
        ("%x = rocdl.workgroup.dim.x : i64", "every AMD chip"),
        (TO_LDS.format(4), "gfx9 and gfx10"),
        (TO_LDS.format(16), "gfx950"),
        (WMMA.format(16, 8), "gfx11 in wave32"),
        (WMMA.format(16, 4), "gfx11 in wave64"),
        (WMMA.format(8, 8), "gfx1200 and gfx1201 in wave32"),
        (
            "%r = amdgpu.mfma 16x16x16 %a * %a + %c blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>",
            "gfx908, gfx90a, gfx942 and gfx950",
        ),
        ("nvgpu.device_async_wait %token", "sm_80 and later"),
    ],
)
def test_the_chips_with_a_variant(line, text):
    assert chips_with(op_of(line)).text == text


def test_what_is_not_known_or_no_one_vendors():
    for line in ("%x = arith.addi %a, %a : i32", 'nvvm.inline_ptx "new.instruction;"', "%x = nvvm.elect.sync %"):
        assert chips_with(op_of(line)) is None
    assert chips_with(op_of('llvm.call_intrinsic "llvm.nvvm.elect.sync.newer"() : () -> ()')) is None


def test_a_portable_op_has_the_chips_of_what_it_becomes():
    assert chips_with(lower_instance(op_of("%x = gpu.cluster_id x"), "nvidia")).text == "sm_90 and later"


def test_an_op_has_the_chips_of_all_its_variants():
    assert chips_with_op("nvvm.tcgen05.mma").text == TENSOR_MEMORY
    assert chips_with_op("rocdl.wmma.f32.16x16x16.f16").text == "gfx11, gfx1200 and gfx1201"
    names = {name for name in catalog("22").op_names() if name.startswith(("nvvm.", "rocdl."))}
    assert {name for name in names if not chips_with_op(name)} <= {"nvvm.inline_ptx", *rocdl.NEVER_LOWERED}


def test_what_llvm_writes_but_no_assembler_takes_is_lacking():
    assert chips_with_op("rocdl.cvt.scalef32.f32.fp8").text == "gfx950"
    assert chips_with_op("nvvm.cp.async.bulk.tensor.reduce").text == "sm_90 and later"


def test_asking_about_one_chip():
    chips = Chips.read("gfx942 gfx1100/32")
    assert chips.text == "gfx942; gfx110x in wave32"
    assert chips.has("gfx942:xnack-") and chips.has("gfx1102") and chips.has("gfx1102", 32)
    assert not (chips.has("gfx1102", 64) or chips.has("gfx950") or chips.has("sm_90"))
    assert chips.has("gfx1310")  # nothing is known against it


@pytest.mark.parametrize(
    ("maker", "name", "triple", "chips"),
    [
        (nvvm_matrix, "nvvm.tcgen05.shift", "nvptx64 -mattr=+ptx88", ("sm_90a", "sm_100f", "sm_103a")),
        (rocdl, "rocdl.mfma.f32.16x16x8.xf32", "amdgcn-amd-amdhsa", ("gfx90a", "gfx942", "gfx950")),
    ],
)
def test_llc_agrees(program, maker, name, triple, chips):
    text = lower(Document(maker.instances("22")[name][0], "22"), "llvm").modules[0].text
    for chip in chips:
        command = [program("llc-22"), *f"-mtriple={triple} -mcpu={chip} -o -".split()]
        compiles = subprocess.run(command, input=text, text=True, capture_output=True, check=False).returncode == 0
        assert chips_with_op(name).has(chip) == compiles
