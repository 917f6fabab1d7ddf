"""A real server process that first runs some code of the test's, to plant a fault or to count work."""

import subprocess
import sys
from textwrap import dedent

import lsp_session
from lsp_session import URI, framed

_START = """
import sys
from mlir_gpu_server.cli.main import main
from mlir_gpu_server.lsp import requests

def around(owner, name):
    '''The decorated function takes the place of that one, which it gets as its first argument.'''
    def plant(wrapper):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))
    return plant

requests.command("test.value")(lambda session, request: eval(request["of"]))
{}
sys.exit(main(["serve"]))
"""


class Probed(lsp_session.Session):
    def __init__(self, code="", **options):
        self._code = _START.format(dedent(code))
        super().__init__(**{"backendChecks": "off"} | options)

    def start(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([sys.executable, "-c", self._code], **pipes)

    def command(self, name, **argument):
        return self.request("workspace/executeCommand", command=name, arguments=[{"uri": URI} | argument])

    def value(self, expression):
        return self.command("test.value", of=expression)["result"]

    def change(self, *changes):
        """The bytes of a `didChange`, for sending several at once."""
        self.version += 1
        params = {"textDocument": {"uri": URI, "version": self.version}, "contentChanges": changes}
        return framed(method="textDocument/didChange", params=params)

    def response(self):
        while "method" in (message := self._receive()):
            pass
        return message

    def log(self):
        self.process.kill()
        return self.process.stderr.read().decode()
