import re

import pytest

from editing import Session, at, span
from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.syntax.statements import read_operation
from mlir_gpu_server.features import completion
from mlir_gpu_server.features.completion.items import filled
from mlir_gpu_server.features.completion.snippets import op_snippet
from mlir_gpu_server.features.op_syntax import expected_at, syntax_of
from mlir_gpu_server.features.op_syntax.samples import plain_environment
from mlir_gpu_server.features.op_syntax.templates import template_of
from mlir_gpu_server.features.signatures import signature_at

# It has a broken op, a foreign one and an undefined value.
KERNEL = """#map = affine_map<(d0) -> (d0)>
!word = i32
llvm.func @callee(%n: i32, %scale: f32) -> i32 {
  llvm.return %n : i32
}
llvm.func @kernel(%global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %i: i32, %f: f32) {
  %oops = llvm.add %missing :
  %pair:2 = "tt.pair"() : () -> (i64, f16)
  LINE
  %later = llvm.mlir.constant(1 : i32) : i32
  llvm.return
^next(%argument: f32):
  llvm.return
}
#loc = loc(unknown)
"""
STORE = "nvvm.store.async.global %global, %i"


def items(text, version="2026-08"):
    found = completion.complete(*at(text, version))
    return found.items if found else []


def offered(line, version="2026-08"):
    return [item.text or item.name for item in items(KERNEL.replace("LINE", line), version)]


def names(text, version="2026-08"):
    return [item.name for item in items(text, version)]


def test_op_names_are_those_of_the_version():
    assert offered("nvvm.mbarrier.in$0") == ["nvvm.mbarrier.init", "nvvm.mbarrier.inval"]
    assert "nvvm.store.async.global" in offered("nvvm.st$0")
    assert "nvvm.store.async.global" not in offered("nvvm.st$0", "22")


def test_op_names_are_found_by_a_part():
    assert "nvvm.mbarrier.try_wait" in offered("nvvm.try_w$0")
    assert "nvvm.shfl.sync" in offered("%x = shfl$0")
    assert "nvvm." in offered("%x = $0")


def test_ops_with_results_come_first_after_a_name():
    found = offered("%x = nvvm.mbarrier.$0")
    assert found.index("nvvm.mbarrier.test.wait") < found.index("nvvm.mbarrier.init")


@pytest.mark.parametrize("body", ["ret$0", "$0", "%c = arith.constant 1 : i32\n  ret$0"])
def test_the_default_dialect_needs_no_prefix(body):
    assert "return" in names(f"func.func @f() {{\n  {body}\n}}")


def test_an_op_brings_its_syntax_unless_text_follows():
    def snippet(line, version="2026-08"):
        return items(KERNEL.replace("LINE", line), version)[0].snippet

    operands = "nvvm.store.async.global ${1:%addr}, ${2:%value}"
    types = ": ${4:!llvm.ptr<1>}, ${5:i32}"
    assert snippet("nvvm.store.async.g$0") == f"{operands} {{scope = #nvvm.mem_scope<${{3|gpu,sys|}}>}} {types}"
    assert snippet("nvvm.store.async.g$0", "2026-11") == f"{operands} scope = ${{3|gpu,sys|}} {types}"
    assert snippet('"nvvm.mbarrier.inv$0"') == '"nvvm.mbarrier.inval"(${1:%addr}) : (${2:!llvm.ptr}) -> ()'
    assert snippet("nvvm.store.async.g$0 %global") == ""


@pytest.mark.parametrize("version", VERSIONS)
def test_every_snippet_parses_and_every_synopsis_names_the_op(version):
    known, broken = catalog(version), []
    for spec in map(known.op, known.op_names()):
        assert spec.name in syntax_of(spec, known)
        generic = template_of(spec, known).generic
        body = filled(op_snippet(spec, known, generic, False)).replace("\n\t\n", "\0")
        text = re.sub(r"%\w+", "%", (f'"{spec.name}"' if generic else spec.name) + body)
        text = re.sub(r"#(scope|id)\b", "#other.attribute", text)  # which stand for the user's own aliases
        if read_operation(text, "builtin", plain_environment(known)).opaque:
            broken.append(text)
    assert broken == []


@pytest.mark.parametrize(
    ("line", "version", "expected"),
    [
        (STORE + " {scope = #nvvm.mem_scope<$0", "2026-08", "gpu sys"),
        (STORE + " {scope = $0}", "2026-08", "#nvvm.mem_scope<gpu> #nvvm.mem_scope<sys>"),
        (STORE + " {scope = #nvvm.mem_scope<$0>, mmio = true} : !llvm.ptr<1>, i32", "2026-08", "sys"),
        (STORE + " scope = $0", "2026-11", "gpu sys"),
        ('"nvvm.store.async.global"(%global, %i) <{scope = #nvvm.mem_scope<$0', "2026-08", "gpu sys"),
        ("nvvm.memory.barrier $0", "2026-08", "<cta> <cluster> <gpu> <sys>"),
        ("nvvm.memory.barrier <$0>", "2026-08", "cta cluster gpu sys"),
        ("nvvm.fence.proxy {kind = #nvvm.proxy_kind<$0", "2026-08", "alias async async.global async.shared"),
        ("%x = nvvm.shfl.sync $0", "22", "bfly up down idx"),
        ("%x = nvvm.vote.sync $0", "2026-08", "any all ballot uni"),
        ('%x = "nvvm.shfl.sync"(%i, %i, %i, %i) <{kind = #nvvm<shfl_kind $0', "22", "bfly up down idx"),
        ('%x = llvm.icmp "$0"', "22", '"eq" "ne" "slt" "sle" "sgt" "sge" "ult" "ule" "ugt" "uge"'),
        ("%x = arith.addi %i, %i overflow<nsw, $0", "22", "none nuw"),
        ("llvm.fence $0", "22", "acquire release acq_rel seq_cst syncscope"),
        ("%x = nvvm.mma.sync A[%i] B[%i] C[%f] layout_a = $0", "2026-11", "row col"),
        ("tt.foo {scope = #nvvm.mem_scope<$0", "22", "cta cluster gpu sys"),
        (STORE + " {mmio = $0", "2026-08", "true false"),
        (STORE + " scope = sys mmio = true $0", "2026-11", "multimem"),
        ("llvm.br ^$0", "22", "^next"),
        ("%x = llvm.call @c$0", "22", "@callee"),
        ("nvvm.barrier loc(#$0)", "22", "#loc"),
        ("%x = llvm.mlir.undef : !wo$0", "22", "!word"),
        ("%x = llvm.add %pair#$0", "22", "%pair#0 %pair#1"),
    ],
)
def test_only_what_is_valid_there(line, version, expected):
    assert offered(line, version) == expected.split()


def test_cases_follow_the_types():
    found = offered("%x = llvm.atomicrmw $0 %global, %f monotonic : !llvm.ptr<1>, f32")
    assert "fadd" in found
    assert "add" not in found


def test_keys_that_are_not_written_yet():
    assert names(KERNEL.replace("LINE", STORE + " {mmio = true, $0}")) == ["scope", "multimem"]
    assert names(KERNEL.replace("LINE", STORE + " {$0, mmio = true}")) == ["scope", "multimem"]
    assert names(KERNEL.replace("LINE", STORE + " scope = gpu {$0}"), "2026-11") == []
    assert "alignment" in names(KERNEL.replace("LINE", "%x = llvm.load %global <$0"), "2026-11")
    assert offered("%x = nvvm.mma.sync A[%i] B[%i] C[%f] {shape = #nvvm.shape<m = 16, $0") == ["n = ", "k = "]


def test_keys_of_functions_and_their_arguments():
    found = names("llvm.func @f() attributes {nvvm.kernel, nvvm.$0} {\n  llvm.return\n}")
    assert "nvvm.maxntid" in found
    assert "nvvm.kernel" not in found
    assert "nvvm.grid_constant" in names("llvm.func @f(%p: !llvm.ptr {$0})")


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("nvvm.mbarrier.init %$0", "%shared"),
        ("nvvm.mbarrier.init %shared, $0", "%i"),
        ("%x = llvm.fadd %$0, %f : f32", "%f"),
        ("%x = llvm.fadd %f, %$0", "%f"),
        ("%x = llvm.fadd %pair#1, %$0", "%pair#1"),
        ("%x = llvm.call @callee(%i, %$0", "%f"),
        ("llvm.br ^next(%$0", "%f"),
        ('"nvvm.store.async.global"(%$0', "%global"),
    ],
)
def test_values_of_the_right_type_come_first(line, first):
    assert offered(line)[0] == first


def test_values_are_those_that_dominate():
    assert set(offered("%x = tt.foo %$0")) == {"%global", "%shared", "%i", "%f", "%oops", "%pair#0", "%pair#1"}
    assert offered("scf.for %$0") == []
    assert offered("%y = llvm.add %i, %i : i32\n  %$0") == []


def test_a_far_value_of_the_right_type_is_found_and_follows_edits():
    filler = "".join(f"  %v{n} = llvm.mlir.constant(1 : i32) : i32\n" for n in range(300))
    document, cursor = at(
        f"llvm.func @f() {{\n  %far = llvm.mlir.zero : !llvm.ptr<3>\n{filler}  nvvm.mbarrier.inval %$0\n}}"
    )
    assert completion.complete(document, cursor).items[0].name == "%far"
    document.edit(Range(Position(1, 3), Position(1, 6)), "renamed")
    found = [item.name for item in completion.complete(document, cursor).items]
    assert found[:2] == ["%renamed", "%v299"]


def test_kernels_of_a_launch():
    text = """
    gpu.module @device {
      gpu.func @kernel() kernel {
        gpu.return
      }
    }
    func.func @host() {
      gpu.launch_func REFERENCE
    }"""
    assert names(text.replace("REFERENCE", "@$0")) == ["@device", "@device::@kernel"]
    assert names(text.replace("REFERENCE", "@device::@$0")) == ["@kernel"]


def test_types_start_with_the_operand_s_own():
    assert offered(STORE + " scope = gpu : $0", "2026-11")[0] == "!llvm.ptr<1>"
    assert {"f32", "vector", "!word", "!llvm.ptr"} <= set(offered("%x = tt.foo %i : $0"))
    assert "bf16" in offered("%x = llvm.mlir.undef : vector<4xb$0>")
    assert "ptr" in offered("%x = llvm.mlir.undef : !llvm.struct<(i32, $0")


def test_address_spaces_say_what_they_are():
    spaces = {item.name: item.detail for item in items(KERNEL.replace("LINE", "%x = llvm.mlir.zero : !llvm.ptr<$0>"))}
    assert "shared::cluster" in spaces["7"]


def test_chips_and_versions():
    nvidia, amd = (names(f'gpu.module @m [#{dialect}.target<chip = "$0">] {{\n}}') for dialect in ("nvvm", "rocdl"))
    assert "sm_90a" in nvidia
    assert "gfx942" in amd
    assert names("// mlir-gpu: version=22 target=$0") == nvidia + amd
    assert names("// mlir-gpu: version=$0") == ["auto", *VERSIONS]


@pytest.mark.parametrize(
    "line", ["// nvvm.$0", "nvvm.barrier // %$0", 'llvm.inline_asm "mov %$0"', 'tt.foo {a = "nvvm.$0"}']
)
def test_nothing_in_comments_and_strings(line):
    assert offered(line) == []


@pytest.mark.parametrize(
    ("line", "active"),
    [
        ("nvvm.mbarrier.init $0", "%addr"),
        ("nvvm.mbarrier.init %shared, $0", "%count"),
        ("nvvm.mbarrier.init %shared, %i, $0", "%predicate"),
        ("nvvm.mbarrier.init %shared, %i, predicate = $0", "%predicate"),
        ("nvvm.mbarrier.init %shared, %i : !llvm.ptr<3>, $0", "type(operands)"),
        (STORE + " {mmio = $0", "$mmio"),
        (STORE + " {scope = #nvvm.mem_scope<g$0pu>}", "$scope"),
        ('"nvvm.store.async.global"(%global, $0', "%value"),
        ('"nvvm.store.async.global"(%global, %i) <{multim$0', "$multimem"),
        ("%x = nvvm.mma.sync A[%i, %i] B[$0", "%operandB..."),
        ("%x = amdgpu.mfma 32x32x1 %f * $0", "%sourceB"),
        ("scf.for %k = %i to $0", "%upperBound"),
        ("%x = llvm.call @callee($0)", "%n: i32"),
        ("%x = llvm.call @callee(%i, $0", "%scale: f32"),
    ],
)
def test_signature_help_follows_the_cursor(line, active):
    found = signature_at(*at(KERNEL.replace("LINE", line), "2026-08"))
    assert found.label[slice(*found.parameters[found.active].span)] == active


def test_the_enum_at_a_position_is_known_even_for_a_wrong_word():
    found = expected_at(*at(KERNEL.replace("LINE", STORE + " scope = gl$0obal : !llvm.ptr<1>, i32"), "2026-11"))
    assert (found.word, found.part, found.enum.name, found.cases) == (
        "global",
        "scope",
        "nvvm.MemScopeKind",
        ("gpu", "sys"),
    )


def test_through_the_protocol():
    text = KERNEL.replace("LINE", "nvvm.mbarrier.inv\n  %x = llvm.call @callee(%i, \n  nvvm.")
    item = {"snippetSupport": True, "documentationFormat": ["markdown"]}
    with Session(can={"textDocument": {"completion": {"completionItem": item}}}) as session:
        session.open(text)
        [found] = session.at("completion", 8, 19)["items"]
        snippet = "nvvm.mbarrier.inval ${1:%addr} : ${2:!llvm.ptr}"
        assert found["textEdit"] == {"range": span((8, 2), (8, 19)), "newText": snippet}
        assert "nvvm.mbarrier.inval %addr" in found["documentation"]["value"]
        one_of_many = session.at("completion", 10, 7)["items"][0]
        resolved = session.request("completionItem/resolve", **one_of_many)["result"]
        assert one_of_many["label"] in resolved["documentation"]["value"]
        help_ = session.at("signatureHelp", 9, 29)
        assert help_["signatures"][0]["label"] == "@callee(%n: i32, %scale: f32) -> i32"
        assert help_["activeParameter"] == 1
    with Session(can={}) as session:
        session.open(text)
        assert session.at("completion", 8, 19)["items"][0]["textEdit"]["newText"] == "nvvm.mbarrier.inval"
