"""What the functions of one LLVM module share: declarations, attribute groups, metadata and types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import LLVMFunctionType, StructType
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.resources import ResourcesShape

from ..ir import LimitError, LoweringError
from ..listing import Member
from ..units import Unit
from .layout import DataLayout
from .types import identifier, metadata_name, named_structs, spell, struct_body

# LLVM prints attachments of its own kinds in this order, and then others in the order that the module first used them.
_FIXED_KINDS = (
    "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal "
    "llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null make.implicit unpredictable "
    "invariant.group align llvm.loop type section_prefix absolute_symbol associated callees irr_loop llvm.access.group "
    "callback llvm.preserve.access.index vcall_visibility noundef annotation nosanitize func_sanitize exclude memprof "
    "callsite kcfi_type pcsections DIAssignID coro.outside.frame mmra noalias.addrspace callee_type nofree captures "
    "alloc_token implicit.ref atomic.ignore.denormal.mode"
)


class ModuleContext:
    def __init__(self, unit: Unit, layout: str = "") -> None:
        self.unit = unit
        self.section = unit.section
        self.catalog = unit.section.catalog
        self.layout = DataLayout(layout)
        self.symbols: dict[str, Member] = {}  # those that the output defines or declares
        self.address_spaces: dict[str, int] = {}  # of the same symbols
        self.definitions: set[str] = set()  # those of them that have been written with a body or a value
        self.unseen: set[str] = set()  # those that the op in hand refers to and the file does not show
        self.comdats: dict[str, str] = {}
        self.named_metadata: defaultdict[str, list[str]] = defaultdict(list)
        self.flag_keys: set[str] = set()
        self._kinds = {kind: rank for rank, kind in enumerate(_FIXED_KINDS.split())}
        self.declarations: dict[str, str] = {}
        self.attribute_groups: dict[str, int] = {}
        self.metadata: list[str] = []  # each node's text, by its number
        self._nodes: dict[Hashable, str] = {}
        self.structs: dict[str, StructType] = {}
        self._types_seen: set[Type] = set()

    @cached_property
    def blobs(self) -> dict[str, bytes]:
        """The data of the section's resources."""
        blocks = (each.shape for each in self.section.definitions if isinstance(each.shape, ResourcesShape))
        return {key: blob for block in blocks for key, blob in block.blobs.items()}

    def symbol(self, name: str) -> Member | None:
        """None for one that a pass dump leaves out or that cannot be read, which is then declared as it is used."""
        if name not in self.symbols:
            self.unseen.add(name)
        return self.symbols.get(name)

    def require_symbol(self, name: str) -> None:
        if name not in self.symbols:
            raise LimitError(f"it refers to @{name}, which is not an LLVM function or global of this module")

    def declare(self, name: str, type_: LLVMFunctionType) -> None:
        """A function that an op calls. The module's own symbol of that name takes the place of this declaration."""
        if name not in self.declarations:
            own = self.symbols.get(name)
            if own and (own.form.name != "llvm.func" or spell(own.form.value("function_type")) != spell(type_)):
                raise LoweringError(f"it calls @{name}, which this module does not declare as '{spell(type_)}'")
            parameters = joined([*map(spell, type_.inputs), *["..."] * type_.variadic])
            self.declarations[name] = f"declare {spell(type_.result)} {identifier('@', name)}({parameters})"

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

    def attachments(self, attached: Iterable[tuple[str, str]]) -> list[str]:
        """From pairs of a kind and a node, as LLVM prints them."""
        ranked = [(self._kinds.setdefault(kind, len(self._kinds)), kind, node) for kind, node in attached]
        return [f"{metadata_name(kind)} {node}" for _, kind, node in sorted(ranked, key=lambda each: each[0])]

    def use_types(self, types: Iterable[Type]) -> None:
        for type_ in [each for each in types if each not in self._types_seen]:
            for struct in named_structs(type_):
                spell(struct), struct_body(struct)  # so that the blame falls on its user, and not on the module
                if self.structs.setdefault(struct.name or "", struct) is not struct:
                    raise LoweringError(f'the struct "{struct.name}" is used with two different bodies')
            self._types_seen.add(type_)
