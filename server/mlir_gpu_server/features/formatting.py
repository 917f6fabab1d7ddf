"""Indents and spaces a file as MLIR's printer would. Only blanks between tokens change, and never a line break."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os.path import commonprefix

from mlir_gpu_grammar.catalog import DIALECTS
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.characters import BYTE_ORDER_MARK, strays_in
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.layout import Kind
from mlir_gpu_grammar.document.masking import code_of, mask
from mlir_gpu_grammar.document.scanner import Statement
from mlir_gpu_grammar.document.tree import Region
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.lexical import NUMBER_RUN, STRING, bracket_end
from mlir_gpu_grammar.text_cache import TextCache

from .edits import Edit

_STEP = 2
_BLANKS = " \t"
# An unclosed string runs to the end of the line. `[#!]name<` starts the body of a dialect's type or attribute.
_TOKEN = re.compile(
    rf'([ \t]*+)({STRING}|".*|(?P<body>[#!][\w$.]++(?=<))|[#!@^][\w$.-]++'
    rf"|{NUMBER_RUN}|[\w$.]++|[-=]>|::|[-+*<>=!]=|.)"
)
_LEVEL_WITH_ITS_OP = re.compile(r"[)\]}>{]|(?:case|default|else|do)\b")
_spacings: TextCache[tuple[str, int], tuple[list[str], int]] = TextCache()


def format_lines(document: Document, lines: range | None = None) -> list[Edit]:
    """Of the whole document by default."""
    if document.not_text:
        return []
    wanted = lines or range(len(document.buffer.lines))
    return [
        _edit(number, old, new)
        for number, new in _Formatter(document).lines(wanted)
        if number in wanted and new != (old := document.buffer.lines[number])
    ]


def _edit(number: int, old: str, new: str) -> Edit:
    """As small as one edit can be, so that the cursor and marks stay."""
    start = len(commonprefix([old, new]))  # noqa: RUF071 - these are not paths
    kept = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    return Edit(Range(Position(number, start), Position(number, len(old) - kept)), new[start : len(new) - kept])


class _Formatter:
    def __init__(self, document: Document) -> None:
        self._document, self._lines = document, document.buffer.lines
        self._levels: dict[Statement, int] = {}

    def lines(self, wanted: range) -> Iterator[tuple[int, str]]:
        number, depth = self._statement_start(wanted.start), 0
        while number < min(wanted.stop, len(self._lines)):
            checkpoint()
            line = self._lines[number]
            mark = int(number == 0 and self._document.buffer.has_byte_order_mark)
            text = line[mark:].lstrip(_BLANKS)
            statement = self._first_on(number)
            starts = self._line_of(statement) == number
            if statement.kind is Kind.RESOURCES or (starts and statement.kind is Kind.SEPARATOR) or _is_odd(text):
                yield number, line
            else:
                spaced, depth = _spaced_line(text, 0 if starts else depth)
                indent = self._indent(number, statement, starts, text) if text else ""
                yield number, line[:mark] + (line[mark : len(line) - len(text)] if indent is None else indent) + spaced
            number += 1

    def _indent(self, number: int, statement: Statement, starts: bool, text: str) -> str | None:
        """None where braces do not balance or nest too deeply: the indentation is then the only clue to the tree."""
        region = statement.region_after
        assert region
        if not region.section.balanced or region.section.too_deep:
            return None
        if starts:
            return " " * self._level(statement)
        if number >= self._line_of(statement) + statement.line_count:  # a comment between statements
            following = self._document.statement_after(statement)
            leads_label = following and following.kind is Kind.LABEL
            return " " * (self._level(following) if following and leads_label else self._inside(region))
        first = self._statement_start(self._line_of(statement))
        if _is_odd(self._lines[first].lstrip(_BLANKS)):  # which stays where it is
            return None
        offset = _width(self._lines[number]) - _width(self._lines[first])  # its author may have lined it up
        if offset <= 0:
            offset = 0 if _LEVEL_WITH_ITS_OP.match(text) else _STEP
        return " " * (self._level(statement) + offset)

    def _level(self, statement: Statement) -> int:
        """The indentation of the line that it starts on."""
        if statement not in self._levels:
            node, first = statement.node, self._first_on(self._line_of(statement))
            if node is None:
                level = 0
            elif first is not statement:
                level = self._level(first)
            elif node.head is not statement:
                level = self._level(node.head)
            else:
                level = max(0, self._inside(node.region) - _STEP * (statement.kind is Kind.LABEL))
            self._levels[statement] = level
        return self._levels[statement]

    def _inside(self, region: Region) -> int:
        return self._level(region.owner.head) + _STEP if region.owner else 0

    def _first_on(self, number: int) -> Statement:
        """The statement that holds the line's first token, or else the one before the line."""
        line = self._lines[number]
        return self._document.statement_at(
            Position(number, len(line) - len(line.removeprefix(BYTE_ORDER_MARK).lstrip()))
        )

    def _line_of(self, statement: Statement) -> int:
        return self._document.buffer.line_of(statement.order)

    def _statement_start(self, number: int) -> int:
        """The nearest line at or above it that begins with a statement, where no bracket is open."""
        while 0 < number < len(self._lines) and (above := self._line_of(self._first_on(number))) < number:
            number = max(0, above)
        return number


def _is_odd(text: str) -> bool:
    """Its code has a character that only looks like a blank, or that MLIR refuses."""
    return not text.isprintable() and (not text.startswith(code_of(text)) or next(strays_in(text), None) is not None)


def _width(line: str) -> int:
    line = line.removeprefix(BYTE_ORDER_MARK)
    return len(line[: len(line) - len(line.lstrip(_BLANKS))].expandtabs(_STEP))


def _spaced_line(text: str, depth: int) -> tuple[str, int]:
    """Takes and returns the number of open brackets. A comment, and the gap before it, stay as they are."""
    code = code_of(text)
    comment, bare = text[len(code) :], code.rstrip(_BLANKS)
    if not bare or bare != bare.rstrip() or (not comment and bare != code and bare.count('"') % 2):
        return text, depth
    masked, names, location = mask(bare)
    pieces, depth = _spaced(masked, depth)
    spaced = "".join(piece + name for piece, name in zip(pieces, (*names, ""), strict=True))
    spaced += f" {_spaced(location, 0)[0][0]}" if location else ""
    return spaced + ((code[len(bare) :] or " ") + comment if comment else ""), depth


def _spaced(masked: str, depth: int, inner: bool = False) -> tuple[list[str], int]:
    """The text between the value names."""
    if (key := (masked, depth)) in _spacings:
        return _spacings[key]
    pieces, before, at, is_label = [list[str]()], "", 0, masked.startswith("^")
    while found := _TOKEN.match(masked, at):
        token, at = found[2], found.end()
        spaced = [token]
        if found["body"] and token[1:].partition(".")[0] not in DIALECTS:  # which may read its own blanks
            at = bracket_end(masked, at) or len(masked)
            spaced = _around_names(masked[found.start(2) : at])
        elif found["body"] and not inner and (end := bracket_end(masked, at)):  # apart, since long types repeat
            first, *more = _spaced(masked[at:end], 0, inner=True)[0]
            spaced, at = [token + first, *more], end
        elif found["body"]:
            inner = True  # after one that is unclosed, each would be searched to the line's end
        elif "%" in token:
            spaced = _around_names(token)
        gap = _gap(before, token, masked[at : at + 1], at_top=not depth and not is_label) if before else ""
        first, *more = spaced
        pieces[-1] += (found[1][:1] and " " if gap is None else gap, first)
        pieces += ([each] for each in more)
        depth = max(0, depth + (token in ("(", "[", "{", "<")) - (token in (")", "]", "}", ">")))
        before = token
    return _spacings.store(key, (["".join(piece) for piece in pieces], depth), len(masked))


def _around_names(token: str) -> list[str]:
    cuts = [found.start() for found in re.finditer(rf"{STRING}|%", token) if found[0] == "%"]
    return [token[start + 1 : stop] for start, stop in zip([-1, *cuts], [*cuts, None], strict=True)]


def _gap(before: str, token: str, following: str, at_top: bool) -> str | None:
    """What goes between two tokens. None where both a blank and none are usual."""
    if token in (",", ")", "]") or before in ("(", "["):
        return ""
    if before == "," or "=" in (before, token) or "->" in (before, token):
        return " "
    if before == ":":
        return None if token[0].isdigit() or token[0] == '"' else " "
    if token == ":":
        return " " if at_top and not following.isdigit() else None
    opens_region = token == "{" and not following and before not in ("<", "{")
    return " " if opens_region or (before == "}" and token[0].isalpha()) else None
