"""The descriptors of gfx1250's tensor DMA."""

import re

import pytest

from lowering.conversions.test_amdgpu import GLOBAL, LDS, simplified, source, text_of
from lowering.test_backend import assemble, compiled


def descriptor_groups(op, base, indices=""):
    """The three groups after the base, each as one number."""
    body = f"""
        %four = arith.constant 4 : i32
        %large = arith.constant 0x123456789 : index
        %three = arith.constant 3 : index
        %rows = arith.constant dense<[1, 2, 3, 4, 5]> : vector<5xi32>
        %descriptor = amdgpu.{op} : {base}{indices} -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %descriptor : !amdgpu.tdm_descriptor"""
    call = re.search(
        r"call void @llvm.amdgcn.tensor.load.to.lds\(.*?,(.*)", simplified(text_of("gfx1250", [base], body))
    )
    groups = re.findall(r"x i32> (?:<(.*?)>|zeroinitializer)", call[1])
    return [
        sum(int(word) % 2**32 << 32 * at for at, word in enumerate(re.findall(r"i32 (-?\d+)", each))) for each in groups
    ]


def test_a_descriptor_of_five_dimensions():
    sizes = "globalSize [15, 14, 13, 70000, 11] globalStride [24, 23, %large, 21, 1] sharedSize [5, 4, %three, 2, 1]"
    assert descriptor_groups(f"make_dma_descriptor %a {sizes}", "!amdgpu.tdm_base<f16>") == [
        1 << 16 | 11 << 48 | 70000 << 80 | 1 << 112 | 2 << 128 | 3 << 144 | 21 << 160 | 0x123456789 << 208,
        13 | 14 << 32 | 23 << 64 | 4 << 112,
        24 | 15 << 48 | 5 << 80,
    ]


def test_a_descriptor_that_pads_and_iterates():
    op = "make_dma_descriptor %a globalSize [8] globalStride [1] sharedSize [8]"
    options = "padShared(%four every %four) iterate %large, %four, %three"
    assert descriptor_groups(f"{op} {options}", "!amdgpu.tdm_base<i8>") == [
        1 << 19 | 1 << 20 | 1 << 22 | 3 << 25 | 8 << 48 | 8 << 112,
        4 << 32 | 0x123456789 << 64 | 2 << 112,
        0,
    ]


def test_a_descriptor_that_gathers():
    op = "make_gather_dma_descriptor %a[%rows] globalSize [9, 8] globalStride [8, 1] sharedSize [2, 8]"
    assert descriptor_groups(op, "!amdgpu.tdm_gather_base<i8, i32>", ", vector<5xi32>") == [
        8 << 48 | 9 << 80 | 8 << 112 | 5 << 128 | 8 << 160,
        1 | 2 << 32 | 3 << 64 | 4 << 96,
        5,
    ]


def test_a_tensor_copy_assembles(program, tmp_path):
    arguments = [f"memref<8x8xf32, {GLOBAL}>", f"memref<8x8xf32, {LDS}>", "index"]
    body = f"""
        %base = amdgpu.make_dma_base %a[%c, %c], %b[%c, %c] : {arguments[0]}, {arguments[1]} -> !amdgpu.tdm_base<f32>
        %descriptor = amdgpu.make_dma_descriptor %base globalSize [%c, 8] globalStride [8, 1] sharedSize [8, 8]
            : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_store_from_lds %descriptor : !amdgpu.tdm_descriptor"""
    module, errors, _ = compiled(source(arguments, body), "amdgcn", "gfx1250", "22")
    assert not errors and "tensor_store_from_lds" in module.text
    assemble(program, tmp_path, module.text)


@pytest.mark.parametrize(("indices", "mode"), [("i16", 0x40000001), ("i32", 0xC0000001)])
def test_a_gathering_base_says_how_wide_its_indices_are(indices, mode):
    arguments, base = [f"memref<f32, {GLOBAL}>", f"memref<f32, {LDS}>"], f"!amdgpu.tdm_gather_base<f32, {indices}>"
    body = f"%r = amdgpu.make_gather_dma_base %a[], %b[] : {', '.join(arguments)} -> {base}"
    constants = re.findall(r"or i128 (-?\d+),", text_of("gfx1250", arguments, body, base))
    assert [int(each) % 2**128 for each in constants] == [2 << 126 | mode]
