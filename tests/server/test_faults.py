"""A fault of ours, planted in a real server, is logged and spreads no further."""

import pytest

from editing import span
from lsp_session import URI
from probed import Probed

TEXT = "llvm.func @f(%a: i32) {\n  %b = llvm.add %a, %z : i32\n  %c = llvm.freeze %a : i32\n  llvm.return\n}\n"


def codes(diagnostics):
    return [(each["range"]["start"]["line"], each["code"]) for each in diagnostics]


def test_in_the_check_of_one_op():
    code = """
        from mlir_gpu_grammar.verify import nodes
        around(nodes, "check_uses")(lambda check, op: 1 / 0 if op.name == "llvm.freeze" else check(op))
    """
    with Probed(code) as session:
        assert codes(session.open(TEXT)) == [(1, "undefined-value"), (2, "internal")]
        assert codes(session.edit((1, 21), (1, 22), "a")) == [(2, "internal")]
        session.edit((2, 3), (2, 4), "d")
        assert session.log().count("ZeroDivisionError") == 1


def test_in_an_edit():
    code = """
        from mlir_gpu_grammar.document.section import Section
        around(Section, "splice")(lambda splice, *args: splice(*args) / 0)
    """
    with Probed(code) as session:
        session.open(TEXT + "\n" * 50)
        assert session.edit((1, 21), (1, 22), "a") == []
        far_apart = [{"range": span((line, 0), (line, 0)), "text": "llvm.nonsense\n"} for line in (1, 50)]
        session.write(session.change(*far_apart))
        assert codes(session.diagnostics()) == [(1, "unknown-op"), (50, "unknown-op")]
        assert "ZeroDivisionError" in session.log()


@pytest.mark.parametrize("at_first", [True, False])
def test_in_every_reading_of_a_text(at_first):
    code = """
        from mlir_gpu_grammar.document import scanner
        around(scanner, "mask")(lambda mask, line: 1 / 0 if "poison" in line else mask(line))
    """
    with Probed(code) as session:
        found = session.open("poison\n" * at_first + TEXT)
        assert codes(found if at_first else session.edit((0, 0), (0, 0), "poison\n")) == [(0, "internal")]
        assert "ZeroDivisionError" in session.lower()["error"]["message"]
        assert codes(session.edit((1, 0), (1, 0), "\n")) == [(0, "internal")]
        assert codes(session.edit((0, 0), (1, 0), "")) == [(2, "undefined-value")]
        assert "ZeroDivisionError" in session.log()


def test_in_a_request_its_answer_and_the_slower_checks():
    code = """
        from mlir_gpu_server.source_file import SourceFile
        import threading
        failed = threading.Event()
        around(SourceFile, "find_hazards")(lambda *_: failed.set() or {}["hazards"])
    """
    with Probed(code) as session:
        session.open(TEXT)
        for expression in ("1 / 0", "{(): 'no JSON'}"):
            assert session.command("test.value", of=expression)["error"]["code"] == -32603
        while not session.value("failed.is_set()"):
            pass
        assert session.edit((1, 21), (1, 22), "a") == []
        log = session.log()
        assert "ZeroDivisionError" in log and "KeyError: 'hazards'" in log


def test_in_the_trial_of_a_fix():
    code = """
        from mlir_gpu_grammar.document.section import Section
        around(Section, "splice")(lambda splice, section, *_: section.body.items.clear() or 1 / 0)
    """
    with Probed(code) as session:
        session.open(TEXT.replace("%z", "%aa"))
        params = {"textDocument": {"uri": URI}, "range": span((1, 21), (1, 22)), "context": {"diagnostics": []}}
        assert session.request("textDocument/codeAction", **params)["error"]["code"] == -32603
        assert [each["name"] for each in session.ask("documentSymbol")] == ["f"]
