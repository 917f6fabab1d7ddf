"""The syntax files, in real Neovim."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent

# A snippet, and the pieces of it that each standard group colours.
CASES = {
    "mlir": {
        "%a, %b:2 = nvvm.a.b %c#1, @f, -1.5e3": {
            "Identifier": ["%a", "%b", "%c#1"],
            "Keyword": ["nvvm.a.b"],
            "Function": ["@f"],
            "Number": ["2", "-1.5e3"],
        },
        "^bb1(%x: f8E4M3FN, %y: !llvm.func<(i1) -> ptr<3>>) to": {
            "Label": ["^bb1"],
            "Type": ["f8E4M3FN", "!llvm.func<(i1) -> ptr<3>>"],
            "Keyword": ["to"],
        },
        '"a.b"() {k = #a.b<cta>, nvvm.kernel, s = "x // y"}': {
            "Keyword": ['"a.b"'],
            "Identifier": ["k", "nvvm.kernel", "s"],
            "PreProc": ["#a.b"],
            "Constant": ["cta"],
            "String": ['"x // y"'],
        },
        'nvvm.inline_ptx "ex2.approx.f32 {$w0}, %tid.x;" ro(%a)': {
            "Keyword": ["nvvm.inline_ptx", "ex2", "ro"],
            "StorageClass": [".approx"],
            "Type": [".f32"],
            "Identifier": ["{$w0}", "%a"],
            "Special": ["%tid.x"],
        },
        'llvm.inline_asm has_side_effects\n  operand_attrs = []\n  "// c\\0A\\09mov.b32 $0, 1;\\nret;", "a.b"': {
            "Keyword": ["llvm.inline_asm", "has_side_effects", "mov", "ret"],
            "Comment": ["// c"],
            "String": ['"', '"', '"a.b"'],
        },
        '"llvm.inline_asm"() <{asm_string = "s_nop 0\\0Av_mov_b32 $0, v1"}>': {
            "Keyword": ['"llvm.inline_asm"', "s_nop", "v_mov_b32"],
            "Identifier": ["asm_string", "$0", "v1"],
        },
        "// SM90-NEXT: %[[A:[0-9]+]] = x[[[B]]] {{.*}}": {
            "SpecialComment": ["// SM90-NEXT:"],
            "Identifier": ["[[A:[0-9]+]]", "[[B]]"],
            "String": ["{{.*}}"],
        },
        "// RUN: a %s\n// expected-error @+1 {{bad}}\n// mlir-gpu: target=sm_90a\n// TODO: %x": {
            "SpecialComment": ["// RUN:", "expected-error @+1", "// mlir-gpu:"],
            "Identifier": ["%s", "target="],
            "String": ["{{bad}}", "sm_90a"],
        },
    },
    "llvm": {
        "define ptx_kernel void @k(i32 %0) #0 { ; c\n5:\n  br label %5, !dbg !7": {
            "Keyword": ["define", "br"],
            "StorageClass": ["ptx_kernel"],
            "Type": ["void", "i32", "label"],
            "Function": ["@k"],
            "Label": ["5:", "%5"],
            "PreProc": ["#0", "!dbg", "!7"],
            "Comment": ["; c"],
        },
        'call void asm sideeffect "@$0 bar.sync 1;", "b"(half 0xH3C00)': {
            "Keyword": ["call", "bar"],
            "Number": ["1", "0xH3C00"],
            "String": ['"', '"', '"b"'],
        },
    },
    "ptx": {
        ".func (.param .b32 r) f()\n$L__BB0_1:\n@%p1 st.shared::cta.f32 [tile], 0f3F800000; // c": {
            "Keyword": [".func", "st"],
            "Function": ["f"],
            "Label": ["$L__BB0_1"],
            "StorageClass": [".param", ".shared::cta"],
            "Number": ["0f3F800000"],
            "Comment": ["// c"],
        },
    },
    "amdgcn": {
        "k:\n.LBB0_1:\n\tglobal_load_dword v[0:1], global_smem, off offset:16\n    .value_kind: global_buffer": {
            "Function": ["k", "global_smem"],
            "Label": [".LBB0_1"],
            "Keyword": ["global_load_dword"],
            "Identifier": ["v[0:1]", ".value_kind:"],
            "StorageClass": ["offset"],
            "String": ["global_buffer"],
        },
    },
}

# A line that is being typed, and the one after it.
LINES = {
    "mlir": (
        'llvm.inline_asm "a.b /* c */;\\0A" #a<b<"c">> : !a<b<"\\"">->c> // CHECK: [[A:{{.*}}]]',
        '"a.b"(%x) to "t"',
    ),
    "llvm": ('%"a b" = call i32 asm "s_nop 0 ; c", "r"(ptr @"g")', 'store i32 1, section "s"'),
    "ptx": ('.func (.param .b32 r) f() { .pragma "a"; }', "mov.b32 %r1, 1;"),
    "amdgcn": ('.section "a" v[0:1] vmcnt(0)', "s_nop 0"),
}


@pytest.fixture
def coloured(program, tmp_path):
    def run(filetype, texts):
        command = [program("nvim"), "--clean", "-l", HERE / "syntax_groups.lua", HERE.parents[1] / "neovim"]
        environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
        cases = json.dumps([[filetype, text] for text in texts])
        done = subprocess.run(
            command, input=cases, env=environment, capture_output=True, text=True, timeout=120, check=False
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("filetype", CASES)
def test_colours(coloured, filetype):
    cases = CASES[filetype]
    for expected, runs in zip(cases.values(), coloured(filetype, cases), strict=True):
        assert {group: [text.strip() for text, its in runs if its == group] for group in expected} == expected


@pytest.mark.parametrize("filetype", LINES)
def test_a_half_typed_line_does_not_colour_the_next(coloured, filetype):
    typed, following = LINES[filetype]
    cuts = [typed[:end] for end in range(len(typed) + 1)]
    alone, *found = coloured(filetype, [following, *(f"{cut}\n{following}" for cut in cuts)])
    assert [cut for cut, runs in zip(cuts, found, strict=True) if runs[-len(alone) :] != alone] == []
