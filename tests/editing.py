"""For the tests of editor features. In a snippet, `$0` marks the cursor."""

from textwrap import dedent

from lsprotocol import converters, types

import lsp_session
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document

_CONVERTER = converters.get_converter()


def at(text, version=None):
    text = dedent(text)
    before = text[: text.index("$0")].split("\n")
    return Document(text.replace("$0", "", 1), version), Position(len(before) - 1, len(before[-1]))


def span(start, end):
    """A range as the protocol spells it."""
    return {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}


class Session(lsp_session.Session):
    """A real server, each of whose results must fit the protocol's type for it, with no key that the type lacks."""

    def request(self, method, **params):
        response = super().request(method, **params)
        if response.get("result") and method != "initialize":
            typed = _CONVERTER.structure(response, types.METHOD_TO_TYPES[method][1])
            assert _CONVERTER.unstructure(typed)["result"] == response["result"]
        return response
