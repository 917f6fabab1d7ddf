"""What the functions of one LLVM module share: declarations, attribute groups, metadata and types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import Attribute, DialectAttr, StringAttr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import LLVMFunctionType, StructType
from mlir_gpu_grammar.ir.types import Type

from ..ir import LoweringError
from ..units import Unit
from .layout import DataLayout
from .types import named_structs, spell

_TARGET_LAYOUTS = {
    "nvptx64-nvidia-cuda": "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    "amdgcn-amd-amdhsa": (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48"
        "-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
        "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    ),
}


class ModuleContext:
    def __init__(self, unit: Unit) -> None:
        self.catalog = unit.section.catalog
        targets = (unit.module.shape.value("targets") if unit.module else None) or ()
        target = next((each["triple"] for each in targets if isinstance(each, DialectAttr)), "")
        self.triple = target or _text(unit.attributes.get("llvm.target_triple"))
        self.layout_text = _TARGET_LAYOUTS.get(target) or _text(unit.attributes.get("llvm.data_layout"))
        self.layout = DataLayout(self.layout_text)
        self.symbols: dict[str, Operation] = {}  # those that the output defines or declares
        self.declarations: dict[str, str] = {}
        self.attribute_groups: dict[str, int] = {}
        self.metadata: list[str] = []  # each node's text, by its number
        self._nodes: dict[Hashable, str] = {}
        self.structs: dict[str, StructType] = {}
        self._types_seen: set[Type] = set()

    def symbol(self, name: str) -> Operation:
        if name not in self.symbols:
            raise LoweringError(f"it refers to @{name}, which is not an LLVM function or global of this module")
        return self.symbols[name]

    def declare(self, callee: str, type_: LLVMFunctionType) -> None:
        if callee not in self.declarations:
            parameters = joined([*map(spell, type_.inputs), *["..."] * type_.variadic])
            self.declarations[callee] = f"declare {spell(type_.result)} {callee}({parameters})"

    def attribute_group(self, attributes: str) -> str:
        """With a leading space, or empty."""
        return f" #{self.attribute_groups.setdefault(attributes, len(self.attribute_groups))}" if attributes else ""

    def node(self, *operands: object) -> str:
        """Nodes with the same operands are one."""
        text = f"!{{{joined(operands)}}}"
        if text not in self._nodes:
            self._nodes[text] = f"!{len(self.metadata)}"
            self.metadata.append(text)
        return self._nodes[text]

    def distinct_node(self, key: Hashable, operands: Callable[[str], Iterable[object]] = lambda _: ()) -> str:
        """One node for each `key`. `operands` is given the node's own name, so that it can refer to itself."""
        if (key,) not in self._nodes:
            number = len(self.metadata)
            self._nodes[key,] = f"!{number}"
            self.metadata.append("!{}")  # keeps the number while the operands make their own nodes
            self.metadata[number] = f"distinct !{{{joined(operands(f'!{number}'))}}}"
        return self._nodes[key,]

    def use_types(self, types: Iterable[Type]) -> None:
        for type_ in set(types) - self._types_seen:
            for struct in named_structs(type_):
                if self.structs.setdefault(struct.name or "", struct) is not struct:
                    raise LoweringError(f'the struct "{struct.name}" is used with two different bodies')
            self._types_seen.add(type_)


def _text(attribute: Attribute | None) -> str:
    return attribute.value if isinstance(attribute, StringAttr) else ""
