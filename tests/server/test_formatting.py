import random
import re
from pathlib import Path

import pytest

from editing import Session, span
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.cli.main import main
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.formatting import format_lines

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.mlir"))
TOKEN = re.compile(r'//[^\r\n]*|"(?:[^"\\\n]|\\.)*"|[%#!^][\w$.-]+|@?[\w$.]+|->|\r?\n|\S')
UNTIDY = """\
  #map=affine_map<(d0)->(d0)>
module{
func.func @f( %a:i32 ,%b: i32 )->i32{
\t// kept  as   it is
      %s,%o=arith.addui_extended   %a,%b:i32,i1   // and this   \n\
 %bad = arith.addi %a ,
 %r:2 = my.op "a  ,b"  {x=#my.raw<1,   2>}  loc("f.py":1:2)
cf.br ^end(%s,
           %s : i32,i32)
    ^end(%x: i32, %y: i32):   \n\
return %x:i32
    }
  }"""
TIDY = """\
#map = affine_map<(d0) -> (d0)>
module {
  func.func @f(%a: i32, %b: i32) -> i32 {
    // kept  as   it is
    %s, %o = arith.addui_extended %a, %b : i32, i1   // and this   \n\
    %bad = arith.addi %a,
    %r:2 = my.op "a  ,b" {x = #my.raw<1,   2>} loc("f.py":1:2)
    cf.br ^end(%s,
               %s : i32, i32)
  ^end(%x: i32, %y: i32):
    return %x : i32
  }
}"""


def formatted(text):
    return applied(text, format_lines(Document(text)))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_broken_file_is_tidied_and_keeps_its_line_ends(saved):
    assert formatted(saved(UNTIDY)) == saved(TIDY)


def test_indentation_stays_where_it_is_the_only_clue_to_a_missing_brace():
    assert formatted("module {\n   func.func @f()  {\n      return\n}\n") == "module {\n   func.func @f() {\n      return\n}\n"  # fmt: skip


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_any_text_keeps_its_tokens_and_is_settled_after_one_run(path):
    rng, original = random.Random(path.name), path.read_text()[:3000]
    for _ in range(15):
        text = original + "\n}" * rng.randrange(3)
        for _ in range(rng.randrange(1, 12)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice([*' \t\n"{}(),:=%<>-', "//", ""]) + text[at + rng.randrange(3) :]
        once = formatted(text)
        assert TOKEN.findall(once) == TOKEN.findall(text)
        assert formatted(once) == once


def test_the_command_rewrites_in_place_and_keeps_bytes_mode_and_links(tmp_path, capsys):
    real, link = tmp_path / "real.mlir", tmp_path / "link.mlir"
    real.write_bytes(b"\xef\xbb\xbfmodule{ // caf\xe9\r\nmy.op\n}")
    real.chmod(0o640)
    link.symlink_to(real)
    assert main(["format", "--check", str(link)]) == 1
    assert capsys.readouterr().out == f"would format {link}\n"
    assert main(["format", str(link), str(tmp_path / "missing.mlir")]) == 2
    assert real.read_bytes() == b"\xef\xbb\xbfmodule { // caf\xe9\r\n  my.op\n}"
    assert (link.is_symlink(), real.stat().st_mode & 0o777, len(list(tmp_path.iterdir()))) == (True, 0o640, 2)
    assert main(["format", "--check", str(tmp_path)]) == 0


def test_through_the_protocol():
    options = {"tabSize": 8, "insertSpaces": False}
    with Session() as session:
        session.open("module {\nmy.a\nmy.b\n}")
        assert len(session.ask("formatting", options=options)) == 2
        edits = session.ask("rangeFormatting", options=options, range=span((2, 0), (3, 0)))
        assert edits == [{"range": span((2, 0), (2, 0)), "newText": "  "}]


def test_a_statement_that_starts_on_the_later_line_of_another_stays_lined_up():
    text = "llvm.func @f(%a: i32,\n    %b: i32) { %c = llvm.add %a,\n        %b : i32 llvm.return }\n"
    assert formatted(text) == text


def test_the_later_lines_of_an_op_stay_with_a_first_line_that_is_left_alone():
    text = "module {\nmy.op \u2028 %a,\n    %b\n}"
    assert formatted(text) == text
