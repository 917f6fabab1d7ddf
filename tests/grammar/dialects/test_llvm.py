"""The LLVM dialect's syntax in each version: every op here is valid, and prints as it is written."""

import pytest

from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.syntax.op_format import compiled_format, custom_text
from mlir_gpu_grammar.syntax.op_printer import OpPrinter
from snippets import errors_in, in_function

ARGUMENTS = "%i: i32, %f: f32, %b: i1, %p: !llvm.ptr, %v: vector<4xf32>, %m: vector<4xi1>"
BEFORE_NOVEMBER, SINCE_AUGUST, NOVEMBER = VERSIONS[:2], VERSIONS[1:], VERSIONS[2:]
CONSTRAINED = "llvm.intr.experimental.constrained"

OPS = {
    VERSIONS: [
        'llvm.icmp "ult" %i, %i : i32',
        "llvm.alloca inalloca %i x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr",
        "llvm.getelementptr inbounds %p[%i, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, f32)>",
        'llvm.call fastcc tail %p(%i) ["tag"(%f : f32)] : !llvm.ptr, (i32 {llvm.noundef}) -> f32',
        "llvm.shufflevector %v, %v [0, 5] : vector<4xf32>",
    ],
    BEFORE_NOVEMBER: [
        "llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> f32",
        "llvm.fadd %f, %f {fastmathFlags = #llvm.fastmath<nnan>} : f32",
        "llvm.intr.masked.load %p, %m {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>",
    ],
    SINCE_AUGUST: [
        "llvm.fpext %f fastmath<nnan> : f32 to f64",
        "llvm.ptrtoaddr %p : !llvm.ptr to i64",
        "llvm.bitcast %p : !llvm.ptr to !llvm.byte<64>",
        "llvm.mlir.none : token",
        'llvm.mlir.metadata_as_value #llvm.md_node<#llvm.md_string<"sp">, #llvm.md_const<1 : i32>>',
        "llvm.intr.fake.use %i, %p : i32, !llvm.ptr",
        "llvm.intr.coro.await.suspend.bool %p, %p, %p : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i1",
        f"{CONSTRAINED}.fma %f, %f, %f tonearest strict : f32",
        f"{CONSTRAINED}.fcmps olt %v, %v maytrap : vector<4xf32>",
        f"{CONSTRAINED}.lround %f ignore : f32 to i64",
    ],
    NOVEMBER: [
        "llvm.load %p noundef range<i32, 0, 9> <alignment = 4, nontemporal> : !llvm.ptr -> i32",
        'llvm.store %i, %p atomic syncscope("agent") release <alignment = 4> : i32, !llvm.ptr',
        "llvm.atomicrmw ignore_denormal_mode fadd %p, %f monotonic <alignment = 4> : !llvm.ptr, f32",
        "llvm.cmpxchg %p, %i, %i acq_rel acquire <alignment = 4> : !llvm.ptr, i32",
        "llvm.getelementptr inrange <i64, 0, 8> %p[1] : (!llvm.ptr) -> !llvm.ptr, i8",
        'llvm.fcmp "olt" %f, %f fastmath<nnan, ninf> : f32',
        "llvm.select %b, %f, %f fastmath<fast> : i1, f32",
        'llvm.inline_asm has_side_effects convergent "bar.sync 0;", "r" %i : (i32) -> ()',
        "llvm.intr.minimumnum(%f, %f) fastmath<nsz> : (f32, f32) -> f32",
        "llvm.intr.vector.reduce.fadd(%f, %v) fastmath<reassoc> : (f32, vector<4xf32>) -> f32",
        "llvm.intr.masked.store(%v, %p, %m), alignment(16) <nontemporal> : vector<4xf32>, vector<4xi1> into !llvm.ptr",
        "llvm.intr.matrix.transpose %v, rows = 2, columns = 2 : vector<4xf32> into vector<4xf32>",
        "llvm.intr.ubsantrap failureKind = 3",
    ],
}
MODULES = {
    VERSIONS: [
        "llvm.mlir.global internal thread_local unnamed_addr constant @g(1 : i32) : i32",
        'module attributes {llvm.data_layout = "e-p3:32:32-p7:160:256:256:32-i64:64-v16:16-n16:32-S32-A5-ni:7:8"} {}',
        'llvm.func @f(!llvm.struct<"node", (i32, struct<"node">)>)',
        '!a = !llvm.struct<"a", (struct<"b", (struct<"a">)>)>\n!b = !llvm.struct<"b", (struct<"a", (struct<"b">)>)>',
        "func.func private @f(memref<4xf32> {llvm.noalias})",
        "llvm.mlir.global common @g(dense<0.0> : vector<2xf32>) : vector<2xf32>",
    ],
    SINCE_AUGUST: [
        "llvm.mlir.global internal thread_local(localexec) @g() : i32",
        'llvm.named_metadata "version" [#llvm.md_node<>]',
        "llvm.func @f() attributes {function_entry_count = #llvm.function_entry_count<entry_count = 7>} { llvm.return }",
        '#s = #llvm.di_subprogram<name = "f", retainedNodes = [#llvm.di_basic_type<>]>',
    ],
    NOVEMBER: [
        'llvm.comdat "private" @c { llvm.comdat_selector @s any }',
        "#u = #llvm.di_compile_unit<sourceLanguage = #llvm.di_source_language_name<name = DW_LNAME_C, version = 1>>",
        "llvm.func @f() {\n llvm.br ^a loop_annotation = <mustProgress = true, align = 4>\n^a:\n llvm.return\n}",
    ],
}


def cases(table):
    return [(version, text) for versions, texts in table.items() for version in versions for text in texts]


@pytest.mark.parametrize(("version", "op"), cases(OPS))
def test_an_op_prints_as_written(version, op):
    document = Document(in_function(op, ARGUMENTS), version)
    assert not document.diagnostics()
    parsed = document.sections[0].body.items[0].regions[0].items[0]
    operands = [parsed.names[use.slot] for use in parsed.shape.uses]
    assert parsed.name + custom_text(OpPrinter(parsed.shape, catalog(version), operands)) == op


@pytest.mark.parametrize(("version", "text"), cases(MODULES))
def test_valid_at_module_level(version, text):
    assert not errors_in(text, version)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_op_is_checked(version):
    specs = [catalog(version).op(name) for name in catalog(version).op_names() if name.startswith("llvm.")]
    assert not [spec.name for spec in specs if spec.unchecked or (spec.format and not compiled_format(spec))]


@pytest.mark.parametrize("version", SINCE_AUGUST)
def test_a_later_intrinsic_is_named_after_its_op(version):
    added = set(catalog(version).op_names()) - set(catalog("22").op_names())
    specs = [catalog(version).op(name) for name in added if name.startswith("llvm.intr.")]
    assert not [spec.name for spec in specs if spec.intrinsic and spec.intrinsic.name != spec.name.replace("intr.", "")]
