"""At a limit everything works. Past it there is one error, and the rest of the file is still checked."""

import json
import subprocess
import sys

import pytest

from editing import Session, at, span
from mlir_gpu_grammar import limits
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering import preview
from mlir_gpu_lowering.backend.options import NO_OPTIONS
from mlir_gpu_server.cli.main import main
from mlir_gpu_server.features.completion import complete
from mlir_gpu_server.features.navigation.rename import RenameError, rename

LATER_ERROR = "llvm.func @later() -> i32 {\n  llvm.return %missing : i32\n}\n"
HUGE = "vector<1000000000xf32>"


def function(body, arguments="", attributes=""):
    return f"func.func @f({arguments}) attributes {{{attributes}}} {{\n{body}\nreturn\n}}\n"


def chain(sigil, first, step, length):
    """Aliases, each made from the one before it, which stands for the `X`. The last is named `top`."""
    names = [*(f"{sigil}a{at}" for at in range(length)), f"{sigil}top"]
    values = [first, *(step.replace("X", name) for name in names[:-1])]
    return "".join(f"{name} = {value}\n" for name, value in zip(names, values, strict=True))


def zero(type_):
    return function(f"%z = llvm.mlir.zero : {type_}")


def applied(expression):
    return function(f"%b = affine.apply affine_map<(d0) -> ({expression})>(%a)", "%a: index")


def located(location):
    return function(f"%z = llvm.mlir.zero : i8 loc({location})")


NESTED = {
    "regions": lambda n: function(
        "scf.if %c {\n" * (n - 1) + "%z = arith.constant 1 : i8\n" + "}\n" * (n - 1), "%c: i1"
    ),
    "one line": lambda n: "module { " * n + "}" * n + "\n",
    "structs": lambda n: zero("!llvm." + "struct<(" * n + "i8" + ")>" * n),
    "arrays": lambda n: zero("!llvm.array<1 x " * n + "i8" + ">" * n),
    "lists": lambda n: function("", attributes="x = " + "[" * n + "1" + "]" * n),
    "dictionaries": lambda n: function("", attributes="x = " + "{a = " * n + "1" + "}" * n),
    "dense": lambda n: function("", attributes=f"x = dense<{'[' * n}1{']' * n}> : tensor<{'1x' * n}i8>"),
    "locations": lambda n: located('"a"(' * n + "unknown" + ")" * n),
    "parentheses": lambda n: applied("(" * n + "d0" + " floordiv 2)" * n),
    "sum": lambda n: applied("d0" + " + d0" * n),
    "negations": lambda n: applied("- " * n + "d0"),
    "type aliases": lambda n: chain("!", "i8", "!llvm.struct<(X)>", n) + zero("!top"),
    "location aliases": lambda n: chain("#", 'loc("a":1:1)', 'loc("b"(X))', n) + located("#top"),
}
TOO_LARGE = {
    "type": chain("!", "i8", "!llvm.struct<(X, X)>", 80) + zero("!top"),
    "attribute": chain("#", "1", "[X, X]", 80) + function("", attributes="x = #top"),
    "string": chain("#", f'"{"x" * 50_000}"', "[X, X]", 12) + function("", attributes="x = #top"),
    "location": chain("#", 'loc("a":1:1)', "loc(callsite(X at X))", 80) + located("#top"),
    "decimal": function(f"%c = arith.constant {'9' * 5000} : i100000"),
    "hexadecimal": function(f"%c = arith.constant 0x{'F' * 5000} : i100000"),
    "data": function(f'%c = arith.constant dense<"0x{"7F" * 4000}"> : vector<2xi32000>'),
    "results": "%x:99999999999 = a.b\n",
    "layout": "module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<32> : vector<1000000000xi64>>} {}\n",
}
NOT_LOWERED = {
    "splat": function(f"%a = arith.constant dense<1.0> : {HUGE}"),
    "zero": zero("!llvm.array<1000000000 x f32>"),
    "global": "memref.global @g : memref<100000x100000xf32> = dense<1.0>\n",
    "lanes": function("%v = vector.broadcast %a : f32 to vector<1000x1000xf32>", "%a: f32"),
    "rows": function("%v = arith.addf %a, %a : vector<100000x4xf32>", "%a: vector<100000x4xf32>"),
    "folded": function("%a = arith.constant 20000 : i99999\n%b = arith.shli %a, %a : i99999"),
}


@pytest.fixture(autouse=True)
def room():
    before = sys.getrecursionlimit()
    limits.make_room_for_nesting()
    yield
    sys.setrecursionlimit(before)


def errors(document):
    return [each.code for each in document.diagnostics() if each.severity == 1]


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
def test_nesting_at_the_limit_is_checked_and_lowered(nested):
    document = Document(nested(limits.NESTING))
    assert document.diagnostics() == []
    assert preview.lower(document, "llvm").problems == []
    modules, problems = preview.lower(document, "mlir")
    assert problems == [] and Document(modules[0].text).diagnostics() == []


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
@pytest.mark.parametrize("levels", [300, 1500])
def test_nesting_past_the_limit_is_one_error(nested, levels):
    document = Document(nested(levels) + LATER_ERROR)
    assert errors(document) == ["limit", "undefined-value"]
    assert "256 levels" in document.diagnostics()[0].message


@pytest.mark.parametrize("text", TOO_LARGE.values(), ids=TOO_LARGE)
def test_what_is_too_large_is_one_error(text):
    assert errors(Document(text + LATER_ERROR)) == ["limit", "undefined-value"]


def test_a_large_constant_is_no_expansion(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION", 1000)
    text = f"#big = array<i32: {', '.join(map(str, range(5000)))}>\n" + function("", attributes="x = [#big, #big]")
    assert Document(text).diagnostics() == []


def test_a_message_quotes_only_the_ends_of_a_huge_type():
    text = chain("!", "i8", "tuple<X, X>", 16) + function("%b = arith.addi %a, %a : i32", "%a: !top")
    message = Document(text).diagnostics()[0].message
    assert message.startswith("use of value '%a'") and len(message) == limits.MESSAGE_LENGTH


@pytest.mark.parametrize("text", NOT_LOWERED.values(), ids=NOT_LOWERED)
def test_a_huge_value_is_valid_but_leaves_a_gap(text, monkeypatch):
    monkeypatch.setattr(limits, "UNROLLED_OPS", 500)
    document = Document(text + "llvm.func @other() {\nllvm.return\n}")
    modules, problems = preview.lower(document, "llvm")
    assert document.diagnostics() == [] and [each.code for each in problems] == ["limit"]
    assert "define void @other()" in modules[0].text


@pytest.mark.parametrize("type_", ["i1000000", "vector<500000xi32>"])
def test_a_value_too_large_to_compile_still_has_llvm_ir(type_):
    document = Document(function(f"%b = arith.muli %a, %a : {type_}", f"%a: {type_}"))
    assert preview.lower(document, "llvm").problems == []
    assert [each.code for each in preview.draft(document, "ptx", None, NO_OPTIONS).problems] == ["limit"]


def test_completion_inside_a_type_past_the_limit_offers_nothing():
    document, position = at("%z = llvm.mlir.zero : " + "!llvm.array<1 x " * 5000 + "$0")
    found = complete(document, position)
    assert errors(document) == ["limit"] and not (found and found.items)


def test_renaming_never_misses_the_uses_past_the_limit():
    document, position = at(NESTED["regions"](300).replace("%c: i1", "%$0c: i1"))
    with pytest.raises(RenameError, match="nested too deeply"):
        rename(document, position, "d")


def test_a_huge_type_ends_where_its_brackets_do():
    assert errors(Document(NESTED["arrays"](5000).replace("\n", " ") + LATER_ERROR)) == ["limit", "undefined-value"]


def test_edits_across_the_limit_on_regions_equal_a_fresh_parse():
    document, line = Document(NESTED["regions"](limits.NESTING)), limits.NESTING
    for start, stop, text, expected in [
        (line, line, "scf.if %c {\n%y = arith.constant 1 : i8\n}\n", ["limit"]),
        (line + 1, line + 2, "scf.if %c {\nbroken\n}\n", ["limit"]),
        (line, line + 5, "broken\n", ["unknown-op"]),
        (line, line + 1, "", []),
    ]:
        document.edit(Range(Position(start, 0), Position(stop, 0)), text)
        assert errors(document) == expected
        assert document.diagnostics() == Document("\n".join(document.buffer.lines)).diagnostics()


def test_edits_across_the_limit_on_size(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", len(LATER_ERROR) + 4)
    document, end = Document(LATER_ERROR + "//é"), Position(3, 3)
    assert errors(document) == ["undefined-value"]
    document.edit(Range(end, end), "x")
    assert errors(document) == ["limit"] == errors(Document(LATER_ERROR + "//éx"))
    assert [each.code for each in preview.lower(document, "llvm").problems] == ["limit"]
    document.edit(Range(end, Position(3, 4)), "")
    assert errors(document) == ["undefined-value"]


@pytest.mark.parametrize("command", [["check"], ["lower"], ["format"], ["migrate", "--to", "22"]])
def test_a_file_past_the_limit_is_named_and_left_alone(command, tmp_path, capsys):
    with open(path := tmp_path / "a.mlir", "wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert main([*command, str(path)]) == 1
    assert "a.mlir:1:1: error: this file is too large: mlir-gpu's limit is 256 MB [limit]" in "".join(
        capsys.readouterr()
    )
    assert path.stat().st_size == limits.FILE_BYTES + 1


def test_worker_processes_have_room_for_the_limit(tmp_path):
    for levels in (limits.NESTING, 300):
        (tmp_path / f"{levels}.mlir").write_text(NESTED["arrays"](levels))
    command = [sys.executable, "-m", "mlir_gpu_server", "check", "-j2", "--format", "json", "."]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout)
    assert [(each["file"], each["code"]) for each in found] == [("300.mlir", "limit")]


@pytest.mark.parametrize(("levels", "codes"), [(limits.NESTING, []), (300, ["limit"])])
def test_the_server_answers_at_the_limit_and_past_it(levels, codes):
    deep_type = "!llvm." + "struct<(" * levels + "i8" + ")>" * levels
    text = NESTED["regions"](levels).replace("arith.constant 1 : i8", f"llvm.mlir.zero : {deep_type}")
    with Session() as session:
        assert [each["code"] for each in session.open(text)] == codes
        assert [each["code"] for each in session.lower(emit="llvm")["result"]["problems"]] == codes
        for method in ("documentSymbol", "foldingRange", "semanticTokens/full"):
            assert session.ask(method)
        session.ask("inlayHint", range=span((0, 0), (999, 0)))
        for method in ("hover", "definition", "completion", "signatureHelp", "documentHighlight"):
            session.at(method, levels, 1)
        assert session.edit((1, 0), (2 * levels, 0), "") == []
