import pytest

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from warned import warnings_in

HEAD = """llvm.func @k(%p: !llvm.ptr, %a: i32, %b: i32, %l: i64, %h: f16, %on: i1, %v: vector<2xi32>,
    %s: !llvm.struct<(i32, i32)>) attributes {nvvm.kernel} {
  %c = llvm.mlir.constant(4 : i32) : i32
  %f = llvm.mlir.constant(1.0 : f32) : f32
  """
TAIL = "\n  llvm.store %b, %p : i32, !llvm.ptr\n  llvm.return\n}\n"
USE = "\n  llvm.store %y, %p : i32, !llvm.ptr"
PTX, RESULT, ASM = "nvvm.inline_ptx ", "%y = nvvm.inline_ptx ", "llvm.inline_asm has_side_effects "


def found(body, target="sm_90a", version=None):
    return [each for each in warnings_in(HEAD + body + TAIL, target, version) if each.code.startswith("asm-")]


def check(body, code, words, **settings):
    warnings = found(body, **settings)
    assert [each.code for each in warnings] == ([f"asm-{code}"] if code else [])
    assert all(words in each.message for each in warnings)


@pytest.mark.parametrize("version", ["22", "2026-08", "2026-11"])
@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (RESULT + '"not.b32 $0, $2;" ro(%a : i32) -> i32', "placeholder", "no operand $2"),
        (RESULT + '"not.b32 %0, ${1};" ro(%a : i32) -> i32', "", ""),
        (RESULT + '"not.b32 {$w0}, {$r1};" ro(%a : i32) -> i32', "placeholder", "no {$r1}"),
        (RESULT + '"not.b32 {$w0}, {$r1};" ro(%a, %b : i32, i32) -> i32', "placeholder", "{$r0} is not used"),
        (RESULT + '"not.b32 {$w0}, {$r0};" ro(%a, %b : i32, i32) -> i32', "", ""),
        (RESULT + '"not.b32 $w0, $1;" ro(%a : i32) -> i32', "placeholder", "names no operand"),
        (RESULT + '"exit;" -> i32' + USE, "placeholder", "never writes '%y'"),
        (RESULT + '"exit;" -> i32', "", ""),
        (PTX + '"st.b16 [$0], $1;" ro(%p, %h : !llvm.ptr, f16)', "operand-type", "'f16'"),
        (PTX + '"st.b64 [$0], $1;" ro(%p, %v : !llvm.ptr, vector<2xi32>)', "operand-type", "64 bits"),
        (PTX + '"st.v2.b32 [$0], {$1, $2};" ro(%p, %s : !llvm.ptr, !llvm.struct<(i32, i32)>)', "", ""),
        (PTX + '"st.f32 [$0], $1;" ro(%p, %f : !llvm.ptr, f32)', "immediate", "only for integers"),
        (PTX + '"st.shared.b32 [$0], $1;" ro(%c, %a : i32, i32)', "immediate", "address"),
        (PTX + '"st.shared.b32 [$0+$1], $1;" ro(%a, %c : i32, i32)', "", ""),
        (RESULT + '"max.bf16x2 $0, $1, $2;" ro(%a, %c : i32, i32) -> i32', "immediate", "max.bf16x2"),
        (RESULT + '"cvt.rn.f32.s32 $0, $1;" ro(%c : i32) -> f32', "", ""),
        (PTX + '"not.b32 $0, $1;" rw(%c, %a : i32, i32)', "immediate", "cannot be written"),
        (PTX + '"{ exit }"', "syntax", "no semicolon"),
        (PTX + '"pmevent 1\\0A pmevent.mask 2;"', "syntax", "'pmevent' has no semicolon"),
        (PTX + '"{ exit; };"', "syntax", "extra ';'"),
        (PTX + '"{ exit;"', "syntax", "nothing closes"),
        (PTX + '"{ .reg .v2 .b32 t; again: mov.b32 t.x, t.y; bra again; done: } // {"', "", ""),
        (PTX + '"{ .reg .b32 t;"\n' + PTX + '"}"', "", ""),
        (PTX + '"pmevent 1; pmevent 2;", predicate = %on', "miscompiled", "only the first"),
        (PTX + '"{ pmevent 1; }", predicate = %on', "miscompiled", "cannot guard"),
        (PTX + '"pmevent 1;", predicate = %on', "", ""),
        (RESULT + '"sub.s32 $0, $0, $2; mov.b32 $1, 0;" ro(%a : i32) rw(%b : i32) -> i32', "miscompiled", "each other"),
        (PTX + '"add.s32 {$rw0}, {$rw0}, {$r0};" ro(%b : i32) rw(%a : i32)', "", ""),
        ("%x = llvm.add %a, %a : i32\n" + PTX + '"not.b32 $0, $1;" rw(%a, %b : i32, i32)', "miscompiled", "llvm.add"),
        (PTX + '"not.b32 $0, $1;" rw(%a, %b : i32, i32)', "", ""),
        (PTX + '"not.b32 $0, $1;" rw(%s : !llvm.struct<(i32, i32)>)', "miscompiled", "struct"),
        (PTX + '"fence.sc.gpu;"', "memory-clobber", "memory_clobber"),
        (RESULT + '"ld.acquire.gpu.b32 $0, [$1];" ro(%p : !llvm.ptr) -> i32', "memory-clobber", "ld.acquire"),
        (PTX + '"barrier.cluster.arrive.relaxed;"', "", ""),
    ],
)
def test_inline_ptx(body, code, words, version):
    check(body, code, words, version=version)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (RESULT + '"mov.u32 {$w0}, %laneid;" -> i32', "'%laneid'"),
        (RESULT + '"not.b32 {$w0}, {$r0};" ro(%a : i32), predicate = %on -> i32', "wrong operand"),
        (PTX + '"not.b32 {$rw0}, {$rw0};" rw(%b : i32)', "drops the update"),
    ],
)
def test_what_only_mlir_22_miscompiles(body, words):
    check(body, "miscompiled", words, version="22")
    check(body, "", "")


@pytest.mark.parametrize(
    ("target", "body", "code", "words"),
    [
        ("sm_90", '"", "r" %a, %b : (i32, i32) -> ()', "constraint", "2 operands but 1 input"),
        ("gfx942", '"", "=v,v" %a : (i32) -> ()', "constraint", "0 results but 1 output"),
        ("sm_90", '"", "r, ~{memory}" %a : (i32) -> ()', "constraint", "remove the space"),
        ("sm_90", '"", "~{memory},r" %a : (i32) -> ()', "constraint", "clobbers last"),
        ("sm_90", '"", "+r" %a : (i32) -> i32', "constraint", "no '+'"),
        ("sm_90", '"", "=r,1" %a : (i32) -> i32', "constraint", "does not exist"),
        ("sm_90", '"", "=&r,=r,0,~{memory}" %a : (i32) -> !llvm.struct<(i32, i32)>', "", ""),
        (None, '"", "v" %a : (i32) -> ()', "constraint", "of AMDGPU"),
        ("gfx942", '"", "l" %p : (!llvm.ptr) -> ()', "constraint", "of NVPTX"),
        ("sm_90", '"", "z" %a : (i32) -> ()', "constraint", "no constraint 'z'"),
        ("gfx1100", '"", "a" %a : (i32) -> ()', "constraint", "accumulator"),
        ("gfx950", '"s_nop $1", "a,n,{v[0:1]}" %a, %c, %l : (i32, i32, i64) -> ()', "", ""),
        ("sm_90", '"", "r" %p : (!llvm.ptr) -> ()', "operand-type", "use 'l'"),
        ("sm_90", '"", "l" %a : (i32) -> ()', "operand-type", "use 'r'"),
        ("gfx942", '"", "v" %on : (i1) -> ()', "operand-type", "'i1'"),
        ("gfx942", '"", "{v[0:3]}" %l : (i64) -> ()', "operand-type", "128 bits"),
        ("gfx942", '"s_nop $0", "n" %a : (i32) -> ()', "immediate", "'%a'"),
        ("gfx942", '"s_nop $1", "n" %c : (i32) -> ()', "placeholder", "no operand $1"),
        ("sm_90", '"pmevent %0;", "n" %c : (i32) -> ()', "placeholder", "write '$0'"),
        ("sm_90", '"s_nop 0", "" : () -> ()', "syntax", "AMD instruction"),
        ("gfx942", '"membar.gl;", "" : () -> ()', "syntax", "PTX instruction"),
        ("sm_90", '"membar.gl", "" : () -> ()', "syntax", "no semicolon"),
        ("sm_90", '"L${:uid}: bra L${:uid};", "" : () -> !llvm.void', "", ""),
    ],
)
def test_inline_asm(target, body, code, words):
    check(ASM + body, code, words, target=target)


def test_host_assembly_is_not_taken_for_ptx():
    text = """
        module attributes {gpu.container_module} {
          llvm.func @host(%a: i32) {
            %0 = llvm.inline_asm "bswap $0", "=r,0" %a : (i32) -> i32
            llvm.return
          }
        }"""
    assert warnings_in(text, "sm_90") == []


@pytest.mark.parametrize(
    ("version", "template", "wrong", "right"),
    [
        (None, PTX + '"bar.sync $0;" ro(%a : i32)@, predicate = %on', "", " memory_clobber = true"),
        (None, PTX + '"membar.gl;" memory_clobber = @', "false", "true"),
        (
            None,
            '"nvvm.inline_ptx"() <{operandSegmentSizes = array<i32: 0, 0, 0>, ptxCode = "membar.gl;"@}> : () -> ()',
            "",
            ", memoryClobber = true",
        ),
        (None, 'llvm.inline_asm@ "membar.gl;", "~{memory}" : () -> ()', "", " has_side_effects"),
        (None, '"llvm.inline_asm"() <{asm_string = "exit;"@, constraints = ""}> : () -> ()', "", ", has_side_effects"),
        (None, PTX + '"{ exit@ }"', "", ";"),
        (None, RESULT + '"not.b32 {$w0}, {$r0}@" ro(%a : i32) -> i32', "", ";"),
        (None, ASM + '"mov.u32 $0, @smid;", "=r" : () -> i32', "%%", "%"),
        (
            "22",
            '%y = @ loc("k.py":1:1)',
            '"nvvm.inline_ptx"()\n <{operandSegmentSizes = array<i32: 0, 0, 0>, ptxCode = "mov.u32 $0, %smid;"}>'
            " : () -> i32",
            ASM + '"mov.u32 $0, %smid;", "=r" : () -> i32',
        ),
        ("22", "@", PTX + '"membar.gl;"', ASM + '"membar.gl;", "~{memory}" : () -> ()'),
        (
            "22",
            "%y = @",
            PTX + '"shl.b32 {$w0}, {$r0}, {$r1};" ro(%a, %c : i32, i32), predicate = %on -> i32',
            ASM + '"@$3 shl.b32 $0, $1, $2;", "=r,r,n,b" %a, %c, %on : (i32, i32, i1) -> i32',
        ),
        (
            None,
            "%y = @",
            PTX + '"add.f16x2 {$w0}, {$r0}, {$r1};" ro(%a, %c : i32, i32) -> i32',
            ASM + '"add.f16x2 $0, $1, $2;", "=r,r,r" %a, %c : (i32, i32) -> i32',
        ),
    ],
)
def test_a_fix_clears_the_warning(version, template, wrong, right):
    before, after = template.replace("@", wrong), template.replace("@", right)
    [warning] = found(before, version=version)
    text = HEAD + before + TAIL
    assert [applied(text, each.edits) for each in fixes_for(Document(text, version), warning)] == [HEAD + after + TAIL]
    assert found(after, version=version) == []
