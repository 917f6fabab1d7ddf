"""The workgroup and private buffers that `gpu.func` and `gpu.launch` add to their body's arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from ...document.tree import Operation
from ...ir.attributes import ArrayAttr, DialectAttr, DictionaryAttr, IntegerAttr
from ...ir.interned import joined
from ...ir.types import I64, MemRefType, Type
from ...problems import Code
from ...syntax.form import OpForm
from ...syntax.op_parser import OpParser, RegionArgument
from ...syntax.op_printer import OpPrinter

T = TypeVar("T")

WORKGROUP_COUNT = "workgroup_attributions"


def address_space(memref: MemRefType) -> str | None:
    """The keyword of its `#gpu.address_space`, if that is how it names its memory space."""
    space = memref.memory_space
    return space.value if isinstance(space, DialectAttr) and space.name == "gpu.address_space" else None


def workgroup_count(form: OpForm) -> int:
    count = form.attributes.get(WORKGROUP_COUNT)
    return count.value if isinstance(count, IntegerAttr) else 0


def by_space(form: OpForm, attributions: Sequence[T]) -> dict[str, Sequence[T]]:
    """Splits the body's arguments that follow the op's own."""
    count = workgroup_count(form)
    return {"workgroup": attributions[:count], "private": attributions[count:]}


def parse(parser: OpParser, with_attributes: bool) -> list[RegionArgument]:
    found: list[RegionArgument] = []
    for space in ("workgroup", "private"):
        listed = []
        if parser.accept(space):
            listed = parser.delimited("(", lambda: parser.argument(attributes=with_attributes), " in argument list")
        dictionaries = tuple(argument.attributes or DictionaryAttr(()) for argument in listed)
        if any(dictionary.entries for dictionary in dictionaries):
            parser.set_attribute(f"{space}_attrib_attrs", ArrayAttr(dictionaries))
        # Where the count is an optional property, zero is left out.
        if space == "workgroup" and (listed or WORKGROUP_COUNT not in parser.spec.attributes):
            parser.set_attribute(WORKGROUP_COUNT, IntegerAttr(I64, len(listed)))
        found += listed
    return found


def text(printer: OpPrinter, attributions: Sequence[tuple[str, Type]]) -> str:
    """With a leading space, or empty."""
    printed = ""
    for space, arguments in by_space(printer.form, attributions).items():
        dictionaries = enumerate(printer.form.value(f"{space}_attrib_attrs") or ())
        suffixes = {at: f" {dictionary}" for at, dictionary in dictionaries if dictionary.entries}
        listed = joined(f"{name} : {type_}{suffixes.get(at, '')}" for at, (name, type_) in enumerate(arguments))
        printed += f" {space}({listed})" if arguments else ""
    return printed


def check(op: Operation, attributions: Sequence[Type]) -> None:
    for space, types in by_space(op.shape, attributions).items():
        for type_ in types:
            if isinstance(type_, MemRefType):
                if address_space(type_) not in (None, space):
                    raise op.error(f"expected memory space {space} in attribution", Code.TYPE_MISMATCH)
            elif not type_.foreign:
                raise op.error("expected memref type in attribution", Code.TYPE_MISMATCH)
