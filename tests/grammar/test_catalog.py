"""The catalog as a whole: every entry of every version is complete and usable."""

import subprocess
import sys
from pathlib import Path

import pytest

from mlir_gpu_grammar import hooks
from mlir_gpu_grammar.catalog import DIALECTS, VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.catalog.predicates import compiled, evaluate, isa
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.form import OpForm
from mlir_gpu_grammar.syntax.format import parse_format
from mlir_gpu_grammar.syntax.op_format import compiled_format
from mlir_gpu_grammar.syntax.parameters import syntax_of

ROOT = Path(__file__).parents[2]
SAMPLES = ("i32", "f16", "index", "vector<4xf32>", "memref<4xi8>", "!llvm.ptr<3>", "1 : i32", '"a"', "[1]", "@f")


def test_the_derived_files_are_what_the_script_makes(program, tmp_path):
    program("llvm-tblgen-22")
    program("mlir-opt-22")
    subprocess.run([sys.executable, "-m", "scripts.catalog", "22", "--checkout", tmp_path], cwd=ROOT, check=True)
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.json")]
    assert len(made) > 18
    assert [path for path in made if (tmp_path / path).read_bytes() != (ROOT / path).read_bytes()] == []


def syntax_faults(spec):
    parser, printer = hooks.op_parser.get(spec.name), hooks.op_printer.get(spec.name)
    if spec.unchecked:
        yield "is unchecked"
    elif (spec.format or spec.handwritten_syntax) and not (parser and printer) and not compiled_format(spec):
        yield f"has no {'printer' if parser else 'parser'}"
    elif spec.format and not parser:
        yield from format_faults(spec)


def format_faults(spec):
    root = parse_format(spec.format)
    read = [node for node in read_by(root) if node.kind != "type"]
    names, kinds = [node.text for node in read if node.kind == "variable"], {node.kind for node in read}
    for name in (*(() if "operands" in kinds else spec.operands), *spec.regions, *spec.successors):
        if names.count(name) != 1:
            yield f"reads ${name} {names.count(name)} times"
    if not kinds & {"attr-dict", "attr-dict-with-keyword"} and not spec.handwritten_syntax:
        yield "has no attr-dict"
    typed = [child for node in root.walk() if node.kind in ("type", "functional-type") for child in node.children]
    known = {child.text for child in typed} | set(spec.attributes)
    known |= {name for child in typed if child.kind != "variable" for name in getattr(spec, child.kind)}
    yield from (f"does not tell the type of ${name}" for name in untyped(spec, known))


def read_by(node):
    yield node
    for child in () if node.kind in ("type", "functional-type", "ref") else node.children:
        yield from read_by(child)


def untyped(spec, known):
    arguments = spec.operands | spec.results
    known |= {name for name, argument in arguments.items() if argument.constraint.only_type}
    known |= set(spec.results if hooks.result_types.get(spec.name) else ())
    alike = [set(relation.same) for relation in spec.relations]
    alike += [set(arguments)] * ("SameOperandsAndResultType" in spec.traits)
    alike += [set(spec.operands)] * ("SameTypeOperands" in spec.traits)
    for _ in arguments:
        known |= {name for names in alike if names & known for name in names}
        known |= {relation.target for relation in spec.relations if relation.source in known}
    return [name for name in arguments if name not in known]


def constraint_faults(spec, version, samples):
    arguments = spec.operands | spec.attributes | spec.results
    for name, argument in arguments.items():
        constraint = argument.constraint
        compiled(constraint.test)
        for sample in samples[name in spec.attributes]:
            constraint.holds(sample)
        if constraint.builds and not constraint.holds(constraint.only_type):
            yield f"${name} fails the constraint that builds it"
        if constraint.parsed_as and constraint.builds and not isa(constraint.only_type, constraint.parsed_as):
            yield f"${name} is parsed as another kind"
        if constraint.enum:
            catalog(version).enum(constraint.enum)
        elif constraint.syntax[:1] in ("!", "#") and not catalog(version).value(constraint.syntax):
            yield f"${name} is a {constraint.syntax}, which is not there"
        OpForm(spec.name, spec).default(name)
    for relation in spec.relations:
        compiled(relation.test or "True")
        for sample in samples[0]:
            evaluate(relation.by or "self", sample)
        for name in {*relation.same, relation.source, relation.target} - {"", *arguments}:
            yield f"relates ${name}, which it lacks"
    for name in set(spec.forwards.values()) - spec.operands.keys():
        yield f"forwards ${name}, which it lacks"


def value_faults(spec, cursor):
    if hooks.value_parser.get(spec.name):
        return
    if spec.parameters and not spec.format:
        yield "has no parser"
    syntax_of(spec, cursor)
    nodes = list(parse_format(spec.format).walk())
    named = {node.text for node in nodes if node.kind == "variable"}
    for name in named - spec.parameters.keys():
        yield f"reads ${name}, which it lacks"
    for node in nodes:
        if node.kind == "custom" and not hooks.directive.get(f"{dialect_of(spec.name[1:])}.{node.text}"):
            yield f"has no directive {node.text}"
    for parameter in spec.parameters.values():
        if "." in parameter.detail and parameter.kind != "enum" and not cursor.environment.value(parameter.detail):
            yield f"${parameter.name} is a {parameter.detail}, which is not there"


def faults_of(names, check):
    faults = []
    for name in names:
        try:
            faults += (f"{name} {fault}" for fault in check(name))
        except Exception as error:
            faults.append(f"{name} raises {error!r}")
    return faults


@pytest.mark.parametrize("version", VERSIONS)
def test_every_op_has_a_syntax_that_accounts_for_its_parts(version):
    ops = catalog(version)
    assert faults_of(ops.op_names(), lambda name: syntax_faults(ops.op(name))) == []


@pytest.mark.parametrize("version", VERSIONS)
def test_every_constraint_and_relation_evaluates(version):
    ops = catalog(version)
    attributes = [Cursor(text, Environment(ops)).attribute() for text in SAMPLES]
    samples = [attribute.value for attribute in attributes if isa(attribute, "#type")], attributes
    assert faults_of(ops.op_names(), lambda name: constraint_faults(ops.op(name), version, samples)) == []


@pytest.mark.parametrize("version", VERSIONS)
def test_every_type_and_attribute_has_a_syntax(version):
    cursor = Cursor("", Environment(catalog(version)))
    names = [
        sigil + name
        for dialect in sorted(DIALECTS)
        for sigil, table in (("!", "types"), ("#", "attributes"))
        for name in tables(version, dialect)[table]
    ]
    assert faults_of(names, lambda name: value_faults(cursor.environment.value(name), cursor)) == []
