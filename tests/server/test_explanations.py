from collections import Counter
from urllib.parse import urlparse

import pytest

from mlir_gpu_grammar.catalog import DIALECTS, VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server import explanations
from mlir_gpu_server.features.hover import hover

ALL = sorted({*DIALECTS, "affine"} - {"dlti"})


def specs(dialect):
    return [(v, catalog(v).op(name)) for v in VERSIONS for name in catalog(v).op_names() if dialect_of(name) == dialect]


def shown(version, spec):
    return hover(Document(f"{spec.name} ", version), Position(0, 1)).markdown


@pytest.mark.parametrize("dialect", ALL)
def test_every_op_of_every_version_hovers_with_its_own_explanation(dialect):
    assert sorted({spec.name for _, spec in specs(dialect) if not explanations.of_op(spec.name)}) == []
    texts = {spec.name: explanations.of_op(spec.name).text.strip() for _, spec in specs(dialect)}
    assert [text for text, count in Counter(texts.values()).items() if count > 1 or len(text) < 20] == []
    assert [spec.name for version, spec in specs(dialect) if texts[spec.name] not in shown(version, spec)] == []


def test_every_nvvm_op_links_to_a_section_of_the_ptx_isa():
    for version, spec in specs("nvvm"):
        link = explanations.of_op(spec.name).link or spec.link
        assert link.startswith("https://docs.nvidia.com/cuda/parallel-thread-execution/"), spec.name
        assert urlparse(link).fragment and f"[PTX ISA]({link})" in shown(version, spec), spec.name


def test_every_rocdl_op_links_to_llvm_or_amd():
    for version, spec in specs("rocdl"):
        link = explanations.of_op(spec.name).link or spec.link
        assert urlparse(link).hostname.endswith(("llvm.org", "amd.com")) and link in shown(version, spec), spec.name


@pytest.mark.parametrize("dialect", ["nvvm", "rocdl"])
def test_every_operand_and_attribute_of_the_vendors_ops_is_explained(dialect):
    parts = {(spec.name, name) for _, spec in specs(dialect) for name in (*spec.operands, *spec.attributes)}
    assert sorted((op, name) for op, name in parts if name not in explanations.of_op(op).parts) == []


@pytest.mark.parametrize("dialect", ALL)
def test_every_enum_and_type_is_explained(dialect):
    for version in VERSIONS:
        known = tables(version, dialect)
        assert [name for name in known["enums"] if not explanations.of_enum(name)] == []
        assert [name for name in known["types"] if not explanations.of_value(f"!{name}")] == []
        if dialect in ("nvvm", "rocdl", "gpu", "nvgpu", "amdgpu"):
            cases = [(name, case) for name, entry in known["enums"].items() for case in entry["cases"]]
            assert [(name, case) for name, case in cases if case not in explanations.of_enum(name).parts] == []
