import pytest

from mlir_gpu_server import explanations


@pytest.mark.parametrize(
    ("op", "facts"),
    [
        ("mfma.f32.32x32x1f32", ["2 independent blocks", "1 element of row `i % 32`", "32 of that column"]),
        ("mfma.f32.4x4x4bf16.1k", ["16 independent blocks", "4 elements of row"]),
        ("mfma.f32.16x16x2bf16", ["4 independent blocks", "2 elements of row", "16 of that column"]),
        ("mfma.f32.16x16x32.fp8.bf8", ["16x32 fp8 matrix A", "32x16 bf8 matrix B", "8 elements of row"]),
        ("smfmac.f32.32x32x16.f16", ["4 elements of A, 8 of B and 16 of C"]),
        ("wmma.f32.16x16x16.f16", ["On gfx11", "8 elements of A, 8 of B and 8 of C"]),
        ("wmma.scale16.f32.32x16x128.f4", ["every 16 elements", "128 elements of A, 64 of B and 16 of C"]),
        ("swmmac.f16.16x16x128.bf8.fp8", ["32 elements of A, 64 of B and 8 of C"]),
        ("cvt.scalef32.pk32.bf16.bf6", ["Widens 32 tightly packed bf6 values to bf16"]),
        ("cvt.scalef32.sr.pk.fp4.f16", ["stochastically to fp4", "one byte of `oldVdst`"]),
        ("global.load.tr.b128", ["16-bit elements", "8 adjacent elements"]),
    ],
)
def test_a_name_gives_the_shapes_and_what_a_lane_holds(op, facts):
    text = explanations.of_op(f"rocdl.{op}").text
    assert [fact for fact in facts if fact not in text] == []
