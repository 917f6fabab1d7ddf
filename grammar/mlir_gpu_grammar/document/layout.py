"""Finds where statements start in one masked line, and which of its braces open regions, without parsing it.

This is how foreign ops are stepped over, and how the parser finds its feet after an error.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from .. import limits
from ..catalog import in_any_version
from ..syntax.lexical import NUMBER_RUN, STRING, SUFFIX, WORD, bracket_end


class Kind(IntEnum):  # which hashes faster than Enum
    OP = auto()  # up to its first region
    CLOSE = auto()  # from a region's `}` to the op's next region, or its end
    LABEL = auto()
    ALIAS = auto()
    RESOURCES = auto()
    SEPARATOR = auto()


class State(NamedTuple):
    """How a line leaves the statement that it ends in."""

    kind: Kind | None = None  # None between statements
    brackets: str = ""
    named: bool = False
    has_regions: bool | None = None  # None where the catalog does not say
    typed: bool = False  # it has had a `:`, as most complete statements do
    dangling: str = ""  # the last token, if that calls for more
    brace: bool = False  # it ends in a `{`, and the next line will tell what that opens
    surplus: int = 0  # open brackets past `_MOST_BRACKETS`


class Piece(NamedTuple):
    kind: Kind | None  # None if it continues the statement before
    column: int
    text: str
    first_name: int  # which of the line's value names are in it
    last_name: int
    opens: bool


class Layout(NamedTuple):
    previous_opens: bool
    pieces: tuple[Piece, ...]
    state: State


BETWEEN = State()

_MOST_BRACKETS = 4 * limits.NESTING  # more are only counted, since each state holds a copy
_HUGE = 50_000  # characters
_BARE_OPS = ("return", "call", "call_indirect", "constant", "module", "unrealized_conversion_cast", "yield")
_BARE = rf"(?:{'|'.join(_BARE_OPS)})(?![\w$.])"
_DOTTED = r"[A-Za-z_][\w$]*+\.[\w$.]*+"
_GENERIC = rf"{STRING}\s*\(\s*(?:[%)]|$)"
_NAMES = r"%(?:\s*:\s*\d+)?(?>\s*,\s*%(?:\s*:\s*\d+)?)*+"
_ASSIGNMENT = re.compile(rf"{_NAMES}\s*=\s*(?P<op>{_DOTTED}|{_BARE}|{_GENERIC})?")
_ONLY_NAMES = re.compile(_NAMES)
_NAMES_GO_ON = re.compile(rf"{_NAMES}\s*,$")
_OP_NAME = re.compile(rf"(?P<generic>{_GENERIC})|(?P<word>{WORD})\s*(?P<next>.?)")
_QUOTED_OP = re.compile(rf"{STRING}\s*\(")
_WHOLE_LABEL = re.compile(rf"\^{SUFFIX}\s*(?:\((?>{STRING}|[^^])*?\))?\s*:\s*(?:$|[}}^%]|{_DOTTED}|{_BARE}|{_GENERIC})")
_ALIAS = re.compile(rf"[#!]{SUFFIX}\s*=(?!=)")
# A flat pair of parentheses is one token: Triton prints structs of 500 fields on every line.
_TOKEN = re.compile(rf'\([^()\[\]{{}}"%]*+\)|{STRING}|\{{-#|->|{NUMBER_RUN}|[#!@^]?[\w$.]++|\S')
_NO_TOKEN = re.compile("[^!-~]*+")  # blanks, and characters that MLIR refuses
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_WANT_MORE = frozenset({",", "=", ":", "<", "(", "[", "->", "attributes", "to", "unwind", "llvm.br", "cf.br"})
_BEFORE_DICTIONARY = ("attributes", "=", "<", "[")


def lay_out(line: str, state: State) -> Layout:
    """`line` is not blank."""
    return _LineScan(line, state).run()


def _outer_tokens(line: str) -> Iterator[re.Match[str]]:
    """Without those inside a huge type or list, where no statement starts."""
    at = looked_to = 0
    while token := _TOKEN.search(line, at):
        yield token
        at = token.end()
        if at > looked_to and token[0] in ("<", "["):
            end = bracket_end(line, token.start())
            looked_to = end or len(line)
            if end and end - at > _HUGE and line.find("%", at, end) < 0:
                at = end - 1


class _LineScan:
    def __init__(self, line: str, state: State) -> None:
        self._line = line
        self._state = state
        self._pieces: list[Piece] = []
        self._names = 0
        self._previous = ""  # token
        self._open: Piece | None = None

    def run(self) -> Layout:
        previous_opens = self._state.brace and self._settle_brace()
        for number, token in enumerate((_TOKEN.finditer if len(self._line) < _HUGE else _outer_tokens)(self._line)):
            if self._state.kind is Kind.RESOURCES:
                self._open = self._open or Piece(None, 0, "", 0, 0, False)
                self._state = BETWEEN if "#-}" in self._line else self._state
                break
            if kind := self._starts(token, leads=not number):
                self._end_piece(token.start())
                self._open = Piece(kind, token.start(), "", self._names, 0, False)
                self._state = State(kind, named=kind is not Kind.OP, has_regions=None if kind in _OPS else False)
            self._open = self._open or Piece(None, 0, "", 0, 0, False)
            self._read(token)
            self._previous = token[0]
        self._end_piece(len(self._line))
        return Layout(previous_opens, tuple(self._pieces), self._state)

    def _settle_brace(self) -> bool:
        region = self._begins_region(0, own_line=True)
        self._state = BETWEEN if region else self._state._replace(brace=False, brackets=self._state.brackets + "{")
        return region

    def _end_piece(self, end: int, opens: bool = False) -> None:
        if piece := self._open:
            text = self._line[piece.column : end].rstrip()
            self._pieces.append(piece._replace(text=text, last_name=self._names, opens=opens))
        self._open = None

    def _read(self, token: re.Match[str]) -> None:
        text, state = token[0], self._state
        kind, brackets, named, has_regions, typed, _, _, surplus = state
        if text == "%":
            self._names += 1
        elif len(brackets) >= _MOST_BRACKETS and (text in ("(", "[", "{") or (surplus and text in _CLOSERS)):
            surplus += -1 if text in _CLOSERS else 1
        elif (
            text == "{"
            and has_regions is not False
            and "{" not in brackets
            and state.dangling not in _BEFORE_DICTIONARY
        ):
            if token.end() == len(self._line):
                self._state = state._replace(brace=True, dangling="")
                return
            if self._begins_region(token.end(), own_line=False):
                self._end_piece(token.end(), opens=True)
                self._state = BETWEEN
                return
            brackets += text
        elif text in ("(", "[", "{"):
            brackets += text
        elif text in _CLOSERS:
            brackets = brackets[: brackets.rfind(_CLOSERS[text])] if _CLOSERS[text] in brackets else brackets
        elif text == ":" and not brackets:
            if kind is Kind.LABEL:
                self._end_piece(token.end())
                self._state = BETWEEN
                return
            typed = named
        elif not named and (text[0] in '"_' or text[0].isalpha()):
            spec = in_any_version(text) or ("." not in text and in_any_version(f"func.{text}"))
            named, has_regions = True, bool(spec.regions) if spec and not spec.unchecked else None
        self._state = State(
            kind, brackets, named, has_regions, typed, text if text in _WANT_MORE else "", False, surplus
        )

    def _starts(self, token: re.Match[str], leads: bool) -> Kind | None:
        """At the start of a line, some things are so plainly a statement that they end an unclosed bracket."""
        text, at, state = token[0], token.start(), self._state
        if text == "}":
            return None if "{" in state.brackets else Kind.CLOSE
        if text == "{-#":
            return Kind.RESOURCES
        settled = not state.brackets and not state.dangling
        if text[0] in "#!" and (state.kind is None or (leads and (settled or not at))) and _ALIAS.match(self._line, at):
            return Kind.ALIAS
        if state.kind is None:
            return Kind.LABEL if text[0] == "^" else Kind.OP
        if not leads and not settled:
            return None
        if text[0] == "^":
            return Kind.LABEL if _WHOLE_LABEL.match(self._line, at) or (leads and settled) else None
        starts = self._names_start(at, leads, settled) if text == "%" else self._op_starts(at, leads, settled)
        return Kind.OP if starts else None

    def _names_start(self, at: int, leads: bool, settled: bool) -> bool:
        if not self._state.named and self._state.dangling == ",":
            return False
        if assignment := _ASSIGNMENT.match(self._line, at):
            operand_follows = self._line.startswith("%", assignment.end())
            return bool(assignment["op"]) or (leads and settled and not operand_follows)
        return leads and settled and self._state.typed and bool(_NAMES_GO_ON.match(self._line, at))

    def _op_starts(self, at: int, leads: bool, settled: bool) -> bool:
        name = _OP_NAME.match(self._line, at)
        if not name or not self._state.named or name["next"] in ("=", ","):
            return False
        if name["generic"]:
            return leads or self._state.typed
        word = name["word"]
        if word == "return" or in_any_version(word):
            return name["next"] != "}" or "{" not in self._state.brackets
        if word == "module" and settled and name["next"] in ("@", "{") and self._previous == "}":
            return True
        return leads and settled and ("." in word or (word in _BARE_OPS and name["next"] != "("))

    def _begins_region(self, at: int, own_line: bool) -> bool:
        """Whether what follows a `{` is a statement, as opposed to an attribute's name."""
        line, state = self._line, self._state
        at = _NO_TOKEN.match(line, at).end()  # type: ignore[union-attr]
        likely = own_line and not state.brackets and state.has_regions is True
        if line.startswith("^", at) or _QUOTED_OP.match(line, at):
            return True
        if line.startswith("%", at):
            assignment = _ASSIGNMENT.match(line, at)
            likely |= own_line and state.brackets == "(" and bool(_ONLY_NAMES.fullmatch(line, at))
            return likely or bool(assignment and (assignment["op"] or own_line))
        name = _OP_NAME.match(line, at)
        if not name or name["next"] in ("=", ","):
            return False
        word = name["word"]
        if name["next"] == "}" and state.kind is Kind.CLOSE and self._previous == ")":
            return False  # the attributes after a generic op's regions, though one has an op's name
        if word in ("return", "yield") or (word in _BARE_OPS and name["next"] != "}") or in_any_version(word):
            return True
        if name["next"] == "}":
            return False
        if not name["next"]:
            in_region_list = state.brackets == "(" and state.has_regions is None
            is_body = not state.brackets and state.has_regions is True and state.kind is Kind.OP
            return (own_line and not state.brackets) or ("." in word and (in_region_list if own_line else is_body))
        return "." in word or (own_line and not state.brackets)


_OPS = (Kind.OP, Kind.CLOSE)
