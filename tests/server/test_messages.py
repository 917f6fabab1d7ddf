"""Whatever a client sends, each request gets one answer, the text stays right, and the process ends as it should."""

import json
import subprocess
import sys

import pytest

from editing import span
from lsp_session import URI, framed
from mlir_gpu_server.lsp.capabilities import CAPABILITIES
from probed import Probed

TEXT = "llvm.func @f(%a: i32) {\n  %b = llvm.add %a, %z : i32\n  llvm.return\n}\n"
DOCUMENT = {"uri": URI}
ABOUT_A_DOCUMENT = (
    "hover inlayHint completion signatureHelp definition references documentHighlight prepareRename rename "
    "documentLink documentSymbol foldingRange selectionRange semanticTokens/full semanticTokens/range codeAction "
    "codeLens formatting rangeFormatting"
)
METHODS = [f"textDocument/{name}" for name in ABOUT_A_DOCUMENT.split()]
START = {"id": 0, "method": "initialize", "params": {"capabilities": {}}}
END = {"id": "end", "method": "shutdown"}


@pytest.fixture(scope="module")
def session():
    with Probed() as session:
        session.open(TEXT)
        yield session
        assert "Traceback" not in session.log()


def at(line, character, uri=URI):
    """Parameters that fit every request about a document."""
    position = {"line": line, "character": character}
    return {
        "textDocument": {"uri": uri},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": position},
        "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
        "options": {"tabSize": 2, "insertSpaces": True},
        "newName": "c",
    }


def outcome(session, *data):
    """The one answer to those bytes, as its id and error code."""
    session.write(b"".join(data) + framed(id="next", method="nothing"))
    answer = session.response()
    assert session.response()["id"] == "next"
    return answer["id"], answer.get("error", {}).get("code")


def piped(*messages):
    """The exit status, and each answer's id and error code."""
    command, data = [sys.executable, "-m", "mlir_gpu_server", "serve"], b"".join(framed(**each) for each in messages)
    run = subprocess.run(command, input=data, capture_output=True, check=False)
    sent = [json.loads(part.partition(b"\r\n\r\n")[2]) for part in run.stdout.split(b"Content-Length")[1:]]
    return run.returncode, [(each["id"], each.get("error", {}).get("code")) for each in sent if "method" not in each]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"{not json", (None, -32700)),
        (b"", (None, -32700)),
        (b"\xff\xfe", (None, -32700)),
        pytest.param(b"[" * 50_000, (None, -32700), id="deep"),
        (b"[]", (None, -32600)),
        (b"7", (None, -32600)),
        (b'{"id": 1}', (1, -32600)),
        (b'{"id": 1, "method": 5}', (1, -32600)),
        (b'{"id": [], "method": "shutdown"}', (None, -32600)),
        (b'{"id": "a", "method": "textDocument/unknown"}', ("a", -32601)),
        (b'{"id": 1.5, "method": "$/unknown"}', (1.5, -32601)),
        (b'{"id": 1, "method": "textDocument/didClose"}', (1, -32601)),
        (b'{"id": 1, "method": "initialize", "params": {}}', (1, -32600)),
    ],
)
def test_a_malformed_message(session, body, expected):
    assert outcome(session, b"Content-Length: %d\r\n\r\n" % len(body), body) == expected


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (b"content-length:%d\r\n\r\n", (1, -32601)),
        (b"\r\nContent-Length: %d\nContent-Type: application/vscode-jsonrpc; charset=utf-8\n\n", (1, -32601)),
        (b"Content-Length: -%d\r\n\r\n", (None, -32700)),
        (b"Content-Size: %d\r\n\r\n", (None, -32700)),
        (b"Content-Length: %d99999999999\r\n\r\n", (None, -32700)),
    ],
)
def test_headers(session, headers, expected):
    body = b'{"id": 1, "method": "unknown"}'
    assert outcome(session, headers % len(body), body) == expected


@pytest.mark.parametrize("method", [*METHODS, "workspace/symbol", "workspace/executeCommand", "completionItem/resolve"])
def test_parameters_that_do_not_fit(session, method):
    wrong = [None, [], "text", {}, {"textDocument": {"uri": None}, "query": 5, "label": None}, at(0, 0, "untitled:x")]
    for params in wrong:
        assert outcome(session, framed(id=1, method=method, params=params)) == (1, -32602), params


@pytest.mark.parametrize("number", [-1, 1.5, "1", None, True])
def test_positions_that_are_none(session, number):
    assert session.request("textDocument/hover", **at(1, number))["error"]["code"] == -32602
    for command in ("mlir-gpu.lower", "mlir-gpu.status"):
        assert session.command(command, position=at(number, 0)["position"])["error"]["code"] == -32602


@pytest.mark.parametrize("place", [(1, 2**31 - 1), (5, 0), (2**31 - 1, 7), (10**30, 10**30)])
def test_positions_past_the_end(session, place):
    for method in METHODS:
        assert "result" in session.request(method, **at(*place)) or method.endswith("/rename"), method
    for command in ("mlir-gpu.lower", "mlir-gpu.status"):
        assert session.command(command, position=at(*place)["position"])["result"]


def test_arguments_of_commands(session):
    keys = {"lower": "position emit optLevel target", "migrate": "to", "status": "position", "choose": "target version"}
    assert [f"mlir-gpu.{name}" for name in keys] == CAPABILITIES["executeCommandProvider"]["commands"]
    for name, own in keys.items():
        for key in ("uri", *own.split()):
            for value in ([], {}, [{}], -1, True, "nonsense"):
                assert session.command(f"mlir-gpu.{name}", **{key: value})["error"]["code"] == -32602, (key, value)


def test_a_malformed_change_leaves_the_text_alone():
    good = {"range": span((0, 0), (0, 0)), "text": "junk "}
    ranges = [span((-1, 0), (0, 0)), span((0, "0"), (0, 1)), {"start": {"line": 0, "character": 0}}, {}, 5]
    with Probed() as session:
        session.open(TEXT)
        for bad in [{}, None, "text", {"text": None}, good | {"text": 5}, *(good | {"range": each} for each in ranges)]:
            session.write(session.change(good, bad))
        assert session.value("session.file(request['uri']).document.buffer.lines") == TEXT.split("\n")
        assert session.edit((1, 20), (1, 2**53), "%a : i32") == []


def test_before_initialize_and_after_shutdown():
    hover = {"id": 1, "method": "textDocument/hover", "params": at(0, 0)}
    early = {"method": "textDocument/didClose", "params": {"textDocument": DOCUMENT}}
    bad_start = START | {"id": 2, "params": {"workspaceFolders": [5]}}
    answers = [(1, -32002), (2, -32602), (0, None), ("end", None), (1, -32600)]
    assert piped(hover, early, bad_start, START, END, hover, {"method": "exit"}) == (0, answers)


@pytest.mark.parametrize(("messages", "status"), [([], 1), ([START, {"method": "exit"}], 1), ([START, END], 0)])
def test_the_exit_status(messages, status):
    assert piped(*messages)[0] == status


def test_open_requests_are_answered_before_the_end():
    item = DOCUMENT | {"languageId": "mlir", "version": 0, "text": TEXT * 300}
    opened = {"method": "textDocument/didOpen", "params": {"textDocument": item}}
    lower = {"command": "mlir-gpu.lower", "arguments": [DOCUMENT | {"emit": "ptx"}]}
    status, answers = piped(START, opened, {"id": 1, "method": "workspace/executeCommand", "params": lower}, END)
    assert (status, sorted(map(str, dict(answers))), len(answers)) == (0, ["0", "1", "end"], 3)


@pytest.mark.skipif(sys.platform == "win32", reason="only standard input is watched there")
def test_it_ends_with_the_editor():
    serve = [sys.executable, "-m", "mlir_gpu_server", "serve"]
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        server.stdin.write(framed(**START | {"params": {"processId": editor.pid}}) + framed(id=1, method="unknown"))
        server.stdin.flush()
        seen = b""
        while b"-32601" not in seen:
            seen += server.stdout.read1()
        editor.communicate(b"\n")
        assert server.wait(20) == 1
