import pytest

from editing import Session, at, span
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_server.features.hover import hover
from mlir_gpu_server.features.inlay_hints import hints_in

BROKEN = """\
!word = i32
!pair = !llvm.struct<(!word, f32)>
llvm.func @k(%bar: !llvm.ptr<3>, %far: !llvm.ptr<7>, %pair: !pair, %on: i1) attributes {nvvm.kernel} {
  %oops = llvm.add %nothing
  %n = llvm.mlir.constant(-128 : i32) : i32
  my.op %n
  nvvm.mbarrier.init %bar, %n : !llvm.ptr<3>, i32
  nvvm.mbarrier.init %bar, %n, predicate = %on : !llvm.ptr<3>, i32, i1
  nvvm.memory.barrier #nvvm.mem_scope<cluster>
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
  %less = llvm.icmp "slt" %n, %n : i32
  %second = llvm.extractvalue %pair[1] : !pair
  %x = nvvm.shfl.sync bfly %n,
  llvm.br ^end
^end:
  llvm.return
}
"""


def shown(cursor, text=BROKEN, **options):
    document, position = at(text.replace(cursor.replace("$0", ""), cursor, 1))
    found = hover(document, position, Options(**options)) if options else hover(document, position)
    return found.markdown if found else ""


@pytest.mark.parametrize(
    ("cursor", "parts"),
    [
        ("nvvm.mbar$0rier.init %bar, %n :", ["@llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) %bar, i32 -128)", "sm_80", "[PTX ISA](", "Syntax:", "- `count` ("]),
        ("nvvm.mbar$0rier.init %bar, %n, p", ["```ptx\n@$2 mbarrier.init.shared.b64"]),
        ("nvvm.sh$0fl.sync", ["**`nvvm.shfl.sync`**", "Operands:"]),
        ("my.$0op", ["`my` dialect"]),
        ("mem_scope<clu$0ster>", ["**`cluster`**: ", "Other values: "]),
        ("#nvvm.mem_$0scope", ["- `cluster`: "]),
        ("proxy_kind<as$0ync>", ["**`async`**: "]),
        ("{ki$0nd =", ["`kind` (", "- `alias`: "]),
        ("sync bf$0ly", ["**`bfly`**: "]),
        ('"s$0lt"', ["**`slt`**: "]),
        ("ptr<$07>", ["Address space 7: `shared::cluster`"]),
        ("!llvm.p$0tr<7>", ["Address space 7: `shared::cluster`"]),
        ("{nvvm.ker$0nel}", ["**`nvvm.kernel`**"]),
        ("%bar, %$0n :", ["%n : i32", "`-128 : i32` (`0xffffff80`)", "Here it is `count`", "defined on line 5"]),
        ("init %b$0ar", ["Argument 0 of `@k`"]),
        ("br ^e$0nd", ["Reached from line 14."]),
        ("%pair: !pa$0ir", ["In full:", "!llvm.struct<(i32, f32)>"]),
        ("@$0k", ["llvm.func @k("]),
    ],
)  # fmt: skip
def test_hover_in_a_broken_file(cursor, parts):
    markdown = shown(cursor)
    assert [part for part in parts if part not in markdown] == [], markdown


def test_the_target_decides_what_an_op_and_an_address_space_are():
    text = "func.func @f(%p: !llvm.ptr<7>) {\n  %t = gpu.thread_id x\n  return\n}"
    assert "llvm.nvvm.read.ptx.sreg.tid.x" in shown("gpu.thr$0ead_id", text, level=None, target="sm_80")
    assert "llvm.amdgcn.workitem.id.x" in shown("gpu.thr$0ead_id", text, level=None, target="gfx942")
    assert "buffer" in shown("<$07>", text, level=None, target="gfx942")


def test_an_op_of_another_version_is_still_explained():
    markdown = hover(*at("nvvm.store.as$0ync.global %p", "22")).markdown
    assert "MLIR 22 does not have this op" in markdown and "[PTX ISA]" in markdown


def test_users_text_cannot_leave_its_code_block():
    markdown = hover(*at('%a$0 = my.op "``` [x](command:evil)"')).markdown
    assert markdown.endswith('````mlir\n%a = my.op "``` [x](command:evil)"\n````')


def hints(text):
    found = hints_in(Document(text), Range(Position(0, 0), Position(99, 0)))
    return [(hint.position.line, text.split("\n")[hint.position.line][: hint.position.column].split()[-1], hint.label) for hint in found]  # fmt: skip


def test_hints_give_only_the_types_that_the_text_lacks():
    assert [hint for hint in hints(BROKEN) if hint[2][0] == ":"] == [(10, "%less", ": i1"), (11, "%second", ": f32")]
    loop = "func.func @f(%n: index) {\n  scf.for %i = %n to %n step %n {\n    %a:2 = arith.addui_extended %i, %i : index, i1\n  }\n  return\n}"
    assert hints(loop) == [(1, "%i", ": index")]


def test_hints_name_address_spaces():
    assert hints(BROKEN)[:2] == [(2, "!llvm.ptr<3", "shared"), (2, "!llvm.ptr<7", "shared::cluster")]
    assert hints("func.func private @f(memref<4xf32, strided<[1]>, 3>, !tt.ptr<1>)") == [(0, "3", "shared")]


def test_through_the_protocol():
    with Session() as session:
        session.open(BROKEN)
        found = session.at("hover", 6, 5)
        assert "[PTX ISA]" in found["contents"]["value"] and found["range"] == span((6, 2), (6, 20))
        hint, *_ = session.ask("inlayHint", range=span((10, 0), (11, 0)))
        assert (hint["label"], hint["position"]) == (": i1", {"line": 10, "character": 7})
