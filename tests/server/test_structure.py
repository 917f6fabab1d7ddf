"""Outline, workspace symbols, folding, selection and semantic tokens, and all of navigation through the protocol."""

from editing import Session, at, span
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.navigation.folding import folds
from mlir_gpu_server.features.navigation.outline import flattened, outline
from mlir_gpu_server.features.navigation.selection import selections
from mlir_gpu_server.features.navigation.workspace_symbols import DiskIndex
from mlir_gpu_server.features.semantic_tokens import TYPES, semantic_tokens
from mlir_gpu_server.lsp.capabilities import TOKEN_TYPES

DUMP = """\
// -----// IR Dump After CSE (cse) //----- //
#a = 1
#b = 2
module {
  // one
  // two
  llvm.mlir.global external @g() : i32
  gpu.module @m {
    gpu.func @k() kernel {
      %x = arith.addi %oops,
      cf.br ^next
    ^next:
      gpu.return
    }
  }
}

// -----// IR Dump Before ns::FoldPass: fold{a=b} //----- //
tt.func @unclosed() {
  tt.call @other() : () -> ()
"""


def test_outline():
    found = [
        (entry.name, entry.detail, container, entry.range.start.line, entry.range.end.line)
        for entry, container in flattened(outline(Document(DUMP)))
    ]
    assert found == [
        ("CSE", "after (cse)", "", 0, 15),
        ("module", "builtin.module", "CSE", 3, 15),
        ("g", "llvm.mlir.global", "module", 6, 6),
        ("m", "gpu.module", "module", 7, 14),
        ("k", "gpu.func kernel", "m", 8, 13),
        ("^next", "", "k", 11, 12),
        ("ns::FoldPass", "before fold{a=b}", "", 17, 19),
        ("unclosed", "tt.func", "ns::FoldPass", 18, 19),
    ]


def test_folds():
    found = [fold[:2] for fold in folds(Document(DUMP))]
    assert found == [(0, 15), (1, 2), (3, 14), (4, 5), (7, 13), (8, 12), (11, 12), (17, 19), (18, 19)]


def test_selection_grows_through_brackets_ops_and_regions():
    document, position = at("func.func @f() {\n  %x = foo.op %oops : !a.b<i8, f$032> loc(#l)\n}\n")
    chain = selections(document, position)
    assert [document.buffer.lines[1][start.column : end.column] for start, end in chain[:5]] == [
        "f32",
        "i8, f32",
        "<i8, f32>",
        "!a.b<i8, f32>",
        "%x = foo.op %oops : !a.b<i8, f32> loc(#l)",
    ]
    assert chain[5:] == [((0, 15), (2, 1)), ((0, 0), (2, 1)), ((0, 0), (3, 0))]


def coloured(line):
    data, column, found = semantic_tokens(Document(line), len), 0, []
    for _, step, length, kind, declares in zip(*[iter(data)] * 5, strict=True):
        column += step
        found.append(f"{line[column : column + length]} {TYPES[kind]}{'!' * declares}")
    return "; ".join(found)


def test_tokens_of_a_half_typed_line():
    assert coloured('%sum = foo.op %in#1, @f {k = #a.b<cta>, a.unit} : tensor<4xf32, #l>, % loc("a":1) // %c') == (
        "%sum variable!; foo.op keyword; %in#1 variable; @f function; k property; #a.b macro; cta enumMember; "
        "a.unit property; tensor type; 4xf32 type; #l macro; % variable; "
        "loc keyword; 1 number"
    )


def test_inline_assembly_and_filecheck_lines_are_left_to_the_grammar():
    assert coloured('nvvm.inline_ptx "mov.u32 $0, %tid.x;" // CHECK: %[[A:.*]] = a.b') == "nvvm.inline_ptx keyword"


def test_the_announced_legend_is_the_one_that_tokens_index():
    assert TOKEN_TYPES == TYPES


def test_a_long_type_is_one_token():
    struct = f"!llvm.struct<({', '.join(['f32'] * 500)})>"
    assert coloured(f'"a.b"() : {struct}') == f'"a.b" keyword; {struct} type'


def test_the_disk_is_read_in_steps_and_followed(tmp_path):
    (tmp_path / "a.mlir").write_text(DUMP)
    (tmp_path / "b.ttir").write_text('// func.func @no()\n"func.func"() <{sym_name = "yes"}> ({\n')
    (tmp_path / "c.txt").write_text(DUMP)
    index = DiskIndex()
    for count in 1, 2:
        index.refresh([tmp_path], seconds=0)
        assert len(index.files) == count
    index.refresh([tmp_path], seconds=60)
    assert [symbol.name for symbol in index.files[tmp_path / "a.mlir"]] == ["g", "m", "k", "unclosed"]
    (tmp_path / "a.mlir").unlink()
    index.refresh([tmp_path], seconds=60)
    assert [symbol.name for symbols in index.files.values() for symbol in symbols] == ["yes"]


def test_through_the_protocol(tmp_path):
    (tmp_path / "k.py").touch()
    (tmp_path / "disk.ttgir").write_text("tt.func public @fast() {\n}\n")
    source = (tmp_path / "k.py").as_uri()
    with Session() as session:
        added = [{"uri": tmp_path.as_uri(), "name": "root"}]
        session.notify("workspace/didChangeWorkspaceFolders", event={"added": added, "removed": []})
        session.open('func.func @f(%x: i32) {\n  foo.op "😀", %x loc(#l)\n  arith.addi\n}\n#l = loc("k.py":15:1)')
        use, declared = span((1, 15), (1, 17)), span((0, 13), (0, 15))
        assert session.at("documentHighlight", 1, 16) == [{"range": declared, "kind": 3}, {"range": use, "kind": 2}]
        assert session.at("prepareRename", 1, 16) == {"range": use, "placeholder": "%x"}
        [edits] = session.at("rename", 1, 16, newName="y")["changes"].values()
        assert edits == [{"range": declared, "newText": "%y"}, {"range": use, "newText": "%y"}]
        alias, place = session.at("definition", 1, 23)
        assert (alias["range"], place) == (span((4, 0), (4, 2)), {"uri": source, "range": span((14, 0), (14, 0))})
        document = {"uri": alias["uri"]}
        refused = session.request("textDocument/rename", textDocument=document, position=use["start"], newName="a b")
        assert "'a b' is not a valid value name" in refused["error"]["message"]
        assert [link["target"] for link in session.ask("documentLink")] == [f"{source}#L15,1"] * 2
        assert [symbol["selectionRange"] for symbol in session.ask("documentSymbol")] == [span((0, 10), (0, 12))]
        assert [found["name"] for found in session.request("workspace/symbol", query="f")["result"]] == ["f", "fast"]
        assert session.ask("foldingRange") == [{"startLine": 0, "endLine": 2}]
        assert session.ask("selectionRange", positions=[use["start"]])[0]["range"] == use
        assert session.ask("semanticTokens/range", range=use)["data"] == [1, 15, 2, TYPES.index("variable"), 0]
        assert session.ask("semanticTokens/full")["data"][:5] == [0, 0, 9, TYPES.index("keyword"), 0]


def test_a_plain_client_gets_a_flat_outline():
    with Session(can={}) as session:
        session.open("module @m {\n  func.func private @f()\n}")
        assert [(each["name"], each["containerName"]) for each in session.ask("documentSymbol")] == [
            ("m", ""),
            ("f", "m"),
        ]
