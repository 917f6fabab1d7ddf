"""Modules, the line map, and what shows when something fails."""

from pathlib import Path

import pytest

from lowered import instructions, lowered, preview, problems_of
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.preview import lower
from snippets import in_function

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.mlir"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples_lower_and_their_mlir_stage_means_the_same(example):
    text = example.read_text()
    assert "\ndefine " in lowered(text)
    assert lowered(lowered(text, "mlir")) == lowered(text)


def test_each_line_maps_to_its_op():
    (module,), _ = preview("""\
        llvm.func @f(%a: i32) -> i32 {
          llvm.br ^use
        ^last(%r: i32):
          llvm.return %r : i32
        ^use:
          %b = llvm.add %a, %a : i32
          llvm.br ^last(%b : i32)
        }
    """)
    lines = module.text.splitlines()
    assert [
        (text.strip(), line) for text, line in zip(lines, module.source_lines, strict=True) if line is not None
    ] == [
        ("define i32 @f(i32 %0) {", 0),
        ("br label %4", 1),
        ("%3 = phi i32 [ %5, %4 ]", 2),
        ("ret i32 %3", 3),
        ("%5 = add i32 %0, %0", 5),
        ("br label %2", 6),
    ]


def test_a_broken_function_leaves_a_gap_and_its_callers_still_show():
    (module,), (problem,) = preview("""\
        llvm.func internal @broken() -> i32 {
          llvm.return %missing : i32
        }
        llvm.func @whole() {
          %r = llvm.call @broken() : () -> i32
          llvm.return
        }
    """)
    assert (problem.range.start.line, problem.code) == (1, "undefined-value")
    assert "; NOT SHOWN: @broken" in module.text and "call i32 @broken()" in module.text


def test_an_op_without_a_lowering_is_a_problem_on_its_line():
    assert problems_of(in_function("nvvm.barrier\nmy.op")) == [(2, "cannot lower 'my.op': its dialect is not known")]


def test_a_foreign_attribute_where_the_op_needs_its_own_is_a_problem():
    ((line, message),) = problems_of(in_function("nvvm.memory.barrier #my.scope<gpu>"))
    assert line == 1 and "attribute of a dialect that is not known" in message


def test_a_foreign_attribute_on_a_parameter_is_dropped():
    assert "declare void @f(i32)" in lowered("llvm.func @f(i32 {my.layout = #my.blocked<4>})")


def test_one_module_for_each_section_and_gpu_module():
    text = "llvm.func @a()\n// -----\nllvm.func @b()\ngpu.module @kernels [#nvvm.target] {\n  llvm.func @c()\n}"
    assert [module.name for module in preview(text).modules] == ["module at line 1", "module at line 2", "@kernels"]
    (there,) = lower(Document(text), "llvm", Position(4, 4)).modules
    assert 'target triple = "nvptx64-nvidia-cuda"' in there.text and "@c" in there.text


def test_names_and_strings_stay_text():
    text = lowered('llvm.mlir.global constant @"a b\\22"("x\\0A\\00%0")\nllvm.func @"1st"()')
    assert '@"a b\\22" = constant [5 x i8] c"x\\0A\\00%0"' in text and 'declare void @"1st"()' in text


def test_constants_fold():
    body = """
        %two = llvm.mlir.constant(2 : i8) : i8
        %big = llvm.mlir.constant(100 : i8) : i8
        %wrapped = llvm.mul %two, %big : i8
        %real = llvm.sitofp %wrapped : i8 to f32
        llvm.store %real, %p : f32, !llvm.ptr
    """
    assert instructions(body, "%p: !llvm.ptr") == ["store float -5.600000e+01, ptr %0, align 4"]
