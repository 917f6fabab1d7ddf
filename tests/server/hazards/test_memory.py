from textwrap import dedent

import pytest

from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile
from warned import check_warnings, warnings_in


def codes(text, target=None):
    return [each.code for each in warnings_in(text, target)]


@pytest.mark.parametrize(
    ("source", "result", "wrong_on"),
    [
        (1, 3, {"sm_90", "gfx942", None}),
        (5, 1, {"sm_90", "gfx942", None}),
        (1, 4, {"sm_90"}),
        (0, 6, {"sm_90"}),
        (3, 7, {"gfx942"}),
        (7, 0, {"gfx942"}),
        (8, 7, set()),
        (3, 0, set()),
        (0, 3, set()),
    ],
)
def test_casts_by_vendor(source, result, wrong_on):
    text = f"""
    llvm.func @f(%p: !llvm.ptr<{source}>) {{
      %q = llvm.addrspacecast %p : !llvm.ptr<{source}> to !llvm.ptr<{result}>
      llvm.return
    }}"""
    assert {target for target in ("sm_90", "gfx942", None) if codes(text, target)} == wrong_on


def test_a_generic_pointer_is_followed_where_all_paths_agree():
    check_warnings("""
    llvm.func @k(%g: !llvm.ptr<1>, %s: !llvm.ptr<3>, %c: i1, %n: i32, %any: !llvm.ptr) attributes {nvvm.kernel} {
      %a = llvm.addrspacecast %g : !llvm.ptr<1> to !llvm.ptr
      %b = llvm.addrspacecast %s : !llvm.ptr<3> to !llvm.ptr
      %either = llvm.select %c, %a, %b : i1, !llvm.ptr
      %0 = llvm.addrspacecast %either : !llvm.ptr to !llvm.ptr<3>
      %1 = llvm.addrspacecast %a : !llvm.ptr to !llvm.ptr<4> // warns address-space-cast: never constant
      %2 = llvm.addrspacecast %any : !llvm.ptr to !llvm.ptr<4>
      nvvm.mbarrier.init %b, %n : !llvm.ptr, i32
      nvvm.mbarrier.init %a, %n : !llvm.ptr, i32 // warns wrong-address-space: points to global
      nvvm.cp.async.bulk.tensor.prefetch %a, box[%n] : !llvm.ptr
      nvvm.cp.async.bulk.tensor.prefetch %b, box[%n] : !llvm.ptr // warns wrong-address-space: a tensor map
      llvm.br ^loop(%a : !llvm.ptr)
    ^loop(%p: !llvm.ptr):
      %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, f32
      %3 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<3> // warns address-space-cast: generic pointer
      llvm.br ^loop(%next : !llvm.ptr)
    }""")


def test_memref_casts():
    check_warnings("""
    !shared = memref<4xf32, #gpu.address_space<workgroup>>
    func.func @f(%g: memref<4xf32, 1>) {
      %0 = memref.memory_space_cast %g : memref<4xf32, 1> to !shared // warns address-space-cast
      %1 = memref.memory_space_cast %g : memref<4xf32, 1> to memref<4xf32, #gpu.address_space<global>>
      %2 = memref.memory_space_cast %g : memref<4xf32, 1> to memref<4xf32, "sram">
      return
    }""")


@pytest.mark.parametrize("target", ["sm_80", "gfx942"])
def test_writes_to_constants(target):
    text = """
    llvm.mlir.global internal constant @table(1 : i32) {addr_space = 1 : i32} : i32
    llvm.mlir.global internal @counter(1 : i32) {addr_space = 1 : i32} : i32
    memref.global "private" constant @weights : memref<4xi32> = dense<1>
    func.func @f(%c: !llvm.ptr<4>, %v: i32, %i: index) {
      llvm.store %v, %c : i32, !llvm.ptr<4> // warns constant-write: constant memory
      %p = llvm.addrspacecast %c : !llvm.ptr<4> to !llvm.ptr
      %0 = llvm.atomicrmw add %p, %v monotonic : !llvm.ptr, i32 // warns constant-write
      %t = llvm.mlir.addressof @table : !llvm.ptr<1>
      %n = llvm.mlir.addressof @counter : !llvm.ptr<1>
      "llvm.intr.memcpy"(%n, %t, %v) <{isVolatile = false}> : (!llvm.ptr<1>, !llvm.ptr<1>, i32) -> ()
      llvm.store %v, %t : i32, !llvm.ptr<1> // warns constant-write: '@table'
      %w = memref.get_global @weights : memref<4xi32>
      memref.store %v, %w[%i] : memref<4xi32> // warns constant-write: '@weights'
      return
    }"""
    check_warnings(text, target)


def test_only_an_exchange_fails_on_local_memory():
    text = """
    llvm.func @f(%v: i32, %p: !llvm.ptr<5>) {
      %0 = llvm.atomicrmw add %p, %v monotonic : !llvm.ptr<5>, i32
      %1 = llvm.cmpxchg %p, %v, %v monotonic monotonic : !llvm.ptr<5>, i32 // warns local-atomic
      llvm.return
    }"""
    check_warnings(text, "sm_80")
    assert codes(text, "gfx942") == []


def test_amd_allocas_but_not_the_hosts():
    text = """
    module attributes {gpu.container_module} {
      gpu.module @kernels {
        gpu.func @k() kernel {
          %0 = memref.alloca() : memref<4xf32> // warns alloca-address-space
          %1 = memref.alloca() : memref<4xf32, #gpu.address_space<private>>
          gpu.return
        }
      }
      func.func @main() {
        %0 = memref.alloca() : memref<4xf32>
        return
      }
    }"""
    check_warnings(text, "gfx942")
    assert codes(text, "sm_80") == codes(text) == []


def test_declarations():
    check_warnings("""
    llvm.mlir.global internal @stack() {addr_space = 5 : i32} : i32 // warns global-address-space
    llvm.mlir.global internal @set(1 : i32) {addr_space = 3 : i32} : i32 // warns shared-initializer
    llvm.mlir.global internal @unset(#llvm.undef) {addr_space = 3 : i32} : i32
    memref.global "private" @filled : memref<4xi32, 3> = dense<0> // warns shared-initializer
    memref.global "private" @empty : memref<4xi32, 3> = uninitialized
    llvm.func @k(%p: !llvm.ptr<5>) attributes {rocdl.kernel} { // warns wrong-address-space: private
      llvm.return
    }
    llvm.func @helper(%p: !llvm.ptr<5>) {
      llvm.return
    }""")


def tma_store(declaration, offset=0):
    return f"""
    llvm.mlir.global {declaration}
    llvm.func @k(%map: !llvm.ptr, %n: i32) attributes {{nvvm.kernel}} {{
      %base = llvm.mlir.addressof @tile : !llvm.ptr<3>
      %p = llvm.getelementptr %base[{offset}] : (!llvm.ptr<3>) -> !llvm.ptr<3>, f16
      %0 = llvm.load %base {{alignment = 16 : i64}} : !llvm.ptr<3> -> i32
      nvvm.cp.async.bulk.tensor.global.shared.cta %map, %p, box[%n] : !llvm.ptr, !llvm.ptr<3>
      llvm.return
    }}"""


STATIC = "internal @tile() {{addr_space = 3 : i32{}}} : !llvm.array<512 x f16>"
DYNAMIC = "external @tile() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>"


@pytest.mark.parametrize(
    ("declaration", "offset", "expected"),
    [
        (STATIC.format(""), 0, ["under-aligned"]),
        (STATIC.format(", alignment = 4 : i64"), 0, ["under-aligned"]),
        (STATIC.format(", alignment = 128 : i64"), 64, []),
        (STATIC.format(", alignment = 128 : i64"), 32, ["misaligned-address"]),
        (DYNAMIC, 64, []),
        (DYNAMIC, 8, ["misaligned-address"]),
    ],
)
def test_tma_buffers(declaration, offset, expected):
    assert codes(tma_store(declaration, offset)) == expected


def test_offsets_from_arguments():
    check_warnings("""
    llvm.func @k(%p: !llvm.ptr<1> {llvm.align = 16 : i64}, %any: !llvm.ptr<1>, %i: i32) attributes {nvvm.kernel} {
      %a = llvm.getelementptr %p[%i, 1] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, !llvm.array<4 x f32>
      %0 = llvm.load %a : !llvm.ptr<1> -> vector<4xf32> // warns misaligned-address: 4 bytes past a multiple of 16
      %1 = llvm.load %a {alignment = 4 : i64} : !llvm.ptr<1> -> vector<4xf32>
      %b = llvm.getelementptr %any[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
      %2 = llvm.load %b {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
      %c = llvm.getelementptr %p[%i] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
      %3 = llvm.load %c {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
      %4 = llvm.atomicrmw add %p, %i monotonic {alignment = 2 : i64} : !llvm.ptr<1>, i32 // warns under-aligned
      llvm.return
    }""")


def test_offsets_in_memrefs():
    check_warnings("""
    !view = memref<8x16xf16, strided<[64, 1], offset: 4>, 3>
    !tile = memref<64x64xf16, 3>
    memref.global "private" @tile : !tile {alignment = 16 : i64}
    func.func @f(%row: index, %g: memref<64xf16>) {
      %c4 = arith.constant 4 : index
      %t = memref.get_global @tile : !tile
      %0 = nvgpu.ldmatrix %t[%row, %c4] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16> // warns misaligned-address
      %v = memref.subview %t[0, 4] [8, 16] [1, 1] : !tile to !view
      %1 = nvgpu.ldmatrix %v[%row, %c4] {numTiles = 4 : i32, transpose = false} : !view -> vector<4x2xf16>
      %2 = nvgpu.device_async_copy %g[%row], %t[%row, %c4], 8 : memref<64xf16> to !tile // warns misaligned-address
      %3 = nvgpu.device_async_copy %g[%row], %t[%row, %c4], 4 : memref<64xf16> to !tile
      return
    }""")


def fixed(text, target):
    source = SourceFile(text := dedent(text), Settings(), Settings(None, target))
    (warning,) = warnings_in(text, target)
    text = applied(text, fixes_for(source.document, warning)[0].edits)
    assert codes(text, target) == []
    return text


@pytest.mark.parametrize("stated", ["", ", alignment = 16 : i64"])
def test_a_fix_raises_the_alignment(stated):
    assert "alignment = 128 : i64" in fixed(tma_store(STATIC.format(stated)), "sm_90")


@pytest.mark.parametrize(
    ("alloca", "cast"),
    [
        ("%a = llvm.alloca %n x i32 : (i32) -> !llvm.ptr", "%a = llvm.addrspacecast %a_private : !llvm.ptr<5> to"),
        ("%0 = memref.alloca() : memref<4xf32>", "%0 = memref.memory_space_cast %private : memref<4xf32, 5> to"),
    ],
)
def test_a_fix_moves_an_alloca(alloca, cast):
    assert cast in fixed(f"func.func @f(%n: i32) {{\n  {alloca}\n  return\n}}", "gfx942")
