"""The numbered address spaces in a statement's text, and what they mean on its target."""

from __future__ import annotations

import re
from functools import lru_cache

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.problems import Span
from mlir_gpu_grammar.syntax.lexical import STRING
from mlir_gpu_lowering.backend.options import Options

from ..explanations import of_address_space

_SPACE = re.compile(
    rf"{STRING}|(?:(?:!llvm\.|(?<![\w$.!#]))ptr<\s*|\baddr_space\s*=\s*"
    r"|\bmemref<(?:[^<>]|->|<(?>[^<>]|->)*+>)*,\s*(?=\d+\s*(?::\s*i\d+\s*)?>))(\d{1,8})\b"
)
_DIALECTS = {"nvidia": "nvvm", "amd": "rocdl"}


@lru_cache(1024)
def spaces_in(text: str) -> list[tuple[int, Span]]:
    if "ptr<" not in text and "memref<" not in text and "addr_space" not in text:
        return []
    return [(int(found[1]), found.span(1)) for found in _SPACE.finditer(text) if found[1]]


def vendor_at(document: Document, node: Node, options: Options) -> str:
    from mlir_gpu_lowering.backend.targets import target_of

    op = node if isinstance(node, Operation) else node.region.owner
    top = (item for item in node.region.items if isinstance(item, Operation))  # for an alias
    return target_of(document, op, options)[0] if (op := op or next(top, None)) else "nvidia"


def meaning(vendor: str, number: int) -> tuple[str, str] | None:
    """Its short name, and what it is."""
    return of_address_space(_DIALECTS[vendor], number)
