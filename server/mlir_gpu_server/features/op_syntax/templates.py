"""An op's syntax as one string, from which its synopsis, its snippet and the part at the cursor are all read.

`%x` is an operand, `%x...` several, `$x` an attribute, `type(x)` a type, `^x` a block and `{x}` a region.
`«a»` is optional and `⟦a¦b⟧` a choice. `enum($x)` and `qualified($x)` are as in assembly formats.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from mlir_gpu_grammar import hooks
from mlir_gpu_grammar.catalog import Catalog, dialect_of
from mlir_gpu_grammar.catalog.specs import Argument, OpSpec
from mlir_gpu_grammar.dialects.nvvm import mma_syntax
from mlir_gpu_grammar.syntax.format import Node, Spacer, parse_format

from .handwritten import DIRECTIVES, IMPLIED, OPS

PART = re.compile(
    r"%(?P<operand>\w+)(?P<many>\.\.\.)?|(?:(?P<spelling>enum|qualified)\()?\$(?P<attribute>\w+)(?(spelling)\))"
    r"|(?<!\w)type\((?P<type>\w+)\)|\^(?P<block>\w+)|\{(?P<region>\w+)\}"
    r"|(?P<dictionary>attr-dict|keyword-dict|prop-dict|generic-dict|keyed-list)"
)
_KEYED_PROPERTIES = "2026-11"
_DICTIONARIES = {"attr-dict": "attr-dict", "attr-dict-with-keyword": "keyword-dict", "prop-dict": "prop-dict"}


class Template(NamedTuple):
    text: str  # what follows the op's name
    generic: bool
    keys: dict[str, dict[str, str]]  # for each kind of dictionary, the op's own attributes that go there, by key


@cache
def template_of(spec: OpSpec, catalog: Catalog, generic: bool = False) -> Template:
    """An op that has no custom form gets its generic one."""
    if generic or not (spec.format or spec.name in OPS):
        return Template(_generic(spec), True, {"generic-dict": {name: name for name in spec.attributes}})
    if hooks.op_parser.get(spec.name) and spec.name in OPS:
        text = OPS[spec.name]
        if "cooperative" not in spec.attributes:
            text = text.replace("«cooperative» ", "")
        placed = IMPLIED | set(re.findall(r"\w+", text))
    else:
        root = parse_format(spec.format)
        text = _text(root, spec)
        placed = frozenset(node.text for node in root.walk() if node.kind == "variable")
    sizes = {operand.sizes for operand in spec.operands.values()}
    left = {name: name for name in spec.attributes if name not in placed and name not in sizes}
    if "keyed-list" in text and catalog.since(_KEYED_PROPERTIES):
        return Template(text, False, {"keyed-list": {key: n for key, n in mma_syntax.PROPERTIES.items() if n in left}})
    if "prop-dict" in text:
        return Template(text, False, {"prop-dict": left})
    closed = catalog.strict(dialect_of(spec.name)) and not spec.handwritten_syntax
    return Template(text, False, {} if closed else {"attr-dict": left, "keyword-dict": left})


def short_brackets(declared: Argument, catalog: Catalog) -> tuple[str, str]:
    """What an op's own syntax puts around this attribute's value, as in `overflow<nsw>` and `<cta>`."""
    constraint = declared.constraint
    spec = catalog.value(constraint.syntax) if constraint.syntax.startswith("#") else None
    if constraint.keyword or (spec and not constraint.enum and spec.format.startswith("`<`")):
        return f"{constraint.keyword}<", ">"
    return "", ""


def dictionary_brackets(kind: str, catalog: Catalog) -> tuple[str, str]:
    if kind == "prop-dict" and catalog.since(_KEYED_PROPERTIES):
        return "<", ">"
    brackets = {"attr-dict": ("{", "}"), "keyword-dict": ("attributes {", "}"), "keyed-list": ("", "")}
    return brackets.get(kind, ("<{", "}>"))


def _generic(spec: OpSpec) -> str:
    blocks = f"[{', '.join(f'^{name}' for name in spec.successors)}]" * bool(spec.successors)
    regions = f" ({', '.join(f'{{{name}}}' for name in spec.regions)})" * bool(spec.regions)
    return f"({_all_operands(spec)}){blocks} generic-dict{regions} : (type(operands)) -> (type(results))"


def _all_operands(spec: OpSpec) -> str:
    """An optional one takes its comma along."""
    texts, any_required = [], False
    for at, (name, operand) in enumerate(spec.operands.items(), 1):
        text = ", " * any_required + f"%{name}" + "..." * (operand.arity == "*")
        if operand.arity == "?":
            text = f"«{text}{', ' * (not any_required and at < len(spec.operands))}»"
        texts.append(text)
        any_required |= operand.arity != "?"
    return "".join(texts)


def _text(node: Node, spec: OpSpec) -> str:
    spacer = Spacer()
    for child in node.children:
        if child.kind == "literal":
            spacer.literal(child.text.replace("\n", " "))
        else:
            spacer.value(_element(child, spec, grouped=node.kind == "branch"))
    return spacer.text().strip()


def _element(node: Node, spec: OpSpec, grouped: bool = False) -> str:
    """What may be absent is marked so, unless it is `grouped` with other optional text."""
    first = node.children[0] if node.children else node
    match node.kind:
        case "group":
            taken, other, *_ = (*(_text(each._replace(kind="branch"), spec) for each in node.children), "")
            return f"⟦{taken}¦{other}⟧" if taken and other else f"«{taken or other}»"
        case "oilist":
            return " ".join(f"«{_text(clause._replace(kind='branch'), spec)}»" for clause in node.children)
        case "custom":
            text = DIRECTIVES.get(f"{dialect_of(spec.name)}.{node.text}") or DIRECTIVES.get(node.text, "")
            return text.format(*map(_name, node.children))
        case "functional-type":
            return "(type({})) -> (type({}))".format(*map(_name, node.children))
        case "type":
            return f"type({_name(first)})"
        case "qualified" | "enum":
            return _element(first, spec, grouped).replace(f"${first.text}", f"{node.kind}(${first.text})")
        case "operands":
            return _all_operands(spec)
        case "variable":
            return _variable(node.text, spec, grouped)
    return _DICTIONARIES[node.kind]


def _variable(name: str, spec: OpSpec, grouped: bool) -> str:
    if name in spec.regions:
        return f"{{{name}}}"
    if name in spec.successors:
        return f"^{name}"
    if declared := spec.operands.get(name):
        text = f"%{name}" + "..." * (declared.arity == "*")
    elif (declared := spec.attributes[name]).constraint.syntax == "unit":
        return ""  # its keyword is a literal beside it
    else:
        text = f"${name}"
    return f"«{text}»" if declared.arity == "?" and not grouped else text


def _name(node: Node) -> str:
    return _name(node.children[0]) if node.children else node.text or node.kind
