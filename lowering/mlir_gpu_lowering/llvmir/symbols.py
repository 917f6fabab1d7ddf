"""Writes the definitions and declarations of functions and globals."""

from __future__ import annotations

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError, Op
from ..listing import Listing
from .attributes import calling_convention, function_attributes, parameter_attributes, words
from .body import BodyWriter
from .context import ModuleContext
from .types import identifier, spell
from .values import from_attribute

_SHARED_ATTRIBUTES = {
    "sym_name",
    "sym_visibility",
    "linkage",
    "dso_local",
    "visibility_",
    "unnamed_addr",
    "section",
    "alignment",
}
_FUNCTION_ATTRIBUTES = _SHARED_ATTRIBUTES | {"function_type", "CConv", "arg_attrs", "res_attrs"}
_GLOBAL_ATTRIBUTES = _SHARED_ATTRIBUTES | {
    *("global_type", "constant", "thread_local_", "externally_initialized", "value", "addr_space", "dbg_exprs"),
}


def _linkage(form: OpForm, declaration_of_gap: bool) -> str:
    if declaration_of_gap:
        return ""
    linkage, visibility = form.value("linkage"), form.value("visibility_")
    implied = linkage in ("private", "internal") or (visibility and linkage != "extern_weak")
    return words(linkage != "external" and linkage, form.value("dso_local") and not implied and "dso_local", visibility)


def write_function(module: ModuleContext, source: Operation, op: Op | None) -> Listing:
    """Without `op`, a declaration that stands in for a function which cannot be lowered."""
    form, listing = source.shape, Listing()
    type_ = form.value("function_type")
    module.use_types([type_])
    body = BodyWriter(module, op.regions[0]).function() if op and op.regions[0].blocks else None
    attributes = parameter_attributes(module, form, "arg_attrs", len(type_.inputs))
    parameters = [
        f"{spell(input_)} {written}{f'%{at}' if body else ''}".rstrip()
        for at, (input_, written) in enumerate(zip(type_.inputs, attributes, strict=True))
    ]
    head = (
        f"{'define' if body else 'declare'} {_linkage(form, not op)}{words(calling_convention(module, form))}"
        f"{''.join(parameter_attributes(module, form, 'res_attrs', 1))}{spell(type_.result)} "
        f"{identifier('@', form.value('sym_name'))}({joined(parameters + ['...'] * type_.variadic)})"
    )
    if op:
        head += f" {form.value('unnamed_addr')}" * bool(form.value("unnamed_addr"))
        head += module.attribute_group(function_attributes(form, _FUNCTION_ATTRIBUTES))
        head += "".join(f" {part}" for part in _placement(form))
    listing.add(head + " {" * bool(body), source)
    if body:
        listing.extend(body)
        listing.add("}")
    return listing


def write_global(module: ModuleContext, source: Operation, op: Op | None) -> Listing:
    form, listing = source.shape, Listing()
    assert form.spec
    type_, space = form.value("global_type"), form.value("addr_space")
    module.use_types([type_])
    unwritten = form.attributes.keys() & form.spec.attributes.keys() - _GLOBAL_ATTRIBUTES
    if op and unwritten:
        raise LoweringError(f"mlir-gpu has no lowering for its attribute '{min(unwritten)}'")
    value = _initializer(module, op) if op else ""
    qualifiers = words(
        not value and (not op or form.value("linkage") == "external") and "external",
        _linkage(form, not op).strip(),
        form.value("thread_local_") and "thread_local",
        form.value("unnamed_addr"),
        space and f"addrspace({space})",
        form.value("externally_initialized") and "externally_initialized",
        "constant" if form.value("constant") else "global",
    )
    definition = f"{identifier('@', form.value('sym_name'))} = {qualifiers}{spell(type_)} {value}".rstrip()
    listing.add(joined([definition, *_placement(form)]), source)
    return listing


def _initializer(module: ModuleContext, op: Op) -> str:
    form = op.form
    if form.value("linkage") == "extern_weak":
        return ""
    if op.regions[0].blocks:
        return BodyWriter(module, op.regions[0]).constant().text
    if "value" in form.attributes:
        return from_attribute(form.value("global_type"), form.attributes["value"]).text
    return "" if form.value("linkage") == "external" else "undef"


def _placement(form: OpForm) -> list[str]:
    section, alignment = form.value("section"), form.value("alignment")
    return [*([f"section {quoted(section)}"] if section else []), *([f"align {alignment}"] if alignment else [])]
