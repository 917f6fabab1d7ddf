"""An op's syntax, written for people."""

from __future__ import annotations

import re
from functools import cache

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import OpSpec

from .templates import PART, dictionary_brackets, short_brackets, template_of

_MOST_OPTIONAL_KEYS = 10  # `llvm.func` has over fifty
_MARKS = str.maketrans({"«": "[", "»": "]", "⟦": "(", "⟧": ")", "¦": " | "})


@cache
def syntax_of(spec: OpSpec, catalog: Catalog, generic: bool = False) -> str:
    """`%x` is an operand, `$x` an attribute, and what stands in `[...]` after a space is optional."""
    template = template_of(spec, catalog, generic)

    def shown(part: re.Match[str]) -> str:
        if kind := part["dictionary"]:
            return _dictionary(spec, template.keys.get(kind, {}), *dictionary_brackets(kind, catalog))
        if name := part["attribute"]:
            short = name in spec.attributes and not part["spelling"]
            return f"${name}".join(short_brackets(spec.attributes[name], catalog) if short else ("", ""))
        return "{ ... }" if part["region"] else part[0]

    text = re.sub(r"«\s*»", "", PART.sub(shown, template.text))
    results = ", ".join(f"%{name}" + "..." * (each.arity == "*") for name, each in spec.results.items())
    if results:
        results = f"«{results} =» " if all(each.arity for each in spec.results.values()) else f"{results} = "
    name = f'"{spec.name}"' if template.generic else spec.name + " " * (not template.text.startswith("("))
    return " ".join(f"{results}{name}{text}".translate(_MARKS).split())


def _dictionary(spec: OpSpec, keys: dict[str, str], opener: str, closer: str) -> str:
    required, optional = list[str](), list[str]()
    for key, name in keys.items():
        declared = spec.attributes[name]
        entry = key if declared.constraint.syntax == "unit" else f"{key} = ${name}"
        (required if declared.required else optional).append(entry)
    if len(optional) > _MOST_OPTIONAL_KEYS:
        optional[_MOST_OPTIONAL_KEYS:] = ["..."]
    if not required:
        return f"«{opener}{', '.join(optional)}{closer}»" if optional else ""
    return opener + ", ".join(required) + "".join(f" «, {entry}»" for entry in optional) + closer
