"""Files as editors, terminals and other systems save them, in a session."""

import random
import re

import pytest

from editing import Session, span
from lsp_session import URI

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
BOM = "\ufeff"
FUNCTION = """llvm.func @f(%arg: i32) attributes {n = "😀\u2028é"} { %x = llvm.freeze %arg : i32
  // \f\u2028\x85\xa0😀
  %b = llvm.add %x,%x {n = "😀"} : i32 %c = llvm.freeze %arg : i32
  llvm.return
}"""


class Editor(Session):
    """Keeps its own copy of the text, as the protocol defines lines and columns."""

    def __init__(self, encoding):
        super().__init__(encoding)
        self.codec, self.unit = CODECS[encoding]

    def load(self, text):
        self.text, self.version = text, 0
        return self.open(text)

    def place(self, offset):
        lines = re.split("\r\n|\r|\n", self.text[:offset])
        return len(lines) - 1, len(lines[-1].encode(self.codec)) // self.unit

    def offset(self, position):
        start = [0, *(found.end() for found in re.finditer("\r\n|\r|\n", self.text))][position["line"]]
        return start + len(self.text[start:].encode(self.codec)[: position["character"] * self.unit].decode(self.codec))

    def type(self, start, stop, text):
        range_ = self.place(start), self.place(stop)
        self.text = self.text[:start] + text + self.text[stop:]
        return self.edit(*range_, text)

    def after(self, edits):
        spans = sorted((*map(self.offset, each["range"].values()), each["newText"]) for each in edits)
        text = self.text
        for start, stop, new in reversed(spans):
            text = text[:start] + new + text[stop:]
        return text

    def formatted(self):
        return self.after(self.ask("formatting", options={"tabSize": 2, "insertSpaces": True}))

    def fixed(self, diagnostic):
        context = {"diagnostics": [diagnostic], "only": ["quickfix"]}
        actions = self.ask("codeAction", range=diagnostic["range"], context=context)
        return [self.after(action["edit"]["changes"][URI]) for action in actions]


@pytest.fixture(scope="module", params=CODECS)
def editor(request):
    with Editor(request.param) as session:
        yield session


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), (BOM, "\r\n"), ("", "\r")])
def test_every_feature_finds_its_place(editor, mark, end):
    text = mark + FUNCTION.replace("\n", end)
    assert editor.load(text) == []
    for use in (found.end() - 4 for found in re.finditer("freeze %arg", text)):
        place = editor.place(use + 1)
        assert editor.offset(editor.at("hover", *place)["range"]["start"]) == use
        assert editor.after(editor.at("rename", *place, newName="n")["changes"][URI]) == text.replace("%arg", "%n")
        assert "%arg" in [item["label"] for item in editor.at("completion", *place)["items"]]
        (error,) = editor.type(use + 3, use + 4, "k")
        assert error["range"] == span(editor.place(use), editor.place(use + 4))
        assert editor.fixed(error)[0] == text
        assert editor.type(use + 3, use + 4, "g") == []
    assert editor.formatted() == text.replace("%x,%x", "%x, %x")
    (module,) = editor.lower(emit="llvm")["result"]["modules"]
    assert [
        at for line, at in zip(module["text"].splitlines(), module["sourceLines"], strict=True) if "freeze" in line
    ] == [0, 2]

    data, line, column, words = editor.ask("semanticTokens/full")["data"], 0, 0, []
    for down, right, length in zip(data[::5], data[1::5], data[2::5], strict=True):
        line, column = line + down, right + column * (not down)
        words.append(text[slice(*map(editor.offset, span((line, column), (line, column + length)).values()))])
    assert words.count("%arg") == 3


def test_a_fix_of_several_lines_takes_the_endings_that_the_file_has_now(editor):
    editor.load("")
    (error,) = editor.type(0, 0, "llvm.func @f() {\r\n  %a = llvm.mlir.zero : i32\r\n}\r\n")
    assert editor.fixed(error)[0] == editor.text.replace("}", "  llvm.return\r\n}")


def test_a_column_between_cr_and_lf_means_the_end_of_the_line(editor):
    editor.load("module {\r\n}\r\nwrong")
    (error,) = editor.edit((0, 9), (0, 9), " // note")
    assert error["range"]["start"] == {"line": 2, "character": 0}


def test_edits_that_join_a_cr_to_an_lf_keep_the_lines_in_step(editor):
    rng = random.Random(0)
    editor.load("\r \n\r\n wrong")
    for _ in range(60):
        places = [at for at in range(editor.text.index("w")) if editor.text[at - 1 : at + 1] != "\r\n"]
        first = rng.randrange(len(places))
        start, stop = places[first], places[min(first + rng.randrange(2), len(places) - 1)]
        (error,) = editor.type(start, stop, rng.choice(["\r", "\n", " ", "", "\r\n"]))
        assert editor.offset(error["range"]["start"]) == editor.text.index("w")


def test_what_follows_a_byte_order_mark_counts_and_the_mark_stays_first(editor):
    assert editor.load(f"{BOM}// -----\nmodule {{\n}}") == []
    assert editor.formatted() == editor.text
    assert len(editor.load(f"{BOM}// mlir-gpu: version=2026-08\nnvvm.barrier0")) == 1
    editor.load("  module {\n}")
    assert editor.type(0, 0, BOM) == []
    assert editor.formatted() == f"{BOM}module {{\n}}"
    editor.load(f"{BOM}llvm.func @f() attributes {{nvvm.kernal}} {{ llvm.return }} // note")
    (warning,) = editor.diagnostics()
    silenced = editor.fixed(warning)[-1]
    assert silenced.startswith(f"{BOM}// mlir-gpu: disable=")
    assert editor.load(silenced) == []


def test_look_alike_characters_have_a_fix(editor):
    (error,) = editor.load("\xa0\xa0module attributes {a.b = \u201cc\u201d}\u200b {}")
    assert editor.fixed(error) == ['  module attributes {a.b = "c"} {}']


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((f"ML{byte}R\rMLIR22\0" + "\x01 ,(\n" * 300, "MLIR bytecode") for byte in "\ufffd\xef"),
        (FUNCTION.encode("utf-16").decode(errors="replace"), "UTF-16"),
        (FUNCTION.replace("llvm.", "\x1b[1mllvm.\x1b[0m"), "ANSI colour codes"),
    ],
    ids=["replaced", "latin-1", "utf-16", "coloured"],
)
def test_what_is_not_text_gets_one_diagnostic_and_no_edits(editor, text, kind):
    (error,) = editor.load(text)
    assert kind in error["message"]
    assert (editor.formatted(), editor.fixed(error), editor.at("hover", 0, 1)) == (text, [], None)
    preview = editor.lower(emit="llvm")["result"]
    assert (preview["modules"], preview["problems"]) == ([], [error])
    migration = editor.request(
        "workspace/executeCommand", command="mlir-gpu.migrate", arguments=[{"uri": URI, "to": "22"}]
    )
    assert migration["result"] == {"problems": [error]}
    assert editor.type(0, len(text), FUNCTION) == []


def test_half_an_emoji_in_a_string_is_a_replacement_character():
    with Session() as session:
        assert session.open('llvm.mlir.global constant @s("\ud83d")') == []
        assert r'c"\EF\BF\BD"' in session.lower(emit="llvm")["result"]["modules"][0]["text"]


def test_any_uri_works_and_only_a_file_has_a_project(tmp_path):
    (folder := tmp_path / "mes données 100% #1 %41").mkdir()
    (folder / "mlir-gpu.toml").write_text('mlir-version = "2026-08"')
    file = (folder / "é ?;.mlir").as_uri()
    others = [
        "untitled:Untitled-1",
        file.replace("file:", "git:") + "?%7B%7D",
        "vscode-vfs://github/a/b.mlir",
        "a://[b",
    ]
    with Session() as session:
        for uri in (file, *others):
            item = {
                "uri": uri,
                "languageId": "mlir",
                "version": 0,
                "text": '"nvvm.barrier0"() : () -> () loc("a.py":1:1)\nnvvm.barrier0',
            }
            session.notify("textDocument/didOpen", textDocument=item)
            assert len(session.diagnostics()) == (uri == file)
            assert session.request("textDocument/documentLink", textDocument={"uri": uri})["result"] == []
            assert "result" in session.request("workspace/symbol", query="")
            session.notify("textDocument/didClose", textDocument={"uri": uri})
            session.request("workspace/symbol", query="")
