"""Resolves `!name<...>` and `#name<...>`: an alias, a known dialect's value, or a foreign one."""

from __future__ import annotations

import re
from typing import Any

from .. import hooks
from ..catalog import DIALECTS
from ..catalog.predicates import isa
from ..catalog.specs import ValueSpec
from ..ir.attributes import ForeignAttr
from ..ir.types import ForeignType
from ..problems import Code, InvalidError
from .cursor import Cursor
from .environment import Environment
from .lexical import SUFFIX, bracket_end
from .parameters import syntax_of

_HEAD = re.compile(rf"[!#]{SUFFIX}")
_UNKNOWN = {
    "#": "unknown attribute `{}` in dialect `{}`",
    "!": "unknown  type `{}` in dialect `{}`",  # with MLIR's two spaces
    "!gpu": "unknown gpu type: {}",
    "!llvm": "unknown LLVM type: {}",
}


def resolve(text: str, start: int, end: int, environment: Environment) -> Any:
    piece = text[start:end]
    try:
        return environment.memoised(("dialect", piece), len(piece), lambda: _resolve(piece, environment))
    except InvalidError as error:
        raise error.moved(start, end) from None


def _resolve(text: str, environment: Environment) -> Any:
    head = _HEAD.match(text)
    assert head
    sigil, (dialect, dot, _) = text[0], head[0][1:].partition(".")
    has_body = head.end() < len(text)
    if not dot and not has_body:
        if (value := environment.alias(text)) is None:
            raise InvalidError(head.span(), f"undefined symbol alias id '{dialect}'", Code.UNDEFINED_ALIAS)
        return value
    if has_body and bracket_end(text, head.end()) is None:
        raise InvalidError(head.span(), "unbalanced '<' character in pretty dialect name")
    if dialect not in DIALECTS:
        return _opaque(sigil, text)
    if dialect == "builtin":
        raise InvalidError(head.span(), f"dialect 'builtin' provides no {_noun(sigil)} parsing hook")
    cursor = Cursor(text if dot else text[:-1], environment, len(dialect) + 2)
    value = parse_named(cursor, sigil, dialect)
    if not cursor.at_end:
        raise cursor.error(f"unexpected text after {sigil}{dialect} {_noun(sigil)}")
    return value


def parse_named(cursor: Cursor, sigil: str, dialect: str) -> Any:
    """A mnemonic of this dialect, and its parameters."""
    start = cursor.position
    if sigil + dialect == "!llvm" and cursor.at_type() and not cursor.peek("token"):
        raise cursor.error("unexpected type, expected keyword")
    mnemonic = cursor.keyword()
    spec = cursor.environment.value(f"{sigil}{dialect}.{mnemonic}")
    if spec is None:
        raise cursor.error(_UNKNOWN.get(sigil + dialect, _UNKNOWN[sigil]).format(mnemonic, dialect), start)
    return _parse_parameters(cursor, spec)


def parse_stripped(cursor: Cursor, name: str) -> Any:
    """A value whose dialect and mnemonic may be left out, since only `name` can stand here."""
    start = cursor.position
    if not cursor.peek(name[0]) and not (name[0] == "!" and cursor.at_type()):
        spec = cursor.environment.value(name)
        assert spec, name
        return _parse_parameters(cursor, spec)
    value = cursor.type() if name[0] == "!" else cursor.attribute()
    if not value.foreign and not isa(value, name):
        detail = f": expected {name[1:]}, but found '{value}'" if name[0] == "!" else ""
        raise cursor.custom_error(f"invalid kind of {_noun(name[0])} specified{detail}", start)
    return value


def at_stripped(cursor: Cursor, name: str) -> bool:
    spec = cursor.environment.value(name)
    assert spec, name
    return cursor.peek(name[0]) or (syntax_of(spec, cursor).begins_at(cursor) if spec.format else cursor.peek("<"))


def _parse_parameters(cursor: Cursor, spec: ValueSpec) -> Any:
    start = cursor.position
    if parser := hooks.value_parser.get(spec.name):
        value = parser(cursor)
    elif spec.format or not spec.parameters:
        value = syntax_of(spec, cursor).parse(cursor)
    else:  # its syntax is hand-written upstream and not known here
        cursor.advance((cursor.peek("<") and bracket_end(cursor.text, start)) or start)
        return _opaque(spec.name[0], spec.name + cursor.text[start : cursor.token_end])
    try:
        for rule in () if value.foreign else hooks.value_rule.all(spec.name):
            rule(value, cursor)
    except InvalidError as error:
        raise cursor.error(error.problem.message, start, _code_of_rule(error)) from None
    return value


def _code_of_rule(error: InvalidError) -> Code:
    return Code.LIMIT if error.problem.code is Code.LIMIT else Code.SYNTAX


def _opaque(sigil: str, text: str) -> Any:
    return ForeignType(text) if sigil == "!" else ForeignAttr(text)


def _noun(sigil: str) -> str:
    return "type" if sigil == "!" else "attribute"
