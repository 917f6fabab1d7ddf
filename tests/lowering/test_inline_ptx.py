from lowered import instructions, lowered, problems_of
from snippets import in_function

ARGUMENTS = "%p: !llvm.ptr, %a: i32, %x: f32, %on: i1"


def test_clobber_comes_after_the_predicate():
    op = 'nvvm.inline_ptx "st.b32 [{$r0}], {$r1};" ro(%p, %a : !llvm.ptr, i32) memory_clobber = true, predicate = %on'
    assert instructions(op, ARGUMENTS) == [
        'call void asm sideeffect "@$2 st.b32 [$0], $1;", "l,r,b,~{memory}"(ptr %0, i32 %1, i1 %3)'
    ]
    assert instructions('nvvm.inline_ptx "membar.gl;" memory_clobber = true') == [
        'call void asm sideeffect "membar.gl;", "~{memory}"()'
    ]


def test_later_uses_see_a_read_write_operand_updated():
    body = """
        %w = nvvm.inline_ptx "op {$rw0}, {$w0}, {$r0};" ro(%a : i32) rw(%x : f32) -> i32
        llvm.store %x, %p : f32, !llvm.ptr
        llvm.store %w, %p : i32, !llvm.ptr
    """
    assert instructions(body, ARGUMENTS) == [
        '%5 = call { float, i32 } asm sideeffect "op $0, $1, $2;", "=f,=r,r,0"(float %2, i32 %1)',
        "%6 = extractvalue { float, i32 } %5, 0",
        "%7 = extractvalue { float, i32 } %5, 1",
        "store float %6, ptr %0, align 4",
        "store i32 %7, ptr %0, align 4",
    ]


def test_a_read_write_operand_with_an_earlier_use_is_a_problem():
    body = 'llvm.store %x, %p : f32, !llvm.ptr\nnvvm.inline_ptx "op {$rw0};" rw(%x : f32)'
    ((line, message),) = problems_of(in_function(body, ARGUMENTS))
    assert line == 2 and "'llvm.store' uses it where this op may not have run" in message


def test_each_version_gives_what_its_mlir_gives():
    op = '%t = nvvm.inline_ptx "mov.u32 {$w0}, %tid.x;", predicate = %on -> i32'
    assert '"@$1 mov.u32 $0, %tid.x;", "=r,b"' in instructions(op, ARGUMENTS, "2026-08")[0]
    assert '"@$0 mov.u32 $0, $tid.x;", "=r,b"' in instructions(op, ARGUMENTS, "22")[0]


def test_a_type_without_a_register_is_a_problem():
    ((_, message),) = problems_of(in_function('nvvm.inline_ptx "op {$r0};" ro(%h : f16)', "%h: f16"))
    assert "PTX has no register for 'f16'" in message


def test_the_mlir_stage_shows_the_inline_asm():
    op = 'nvvm.inline_ptx "op {$r0};" ro(%a : i32) memory_clobber = true'
    expected = 'llvm.inline_asm has_side_effects asm_dialect = att "op $0;", "r,~{memory}" %arg1 : (i32) -> ()'
    assert expected in lowered(in_function(op, ARGUMENTS), "mlir")
