import assert from "node:assert/strict";
import { test } from "node:test";
import { languages, readJson, tokens } from "./tokenizer.mjs";

const [MLIR, LLVM, PTX, AMDGCN] = ["mlir", "mlir-gpu-llvm", "mlir-gpu-ptx", "mlir-gpu-amdgcn"];
const OP = "keyword.control";
const VALUE = "variable.other.readwrite";
const PROPERTY = "variable.other.property";
const TYPE = "entity.name.type";
const SYMBOL = "entity.name.function";
const LABEL = "entity.name.namespace";
const ATTRIBUTE = "entity.name.function.preprocessor";
const NUMBER = "constant.numeric";
const STRING = "string.quoted.double";
const MODIFIER = "storage.modifier";
const OPERAND = "variable.parameter";
const DIRECTIVE = "keyword.other.directive";
const COMMENT = "comment.line.double-slash";

// A language, a snippet, and the scope of the first token with each text.
const CASES = [
  [MLIR, "%a, %b:2 = nvvm.a.b %c#1, @f, -1.5e3", { "%a": VALUE, "nvvm.a.b": OP, "%c#1": VALUE, "@f": SYMBOL, "-1.5e3": NUMBER }],
  [MLIR, "^bb1(%x: f8E4M3FN, %y: vector<4x[2]xf32>):", { "^bb1": LABEL, f8E4M3FN: TYPE, "4x[2]xf32": TYPE }],
  [MLIR, '"a.b"() {k = #a.b<cta>, nvvm.kernel, s = "x // y"}', { '"a.b"': OP, k: PROPERTY, "#a.b": ATTRIBUTE, cta: "variable.other.enummember", "nvvm.kernel": PROPERTY, "x // y": STRING }],
  [MLIR, "a.b : !llvm.func<(i1) -> ptr<3>> to tensor<4xf32, #l>", { to: OP, "#l": ATTRIBUTE }],
  [MLIR, "memref<4xf32, #a.b<c>> to affine_set<(d) : (d >= 0, e)>", { c: "variable.other.enummember", to: OP, e: "variable.other.enummember" }],
  [MLIR, 'nvvm.inline_ptx "ex2.approx.f32 {$w0}, %tid.x;" ro(%a : f32)', { ex2: OP, ".approx": MODIFIER, ".f32": TYPE, "{$w0}": OPERAND, "%tid.x": "variable.language", ro: OP }],
  [MLIR, 'llvm.inline_asm "// c\\0A\\09mov.b32 $0, 1;\\nret;", "=r,r"', { "// c": COMMENT, mov: OP, $0: OPERAND, ret: OP, "=r,r": STRING }],
  [MLIR, 'llvm.inline_asm\n  operand_attrs = [{a = "x.y"}]\n  "bar.sync 0;", "m.n"', { "x.y": STRING, bar: OP, "m.n": STRING }],
  [MLIR, '"llvm.inline_asm"() <{asm_string = "exit;", constraints = "a.b"}>', { exit: OP, "a.b": STRING }],
  [MLIR, 'llvm.inline_asm "s_waitcnt vmcnt(0)\\0Av_mov_b32 $0, v1", "=v"', { s_waitcnt: OP, vmcnt: MODIFIER, v_mov_b32: OP, v1: VALUE }],
  [MLIR, "// SM90-NEXT: %[[A:[0-9]+]] = x[[[B]]] {{.*}} y", { "SM90-NEXT:": DIRECTIVE, "[[A:": "variable.other.filecheck", "[0-9]": "string.regexp", "[[B": "variable.other.filecheck", ".*": "string.regexp", " y": COMMENT }],
  [MLIR, "// RUN: mlir-opt %s", { "RUN:": DIRECTIVE, "%s": "variable.other.substitution" }],
  [MLIR, "a.b // expected-error @+1 {{bad}}", { "expected-error": DIRECTIVE, "@+1": NUMBER, "bad}}": "string.unquoted" }],
  [MLIR, "// mlir-gpu: target=sm_90a", { "mlir-gpu:": DIRECTIVE, target: PROPERTY, sm_90a: "string.unquoted" }],
  [MLIR, "// TODO: %x", { " TODO: %x": COMMENT }],
  [LLVM, "define ptx_kernel void @k(ptr %0) #0 { ; c", { define: OP, ptx_kernel: MODIFIER, void: TYPE, "@k": SYMBOL, "%0": VALUE, "#0": ATTRIBUTE, "; c": "comment.line.semicolon" }],
  [LLVM, "5:\n  br i1 true, label %6, !dbg !7", { "5:": LABEL, br: OP, true: "constant.language", "%6": LABEL, "!dbg": ATTRIBUTE }],
  [LLVM, 'call void asm sideeffect "@$0 bar.sync 0;", "b"(half 0xH3C00)', { bar: OP, $0: OPERAND, b: STRING, "0xH3C00": NUMBER }],
  [LLVM, '!1 = !DIFile(filename: "a;b")', { filename: PROPERTY, "a;b": STRING }],
  [PTX, ".visible .func (.param .b32 r) f(", { ".visible": MODIFIER, ".b32": TYPE, f: SYMBOL }],
  [PTX, "$L__BB0_1:\n@!%p1 st.shared::cta.f32 [tile+4], 0f3F800000; // c", { $L__BB0_1: LABEL, "%p1": VALUE, st: OP, ".shared::cta": MODIFIER, tile: "variable.other", "0f3F800000": NUMBER, "// c": COMMENT }],
  [AMDGCN, "k:\n.LBB0_1:\n\tglobal_load_dword v[0:1], off offset:16", { k: SYMBOL, ".LBB0_1": LABEL, global_load_dword: OP, "v[0:1]": VALUE, off: "variable.language", offset: MODIFIER, 16: NUMBER }],
  [AMDGCN, "\tv_dual_mov_b32 v0, global_smem :: v_dual_add_f32 v1, s0", { global_smem: SYMBOL, v_dual_add_f32: OP }],
  [AMDGCN, "    .value_kind: global_buffer", { global_buffer: "string.unquoted" }],
];

for (const [language, text, expected] of CASES) {
  test(`${language} colours ${JSON.stringify(text)}`, async () => {
    const found = new Map((await tokens(language, text)).reverse());
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((piece) => [piece, found.get(piece)])), expected);
  });
}

const LINES = {
  [MLIR]: ['%0 = llvm.inline_asm "a.b /* c */ $0;\\0A", "r" {k = #a<b<"c">>} : !a.b<(i1)> // CHECK: [[A:{{.*}}]]', '"a.b"(%x) {s = "t"} : () -> i1'],
  [LLVM]: ['%"a b" = call i32 asm "s_nop 0 ; c", "r"(ptr @"g"), !a !{!"b"}', 'store i32 1, ptr @g, section "s"'],
  [PTX]: ['.func (.param .b32 r) f() { .pragma "a"; }', "mov.b32 %r1, 1;"],
  [AMDGCN]: ['.section "a" v[0:1] vmcnt(0)', "s_nop 0"],
};

for (const [language, [typed, next]] of Object.entries(LINES)) {
  test(`${language} keeps a half-typed line's colours off the next line`, async () => {
    const expected = await tokens(language, next);
    for (let end = 0; end <= typed.length; end++) {
      const cut = typed.slice(0, end);
      assert.deepEqual(await tokens(language, `${cut}\n${next}`), [...(await tokens(language, cut)), ...expected], cut);
    }
  });
}

const configuration = (language) => readJson(languages.find(({ id }) => id === language).configuration);

for (const [language, text, words] of [
  [MLIR, "%x-1 = nvvm.a.b(@f, #l)[^bb1]->!t.u", "%x-1 nvvm.a.b @f #l ^bb1 !t.u"],
  [LLVM, "%a.b = call @llvm.c(), !dbg", "%a.b call @llvm.c !dbg"],
  [PTX, "ld.shared::cta.b32 %r1, [%tid.x];", "ld.shared::cta.b32 %r1 %tid.x"],
  [AMDGCN, "v_mov_b64 v[0:1], .LBB0_1", "v_mov_b64 v[0:1] .LBB0_1"],
]) {
  test(`${language} takes a name as one word`, () => {
    assert.equal(text.match(new RegExp(configuration(language).wordPattern, "g")).join(" "), words);
  });
}

test("MLIR indents regions and blocks", () => {
  const rules = configuration(MLIR).indentationRules;
  const lines = ["gpu.module @m { // c", "^bb1(%x: i32):", "} else {", "}", "// {", "cf.br ^bb1"];
  const matching = (pattern) => lines.filter((line) => new RegExp(pattern).test(line));
  assert.deepEqual(matching(rules.increaseIndentPattern), lines.slice(0, 3));
  assert.deepEqual(matching(rules.decreaseIndentPattern), lines.slice(1, 4));
});
