"""Loads the lark grammars. Working out their tables takes longer than reading a small file, so lark keeps them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import Lark


def load_grammar(name: str, **options: Any) -> Lark:
    """The tables go beside Python's own compiled files, since a shared folder is no place to unpickle from."""
    source = Path(__file__).with_name(f"{name}.lark")
    tables = source.with_name("__pycache__") / f"{name}.tables"
    with suppress(OSError):  # lark does without, where it cannot write
        tables.parent.mkdir(exist_ok=True)
    return Lark(source.read_text(encoding="utf-8"), parser="lalr", lexer="basic", cache=str(tables), **options)
