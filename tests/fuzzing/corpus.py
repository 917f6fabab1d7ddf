"""The texts that mutation starts from."""

import ast
import json
import re
from collections import defaultdict
from pathlib import Path
from textwrap import dedent

_LONGEST = 6_000  # characters; a longer text is cut into its functions
_RARELY_LONGEST = 150_000
_OP = re.compile(r'(?m)^\s*(?:%[^=\n]*= )?"?([a-z]+\.[a-z][\w.]*)')
_FUNCTION = re.compile(r"(?ms)^( *)(?:\w+\.func|gpu\.module) [^\n]*\{\n.*?^\1\}[^\n]*\n")


class Corpus:
    """Holds `.mlir` files, the `text` of each line of `.jsonl` files, and the snippets in Python tests."""

    def __init__(self, folders):
        self._groups = [texts for folder in folders if (texts := _texts_under(Path(folder)))]
        self.lines_of_op = defaultdict(list)
        for line in dict.fromkeys(line for group in self._groups for text in group for line in text.split("\n")):
            if found := _OP.match(line):
                self.lines_of_op[found[1]].append(line)

    def __len__(self):
        return sum(map(len, self._groups))

    def pick(self, rng):
        """A small folder is not drowned by a large one, nor many short texts by the time that a long one takes."""
        while True:
            (group,) = rng.choices(self._groups, [len(group) ** 0.5 for group in self._groups])
            text = rng.choice(group)
            if rng.random() * len(text) < _LONGEST / 2:
                return text

    def line_like(self, rng, line):
        found = _OP.match(line)
        return rng.choice(self.lines_of_op.get(found[1] if found else "") or [line])


def _texts_under(folder):
    sections = (
        section
        for path in sorted(folder.rglob("*"))
        for text in _texts_in(path)
        for section in text.split("// -----\n")
    )
    pieces = (piece for section in sections for piece in _pieces(re.sub(r"(?m)^ *// *(?:CHECK|RUN).*\n", "", section)))
    return list(dict.fromkeys(piece for piece in pieces if _OP.search(piece) and len(piece) < _RARELY_LONGEST))


def _texts_in(path):
    match path.suffix:
        case ".mlir":
            return [path.read_text("utf-8", "replace")]
        case ".jsonl":
            return [json.loads(line).get("text", "") for line in path.read_bytes().splitlines()]
        case ".py":
            constants = (
                node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant)
            )
            return [dedent(text) for text in constants if isinstance(text, str) and _is_snippet(text)]
    return []


def _is_snippet(text):
    return "func" in text and text.count("{") == text.count("}") > 0


def _pieces(text):
    return [text, *(found[0] for found in _FUNCTION.finditer(text) if len(text) > _LONGEST)]
