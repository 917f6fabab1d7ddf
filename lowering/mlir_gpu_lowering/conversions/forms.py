"""Makes ops that no text spelled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.ir.attributes import Attribute, DenseArrayAttr
from mlir_gpu_grammar.ir.types import I32, Type
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.form import OpForm, even_groups, groups_of

from ..ir import LimitError


def new_form(
    catalog: Catalog,
    name: str,
    operands: Mapping[str, Sequence[Type]],
    results: Sequence[Type],
    attributes: Mapping[str, Attribute],
) -> OpForm:
    spec = catalog.op(name)
    if spec is None:
        raise LimitError(f"it becomes '{name}', which MLIR {catalog.version} does not have")
    assert operands.keys() <= spec.operands.keys(), operands
    form = OpForm(name, spec)
    form.operand_groups = groups_of({group: len(operands.get(group, ())) for group in spec.operands})
    form.operand_types = [type_ for group in spec.operands for type_ in operands.get(group, ())]
    form.result_groups = even_groups(spec.results, len(results)) or {}
    form.result_types, form.attributes = list(results), dict(attributes)
    for group, declared in spec.operands.items():
        if declared.sizes and not operands.get(group):
            form.attributes.setdefault(declared.sizes, DenseArrayAttr(I32, ()))
    if name == "llvm.mlir.global":
        form.attributes.setdefault("linkage", attribute_from(catalog, "#llvm.linkage<external>"))
    form.name_enums(catalog.enum)
    return form


@cache
def attribute_from(catalog: Catalog, text: str) -> Attribute:
    return Cursor(text, Environment(catalog)).attribute()
