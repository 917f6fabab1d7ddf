"""A blocking LSP client, for the benchmark and the protocol tests."""

from __future__ import annotations

import json
import subprocess
import sys
from typing import Any

URI = "untitled:kernel"
EDITOR: dict[str, Any] = {
    "textDocument": {
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    }
}


class Session:
    def __init__(self, encoding: str = "utf-16", can: dict[str, Any] | None = None, **options: Any) -> None:
        """`can` is the client's capabilities."""
        self.process = self.start()
        self.version = self._last_id = 0
        capabilities = {"general": {"positionEncodings": [encoding]}} | (EDITOR if can is None else can)
        self.request("initialize", processId=None, capabilities=capabilities, initializationOptions=options)
        self.notify("initialized")

    def start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "mlir_gpu_server", "serve"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def notify(self, method: str, **params: Any) -> None:
        self._send(method=method, params=params)

    def request(self, method: str, **params: Any) -> Any:
        """The whole response."""
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        while (message := self._receive()).get("id") != self._last_id:
            pass
        return message

    def ask(self, method: str, **params: Any) -> Any:
        """The result of a request about the open document."""
        return self.request(f"textDocument/{method}", textDocument={"uri": URI}, **params)["result"]

    def at(self, method: str, line: int, character: int, **params: Any) -> Any:
        return self.ask(method, position={"line": line, "character": character}, **params)

    def lower(self, **argument: Any) -> Any:
        return self.request("workspace/executeCommand", command="mlir-gpu.lower", arguments=[{"uri": URI} | argument])

    def open(self, text: str) -> Any:
        self.notify("textDocument/didOpen", textDocument={"uri": URI, "languageId": "mlir", "version": 0, "text": text})
        return self.diagnostics()

    def edit(self, start: tuple[int, int], end: tuple[int, int], text: str) -> Any:
        self.version += 1
        range_ = {key: {"line": at[0], "character": at[1]} for key, at in (("start", start), ("end", end))}
        document = {"uri": URI, "version": self.version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"range": range_, "text": text}])
        return self.diagnostics()

    def diagnostics(self) -> Any:
        """The next for the present version. Slower checks may yet publish for an earlier one."""
        while True:
            message = self._receive()
            is_publication = message.get("method") == "textDocument/publishDiagnostics"
            if is_publication and message["params"].get("version") == self.version:
                return message["params"]["diagnostics"]

    def _send(self, **message: Any) -> None:
        self.write(framed(**message))

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def _receive(self) -> Any:
        assert self.process.stdout
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))


def framed(**message: Any) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
