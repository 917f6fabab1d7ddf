"""One op as printing sees it, and its generic form."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ..catalog import Catalog
from ..ir.attributes import Attribute, DenseArrayAttr, dictionary_text
from ..ir.interned import joined, quoted
from ..ir.types import I32, FunctionType, Type
from .attribute_syntax import attribute_text
from .form import OpForm

T = TypeVar("T")


class PrintedRegion(Protocol):
    @property
    def empty(self) -> bool: ...

    @property
    def arguments(self) -> Sequence[tuple[str, Type]]:
        """The entry block's, with their names."""

    @property
    def op_count(self) -> int:
        """In the entry block, with its terminator."""

    def text(self, entry_label: bool = True, terminator: bool = True) -> str:
        """With its braces. The flags say whether to print the entry block's arguments, and its terminator."""


@dataclass
class OpPrinter:
    form: OpForm
    catalog: Catalog
    operands: Sequence[str]
    successors: Sequence[str] = ()
    regions: Sequence[PrintedRegion] = ()

    def named(self, operand: str) -> Sequence[str]:
        return self.operands[self.form.operand_groups[operand]]

    def named_regions(self, name: str) -> Sequence[PrintedRegion]:
        assert self.form.spec
        return _declared_as(name, self.form.spec.regions, self.regions)

    def named_successors(self, name: str) -> Sequence[str]:
        assert self.form.spec
        return _declared_as(name, self.form.spec.successors, self.successors)

    def is_set(self, attribute: str) -> bool:
        return self.form.is_set(attribute)

    def attribute(self, name: str, qualified: bool = False) -> str:
        assert self.form.spec
        declared = self.form.spec.attributes[name]
        enum = self.catalog.enum(declared.constraint.enum) if declared.constraint.enum else None
        return attribute_text(self.form, declared, enum, qualified)

    def attribute_dictionary(self, elsewhere: Container[str] = (), keyword: bool = False) -> str:
        """With a leading space, or empty."""
        entries = self._entries(elsewhere)
        return f" {'attributes ' * keyword}{dictionary_text(entries)}" if entries else ""

    def properties(self, elsewhere: Container[str] = ()) -> str:
        assert self.form.spec
        entries = [entry for entry in self._entries(elsewhere) if entry[0] in self.form.spec.attributes]
        return f" <{dictionary_text(entries)}>" if entries else ""

    def generic(self) -> str:
        form = self.form
        inherent = form.spec.attributes if form.spec else {}
        properties = {name: value for name, value in form.attributes.items() if name in inherent}
        for kind, groups in (("Operand", form.operand_groups), ("Result", form.result_groups)):
            if form.has_trait(f"AttrSized{kind}Segments"):
                sizes = tuple(group.stop - group.start for group in groups.values())
                properties[f"{kind.lower()}SegmentSizes"] = DenseArrayAttr(I32, sizes)
        text = f"{quoted(form.name)}({joined(self.operands)})"
        if self.successors:
            text += f"[{joined(self.successors)}]"
        if properties:
            text += f" <{dictionary_text(sorted(properties.items()))}>"
        if self.regions:
            text += f" ({joined(region.text() for region in self.regions)})"
        signature = FunctionType(tuple(form.operand_types), tuple(form.result_types))
        return f"{text}{self.attribute_dictionary(inherent)} : {signature}"

    def _entries(self, elsewhere: Container[str]) -> list[tuple[str, Attribute]]:
        return sorted(
            item for item in self.form.attributes.items() if item[0] not in elsewhere and self.is_set(item[0])
        )


def _declared_as(name: str, declared: Mapping[str, str], items: Sequence[T]) -> Sequence[T]:
    """Only the last region or successor can be variadic."""
    at = list(declared).index(name)
    return items[at:] if declared[name].endswith("*") else items[at : at + 1]
