"""Snippets of an op's required syntax, whose placeholders start out as examples that parse."""

from __future__ import annotations

import re
from functools import cache
from itertools import count

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import Argument, OpSpec, Parameter, ValueSpec
from mlir_gpu_grammar.ir.types import I64
from mlir_gpu_grammar.syntax.format import Node, Spacer, parse_format
from mlir_gpu_grammar.syntax.probe import enum_behind

from ..op_syntax.cases import accepted_cases, case_attribute
from ..op_syntax.samples import plain_environment, sample_types
from ..op_syntax.templates import PART, dictionary_brackets, short_brackets, template_of

_HOLE = "\1"  # stands for a placeholder's number, until all are there
_OPTIONAL = re.compile(r"«([^«»]*)»")
_CHOICE = re.compile(r"⟦([^¦]*)¦[^⟧]*⟧")
_SLACK = re.compile(r"(?<=[(\[ ]) +| +(?=[,)\]])|, \.\.\.")
_MAP = "affine_map<(d0) -> (d0)>"
_EXAMPLES = {
    "array": "[]",
    "string": '""',
    "type": "i32",
    "symbolref": "@name",
    "symbol name": "@name",
    "#affine map": _MAP,
    "#typed": "0 : i32",
    "#string": '""',
    "#array": "[]",
    "#dictionary": "{}",
    "#flat symbol": "@name",
    "ranked memref": "memref<4xf32>",
    "vector": "vector<4xf32>",
}
# Where an op's parser asks more of a part than its constraint says. `*` stands for any op.
_OWN_EXAMPLES = {
    ("*", "map"): _MAP,
    ("*", "intrin"): '"llvm.name"',
    ("*", "indexing_maps"): f"[{_MAP}]",
    ("*", "container"): "!llvm.struct<(i32, i32)>",
    ("llvm.mlir.constant", "value"): "0 : i32",
    ("memref.global", "type"): "memref<4xf32>",
    **{("memref.dma_start", name): "memref<4xf32>" for name in ("source", "target", "tag")},
    **{(f"nvvm.mma{kind}.sync", f"operand{side}"): "vector<2xf16>" for kind in ("", ".sp") for side in "ABC"},
    **{(f"vector.transfer_{kind}", "base"): "memref<4xf32>" for kind in ("read", "write")},
    **{("vector.transfer_read", name): "vector<4xf32>" for name in ("vector", "result")},
    **{("vector.from_elements", name): "vector<1xf32>" for name in ("dest", "result")},
    ("vector.to_elements", "source"): "vector<1xf32>",
    **{
        (f"amdgpu.ds_{name}", "base"): "memref<1x!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>"
        for name in ("barrier_init", "barrier_poll_state", "barrier_arrive", "async_barrier_arrive")
    },
}


def hole(*examples: str) -> str:
    """A placeholder, or a choice. `numbered` finishes the snippet."""
    if len(examples) == 1:
        return f"${{{_HOLE}:" + re.sub(r"[$}\\]", r"\\\g<0>", examples[0]) + "}"
    return f"${{{_HOLE}|" + ",".join(re.sub(r"[,|\\]", r"\\\g<0>", each) for each in examples) + "|}"


def numbered(snippet: str) -> str:
    numbers = count(1)
    return re.sub(_HOLE, lambda _: str(next(numbers)), snippet)


@cache
def op_snippet(spec: OpSpec, catalog: Catalog, generic: bool, named: bool) -> str:
    """What follows the op's name. If its result is `named`, the syntax for an optional result is there too."""
    template = template_of(spec, catalog, generic)
    wants_result = named and all(result.arity for result in spec.results.values())

    def required(group: re.Match[str]) -> str:
        parts = list(PART.finditer(group[1]))
        gives_result = group[1] == "async" or any(part["type"] in (*spec.results, "results") for part in parts)
        return group[1] if wants_result and gives_result and spec.results else ""

    text = _CHOICE.sub(r"\1", template.text)
    while "«" in text:
        text = _OPTIONAL.sub(required, text)
    text = re.sub(r"-> \((type\(\w+\))\)", lambda found: f"-> {found[1]}", text)
    operands = [part["operand"] for part in PART.finditer(text) if part["operand"]]

    def types(name: str) -> str:
        names = [name] if name in operands or name not in spec.operands else []
        if name in ("operands", "results") and name not in spec.operands | spec.results:
            names = [each for each in operands if each in spec.operands] if name == "operands" else [*spec.results]
        after_arrow = f"-> type({name})" in text
        if after_arrow and not wants_result:
            names = [each for each in names if each not in spec.results or not spec.results[each].arity]
        listed = ", ".join(_type(spec, each, catalog) for each in names)
        return f"({listed})" if len(names) != 1 and f"-> (type({name}))" in template.text else listed

    def example(part: re.Match[str]) -> str:
        if kind := part["dictionary"]:
            return _dictionary(spec, kind, template.keys.get(kind, {}), catalog)
        if name := part["attribute"]:
            quoted = text[part.start() - 1 : part.start()] == '"'
            return attribute_value(spec, name, catalog, "enum" if quoted else part["spelling"] or "short")
        if part["type"]:
            return types(part["type"])
        return "{\n\t" + hole("") + "\n}" if part["region"] else hole(part[0].removesuffix("..."))

    snippet = _SLACK.sub("", PART.sub(example, text)).strip()
    return numbered(snippet if snippet.startswith("(") or not snippet else f" {snippet}")


def attribute_value(spec: OpSpec, name: str, catalog: Catalog, spelling: str = "qualified") -> str:
    """`spelling` is "qualified" as in a dictionary, "short" as in an op's own syntax, or "enum" for a bare keyword."""
    short = spelling != "qualified"
    if name == "sym_name":  # which not every symbol declares
        return hole("@name" if short else '"name"')
    declared = spec.attributes[name]
    constraint = declared.constraint
    if own := _own_example(spec, name):
        return hole(own)
    if enum := enum_behind(declared, plain_environment(catalog)):
        cases = [case for case in accepted_cases(spec, name, catalog, {}) if case]
        keywords = hole(*map(enum.written, cases))
        if short:
            return keywords.join(short_brackets(declared, catalog)) if spelling == "short" else keywords
        if constraint.enum:
            return hole(*(case_attribute(declared, case, catalog).text for case in cases))
        opener, _, closer = case_attribute(declared, cases[0], catalog).text.rpartition(enum.written(cases[0]))
        return opener + keywords + closer
    if constraint.syntax.startswith("#") and (value := catalog.value(constraint.syntax)):
        return value_snippet(value, catalog).removeprefix(value.name * short) or value.name
    return _plain_value(declared, short)


def value_snippet(spec: ValueSpec, catalog: Catalog) -> str:
    """A dialect's type or attribute with its required parameters. It is not `numbered` yet."""
    spacer = Spacer()
    for node in parse_format(spec.format).children:
        if node.kind == "literal":
            spacer.literal(node.text)
        elif node.kind != "group":
            spacer.value(_parameters(spec, node, catalog))
    body = spacer.text().strip()
    if body and not body.startswith("<"):
        dialect, _, mnemonic = spec.name.partition(".")
        return f"{dialect}<{mnemonic} {body}>"
    return spec.name + body


def _parameters(spec: ValueSpec, node: Node, catalog: Catalog) -> str:
    names = {part.text for part in node.walk() if part.kind == "variable"} or spec.parameters
    parameters = [each for each in spec.parameters.values() if each.name in names]
    if node.kind != "struct":
        return ", ".join(_parameter(each, catalog) for each in parameters)
    return ", ".join(f"{each.name} = {_parameter(each, catalog)}" for each in parameters if each.required) or hole("")


def _parameter(parameter: Parameter, catalog: Catalog) -> str:
    if parameter.kind == "enum":
        enum = catalog.enum(parameter.detail)
        return hole(*(enum.written(case) for case in enum.cases if case))
    if "." in parameter.detail and (inner := catalog.value(parameter.detail)) and parameter.arity != "*":
        return value_snippet(inner, catalog)
    examples = {"attribute": f"#{parameter.name}", "integer": "1", "bool": "true", "string": '""', "type": "i32"}
    return hole(_EXAMPLES.get(parameter.detail) or examples.get(parameter.kind, parameter.name))


def _plain_value(declared: Argument, short: bool) -> str:
    constraint = declared.constraint
    if constraint.parsed_as == "#bool" or constraint.type == "i1":
        return hole("true", "false")
    if constraint.syntax.startswith("array i"):
        return f"[{hole('0')}]" if short else f"array<{constraint.syntax.split()[1]}: {hole('0')}>"
    if constraint.type or constraint.parsed_as == "#integer":
        number = hole("0.0" if constraint.parsed_as == "#float" else "0")
        return number if short and constraint.type else f"{number} : {constraint.type or I64}"
    return hole(_EXAMPLES.get(constraint.syntax or constraint.parsed_as, "0"))


def _dictionary(spec: OpSpec, kind: str, keys: dict[str, str], catalog: Catalog) -> str:
    opener, closer = dictionary_brackets(kind, catalog)
    entries = [entry(spec, key, name, catalog, "{" not in opener) for key, name in keys.items()]
    required = [text for text, name in zip(entries, keys.values(), strict=True) if spec.attributes[name].required]
    if kind == "generic-dict" and "AttrSizedOperandSegments" in spec.traits:
        required.append(segment_sizes(spec))
    return opener + ", ".join(required) + closer if required else ""


def entry(spec: OpSpec, key: str, name: str, catalog: Catalog, keyed: bool) -> str:
    """A `keyed` list, unlike a dictionary, has its values in their short form."""
    if spec.attributes[name].constraint.syntax == "unit":
        return key
    return f"{key} = {attribute_value(spec, name, catalog, 'enum' if keyed else 'qualified')}"


def segment_sizes(spec: OpSpec) -> str:
    sizes = ", ".join(str(int(operand.arity != "?")) for operand in spec.operands.values())
    return f"operandSegmentSizes = array<i32: {hole(sizes)}>"


def _type(spec: OpSpec, name: str, catalog: Catalog) -> str:
    declared = (spec.operands | spec.results).get(name)
    if own := _own_example(spec, name):
        return hole(own)
    if not declared:
        return hole("i32")
    samples = sample_types(declared.constraint, catalog)
    value = catalog.value(declared.constraint.syntax) if declared.constraint.syntax else None
    return hole(str(samples[0])) if samples else value_snippet(value, catalog) if value else hole("type")


def _own_example(spec: OpSpec, name: str) -> str | None:
    return _OWN_EXAMPLES.get((spec.name, name)) or _OWN_EXAMPLES.get(("*", name))
