import pytest

from editing import Session
from lsp_session import URI

KERNEL = (
    'llvm.func @f(%a: i32) {\n  %b = llvm.add %a, %a {n = "😀"} : i32 %c = llvm.freeze %z : i32\n  llvm.return\n}\n'
)


@pytest.mark.parametrize(("encoding", "extra"), [("utf-8", 3), ("utf-16", 1), ("utf-32", 0)])
def test_an_editing_session(encoding, extra):
    column = KERNEL.split("\n")[1].index("%z") + extra
    with Session(encoding) as session:
        (error,) = session.open(KERNEL)
        assert (error["range"]["start"], error["code"]) == ({"line": 1, "character": column}, "undefined-value")
        assert [item["label"] for item in session.at("completion", 1, column + 1)["items"]] == ["%b", "%a"]
        assert session.lower(emit="llvm")["result"]["problems"] == [error]

        assert session.edit((1, column + 1), (1, column + 2), "b") == []
        assert session.at("definition", 1, column)["range"]["start"] == {"line": 1, "character": 2}
        assert len(session.at("references", 0, 14, context={"includeDeclaration": True})) == 3
        assert "%b : i32" in session.at("hover", 1, column)["contents"]["value"]
        (module,) = session.lower(emit="llvm", position={"line": 1, "character": 0})["result"]["modules"]
        assert dict(zip(module["text"].splitlines(), module["sourceLines"], strict=True))["  %3 = freeze i32 %2"] == 1


def test_settings_and_saving_publish_again():
    with Session(mlirVersion="2026-08") as session:
        assert len(session.open("nvvm.barrier0")) == 1
        session.notify("textDocument/didSave", textDocument={"uri": URI})
        assert len(session.diagnostics()) == 1
        session.notify("workspace/didChangeConfiguration", settings={"mlir-gpu": {"mlirVersion": "22"}})
        assert session.diagnostics() == []


def test_bad_requests_are_answered_and_the_server_goes_on():
    with Session() as session:
        session.open("")
        assert session.request("textDocument/hover", nonsense=1)["error"]["code"] == -32602
        assert "'emit' must be one of" in session.lower(emit="cobol")["error"]["message"]
        assert "is not open" in session.lower(uri="untitled:other")["error"]["message"]
        assert session.request("shutdown")["result"] is None
        session.notify("exit")
        assert session.process.wait(10) == 0
