"""Assembly formats as trees, and the spacing that MLIR puts between their elements."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Transformer, v_args

from .grammars import load_grammar


class Node(NamedTuple):
    kind: str  # literal, variable, custom, oilist, group, sequence, or the name of a directive
    text: str = ""
    children: tuple[Node, ...] = ()
    anchor: bool = False

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def group_anchor(self) -> tuple[Node, bool]:
        """A group's anchor, and whether that lies in its first branch."""
        return next(
            (node, not at) for at, branch in enumerate(self.children) for node in branch.children if node.anchor
        )


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def elements(self, *children: Node) -> Node:
        return Node("sequence", children=children)

    def anchor(self, item: Node) -> Node:
        return item._replace(anchor=True)

    def literal(self, token: str) -> Node:
        return Node("literal", token[1:-1].replace("\\n", "\n"))

    def variable(self, token: str) -> Node:
        return Node("variable", token[1:])

    def directive(self, name: str, arguments: Node | None = None) -> Node:
        return Node(name.rstrip("( "), children=arguments.children if arguments else ())

    def custom(self, name: str, arguments: Node) -> Node:
        return Node("custom", str(name), arguments.children)

    def oilist(self, *clauses: Node) -> Node:
        return Node("oilist", children=clauses)

    def group(self, *branches: Node) -> Node:
        return Node("group", children=branches)


@cache
def _parser() -> Lark:
    return load_grammar("format", transformer=_Builder())


@cache
def parse_format(text: str) -> Node:
    return _parser().parse(text)  # type: ignore[return-value]


class Spacer:
    """Joins printed elements."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._wants_space = True
        self._after_punctuation = False

    def literal(self, token: str) -> None:
        if not token.strip():
            self._parts.append(token)
            self._wants_space, self._after_punctuation = False, not token
            return
        tight = len(token) == 1 and token in (">)}]," if self._after_punctuation else "<>(){}[],")
        self._parts.append(" " + token if self._wants_space and not tight else token)
        self._wants_space = token not in ("<", "(", "{", "[")
        self._after_punctuation = not (token[0].isalpha() or token[0] == "_")

    def value(self, text: str) -> None:
        spaced = text and (self._wants_space or not self._after_punctuation) and self._parts[-1:] not in ([" "], ["\n"])
        self._parts.append(" " + text if spaced else text)
        self._wants_space, self._after_punctuation = True, False

    def suffix(self, text: str) -> None:
        """Text that brings its own leading space, or is empty."""
        self._parts.append(text)
        self._after_punctuation = False

    def text(self, after_name: bool = False) -> str:
        """`after_name` keeps it from running into an op's name."""
        text = "".join(self._parts)
        return " " + text if after_name and text[:1].isalnum() else text
