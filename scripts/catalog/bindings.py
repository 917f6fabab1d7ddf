"""Reads signatures and enums from MLIR's generated Python bindings, for versions whose records no package ships.

The bindings name operands and attributes, but give no syntax and no type constraints: the `.toml` overlays add those.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from .definitions import Entry, compact

INHERITED = "_"  # in place of a constraint: the one that this name had in the version before
_UNNAMED = re.compile(r"(?:operand|result)\d+")
_DOCSTRING = re.compile(r'r""".*?"""', re.DOTALL)
_PROPERTY = re.compile(r"@builtins\.property\s+def (\w+)\(self\) -> (.*?):\n(.*?)(?=\n\s*@|\Z)", re.DOTALL)
_ENUM_ATTRIBUTE = re.compile(
    r'register_attribute_builder\("(?:\w+\.)?(\w+)".*\n.*\n.*parse\(f\'#(\w+)([.<])(\w+)([< ])\{str\(x\)\}'
)


def signatures(source: str) -> dict[str, Entry]:
    classes = _DOCSTRING.sub("", source).split("\nclass ")
    named = ((re.search(r'OPERATION_NAME = "(.*)"', text), text) for text in classes if "OpAdaptor" not in text[:200])
    return {name[1]: _signature(text.split("\ndef ")[0]) for name, text in named if name}


def _signature(text: str) -> Entry:
    entry: dict[str, dict[str, str]] = {"operands": {}, "attributes": {}, "results": {}}
    for name, annotation, body in _PROPERTY.findall(text):
        if table := next((table for table in ("operands", "results") if f"self.operation.{table}" in body), None):
            many = annotation.endswith("List") or re.search(rf"_get_op_results_or_values\({name}\)", text)
            arity = "*" if many else "?" if annotation.startswith("_Optional") else ""
            entry[table][name] = INHERITED + arity
        elif attribute := re.search(r'attributes\["(\w+)"\]|"(\w+)" in self', body):
            name = attribute[1] or attribute[2]
            builder = re.search(rf'attributes\["{name}"\] = \(\w+ if \(\n.*\n.*contains\(\'(?:\w+\.)?(\w+)', text)
            optional = annotation.startswith(("_Optional", "bool")) or re.search(
                rf"is not None: attributes\[\"{name}\"", text
            )
            kind = "UnitAttr" if annotation == "bool" else builder[1] if builder else INHERITED
            entry["attributes"][name] = kind + "?" * bool(optional)
    return entry


def op_changes(ops: Mapping[str, Entry], earlier: Mapping[str, Entry], known: set[str]) -> dict[str, Entry]:
    """`known` has the names of the constraints that an attribute may be given."""
    changes = {}
    for name, now in ops.items():
        before = earlier.get(name, {})
        change: Entry = {} if name in earlier else {"unchecked": True}
        for table in ("operands", "results"):
            spelled = {key.rstrip("_"): key for key in before.get(table, {})}  # Python's keywords get a `_`
            values = {spelled.get(key.rstrip("_"), key): value for key, value in now[table].items()}
            named = {key: value for key, value in before.get(table, {}).items() if not _UNNAMED.fullmatch(key)}
            if _arities(values) != _arities(named):
                change[table] = values
        attributes = before.get("attributes", {})
        added = {key: _if_known(kind, known) for key, kind in now["attributes"].items() if key not in attributes}
        # Bindings leave out the properties that are not attributes.
        gone = (key for key, kind in attributes.items() if key not in now["attributes"] and "Prop = " not in kind)
        if changed := added | dict.fromkeys(gone, False):
            change["attributes"] = changed
        changes[name] = change
    return compact(changes)


def _arities(values: Mapping[str, str]) -> list[tuple[str, bool, bool]]:
    return [(name, "?" in text, "*" in text) for name, text in values.items()]


def _if_known(kind: str, known: set[str]) -> str:
    return kind if kind.rstrip("?") in known else INHERITED + "?" * kind.endswith("?")


def enums(source: str, dialect: str) -> dict[str, Entry]:
    found = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            text = ast.get_source_segment(source, node) or ""
            keywords = dict(re.findall(r'if self is \w+\.(\w+):\n\s+return "(.*)"', text))
            numbers = dict(re.findall(r"^    (\w+) = (-?\d+)$", text, re.MULTILINE))
            separator = re.search(r'return "(.*)"\.join', text)
            cases = {keywords[symbol]: int(number) for symbol, number in numbers.items() if symbol in keywords}
            entry = {"summary": ast.get_docstring(node), "cases": cases, "separator": separator and separator[1]}
            found[f"{dialect}.{node.name}"] = compact(entry)
    return found


def enum_attributes(source: str, dialect: str) -> dict[str, tuple[str, str]]:
    """The constraint's name and the format of each attribute that wraps an enum."""
    return {
        f"{dialect}.{mnemonic}": (constraint, "`<` $value `>`" if opener == "<" else "$value")
        for constraint, owner, _, mnemonic, opener in _ENUM_ATTRIBUTE.findall(source)
        if owner == dialect
    }


def enum_changes(source: str, dialect: str, earlier: Mapping[str, Any]) -> dict[str, dict[str, Entry]]:
    """`earlier` has the dialect's tables in the version before."""
    changes: dict[str, dict[str, Entry]] = {"enums": {}, "attributes": {}, "constraints": {}}
    found = enums(source, dialect)
    for name, enum in found.items():
        before = earlier["enums"].get(name)
        if before is None:
            changes["enums"][name] = enum | {"cpp_name": _cpp_name(name)}
        elif before["cases"] != enum["cases"]:
            changes["enums"][name] = {"cases": dict.fromkeys(before["cases"], False) | enum["cases"]}
    for name, (constraint, format_) in enum_attributes(source, dialect).items():
        enum_name = f"{dialect}.{constraint.removesuffix('Attr').rpartition('_')[2]}"
        if name in earlier["attributes"]:
            changes["attributes"][name] = {"format": format_} if _differs(earlier["attributes"][name], format_) else {}
        elif enum_name in found:
            changes["attributes"][name] = {"parameters": {"value": f"enum {enum_name}"}, "format": format_}
            test = f"isa(self, '#{name}')"
            changes["constraints"][constraint] = {
                "summary": found[enum_name]["summary"],
                "test": test,
                "syntax": f"#{name}",
            }
    return {table: compact(entries) for table, entries in changes.items()}


def _differs(attribute: Entry, format_: str) -> bool:
    return ("`<`" in attribute.get("format", "")) != ("`<`" in format_)


def _cpp_name(name: str) -> str:
    dialect, _, class_name = name.partition(".")
    return f"::mlir::{dialect.upper() if dialect in ('llvm', 'nvvm', 'rocdl') else dialect}::{class_name}"
