import pytest

from lowered import lowered, problems_of
from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.hooks import import_all
from mlir_gpu_lowering.llvmir.builder import TRANSLATIONS
from mlir_gpu_lowering.preview import lower
from oracle import assert_lowers_as_mlir_does
from snippets import in_function

ARGUMENTS = "%p: !llvm.ptr, %ps: vector<4x!llvm.ptr>, %v: vector<4xf32>, %m: vector<4xi1>, %i: i32, %f: f32"
VECTOR, MASK, POINTERS = "vector<4xf32>", "vector<4xi1>", "vector<4x!llvm.ptr>"
BODY = f"""
%0 = llvm.intr.masked.load %p, %m {{alignment = 8 : i32, nontemporal}} : (!llvm.ptr, {MASK}) -> {VECTOR}
%1 = llvm.intr.masked.gather %ps, %m, %v {{alignment = 4 : i32}} : ({POINTERS}, {MASK}, {VECTOR}) -> {VECTOR}
llvm.intr.masked.store %v, %p, %m {{alignment = 1 : i32}} : {VECTOR}, {MASK} into !llvm.ptr
llvm.intr.masked.scatter %v, %ps, %m {{alignment = 2 : i32}} : {VECTOR}, {MASK} into {POINTERS}
%2 = llvm.intr.matrix.column.major.load %p, <stride = %i> {{isVolatile = true, rows = 2 : i32, columns = 2 : i32}}
  : {VECTOR} from !llvm.ptr stride i32
llvm.intr.matrix.column.major.store %v, %p, <stride = %i> {{isVolatile = false, rows = 1 : i32, columns = 4 : i32}}
  : {VECTOR} to !llvm.ptr stride i32
%3 = llvm.intr.matrix.multiply %v, %v {{lhs_rows = 1 : i32, lhs_columns = 4 : i32, rhs_columns = 1 : i32}}
  : ({VECTOR}, {VECTOR}) -> vector<1xf32>
%4 = llvm.intr.matrix.transpose %v {{rows = 2 : i32, columns = 2 : i32}} : {VECTOR} into {VECTOR}
%5 = llvm.intr.experimental.constrained.fptrunc %f upward strict : f32 to f16
%6 = llvm.intr.experimental.constrained.fpext %f ignore : f32 to f64
%7 = llvm.intr.sincos(%f) {{fastmathFlags = #llvm.fastmath<nnan>}} : (f32) -> !llvm.struct<(f32, f32)>
%8 = llvm.call_intrinsic "llvm.sqrt.f64"(%f) {{fastmathFlags = #llvm.fastmath<fast>}} : (f32) -> f32
%9 = llvm.call_intrinsic "llvm.riscv.sha256sig0"(%i) : (i32) -> i32
%10 = llvm.inline_asm operand_attrs = [{{}}, {{elementtype = i32}}] "", "=r,r,*m" %i, %p : (i32, !llvm.ptr) -> i32
llvm.inline_asm operand_attrs = [{{}}, {{elementtype = i32}}] "", "*m" %p : (!llvm.ptr) -> ()
"""
OF_MODULES = {
    *("func", "comdat", "comdat_selector", "linker_options", "module_flags", "named_metadata"),
    *("mlir.alias", "mlir.global", "mlir.global_ctors", "mlir.global_dtors", "mlir.ifunc"),
}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_instruction_has_a_translation(version):
    import_all("mlir_gpu_lowering.llvmir.llvm")
    ops = catalog(version)
    names = [name for name in ops.op_names() if name.startswith("llvm.") and name[5:] not in OF_MODULES]
    assert len(names) > 200
    assert [name for name in names if name not in TRANSLATIONS and not ops.op(name).intrinsic] == []


def test_intrinsics_with_derived_arguments(program):
    assert_lowers_as_mlir_does(program, in_function(BODY, ARGUMENTS))


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (
            "llvm.intr.experimental.constrained.fcmps olt %f, %f maytrap : f32",
            '.fcmps.f32(float %5, float %5, metadata !"olt", metadata !"fpexcept.maytrap") #0',
        ),
        (
            f'"llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, {MASK}, {VECTOR}) -> {VECTOR}',
            "@llvm.masked.expandload.v4f32.p0(",
        ),
        ("llvm.intr.fake.use %i, %f : i32, f32", "call void (...) @llvm.fake.use(i32 %4, float %5)"),
        ('llvm.call_intrinsic "llvm.pdep.i32"(%i, %i) : (i32, i32) -> i32', "@llvm.pdep.i32("),
    ],
)
def test_intrinsics_of_later_versions(op, expected):
    (module,), problems = lower(Document(in_function(op, ARGUMENTS), "2026-08"), "llvm")
    assert not problems
    assert expected in module.text


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        ("llvm.intr.lifetime.start %p : !llvm.ptr", "only on the result of an 'llvm.alloca'"),
        ("llvm.store %i, %p {alignment = 3} : i32, !llvm.ptr", "power of two"),
        ('llvm.inline_asm "", "r,r" %i : (i32) -> ()', "for 2 operands, but it has 1"),
        ('llvm.inline_asm "", "=r,=r,r" %i : (i32) -> i32', "for 2 outputs"),
        ("llvm.switch %i : i32, ^a [1: ^a, 1: ^a]\n^a:", "the same value"),
        ('llvm.call_intrinsic "llvm.nvvm.nothing"() : () -> ()', "'llvm.nvvm.nothing' is not an LLVM intrinsic"),
        ('llvm.call_intrinsic "llvm.nvvm.div.full"(%f, %f) : (f32, f32) -> f64', "does not give 'f64'"),
        (
            f"llvm.intr.masked.store %v, %p, %m {{alignment = 3 : i32}} : {VECTOR}, {MASK} into !llvm.ptr",
            "power of two",
        ),
        (f"llvm.intr.matrix.transpose %v {{rows = 2 : i32, columns = 3 : i32}} : {VECTOR} into {VECTOR}", "6xf32"),
    ],
)
def test_what_mlir_cannot_translate_is_a_problem(op, reason):
    ((_, message),) = problems_of(in_function(op, ARGUMENTS), "22")
    assert reason in message


def test_a_vector_is_deinterleaved_only_into_its_halves():
    text = 'llvm.func @f(%v: vector<{}xf64>) {{\n%0 = "llvm.intr.vector.deinterleave2"(%v) : (vector<{}xf64>) -> !llvm.struct<(vector<2xf64>, vector<2xf64>)>\nllvm.return\n}}'
    assert "@llvm.vector.deinterleave2.v4f64(" in lowered(text.format(4, 4))
    assert "the two halves of <1 x double>" in str(problems_of(text.format(1, 1)))
