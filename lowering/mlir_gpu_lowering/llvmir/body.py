"""Writes the blocks of a function, or works out the constant that a global's region stands for."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.dominance import post_order
from mlir_gpu_grammar.document.tree import Node
from mlir_gpu_grammar.hooks import import_all
from mlir_gpu_grammar.ir.attributes import TypeAttr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import Block, LoweringError, Op, Region, blame
from ..listing import Listing
from .builder import MARK, TRANSLATIONS, Builder, Translation
from .context import ModuleContext
from .llvm.intrinsics import declared_intrinsic
from .types import spell
from .values import Constant, Val

# They would change the output, and nothing writes them.
_UNWRITTEN = frozenset(
    {"access_groups", "alias_scopes", "noalias_scopes", "tbaa", "loop_annotation", "dereferenceable"}
)


@cache
def _load(dialect: str) -> None:
    import_all(f"{__package__}.{dialect}")


class BodyWriter:
    def __init__(self, module: ModuleContext, region: Region) -> None:
        self._builder = Builder(module)
        self._region = region
        self._translations: dict[OpForm, Translation] = {}
        self._written: dict[Block, tuple[list[str], list[str], list[Node | None]]] = {}

    def constant(self) -> Constant:
        *ops, terminator = self._region.blocks[0].ops
        for op in ops:
            self._translate(op)
            if self._builder.lines:
                raise LoweringError("a global's initializer must be a constant", op.origin)
        return terminator.operands[0].translated  # type: ignore[no-any-return]

    def function(self) -> Listing:
        """The arguments of the entry block are `%0`, `%1` and so on."""
        builder, blocks = self._builder, self._region.blocks
        for block in blocks:
            builder.lines, builder.defined = [], []
            entry_label = [] if block is blocks[0] else [builder.fresh_name()]
            for argument in block.arguments:
                argument.translated = Val(argument.type, builder.fresh_name())
            builder.labels[block] = entry_label[0] if entry_label else builder.fresh_name()
            builder.module.use_types(argument.type for argument in block.arguments)
            self._written[block] = builder.lines, builder.defined, []
        for block in self._definitions_first():
            builder.lines, builder.defined, origins = self._written[block]
            for op in block.ops:
                self._translate(op)
                origins += [op.origin] * (len(builder.lines) - len(origins))
        return self._assemble()

    def _definitions_first(self) -> list[Block]:
        edges, order = self._region.edges(), list[Block]()
        for block in self._region.blocks:  # the entry, then whatever it does not reach
            if block in edges:
                reached = [each for each in reversed(post_order(block, edges)) if each in edges]
                order += reached
                for each in reached:
                    del edges[each]
        return order

    def _translate(self, op: Op) -> None:
        try:
            translation = self._translations.get(op.form) or self._find_translation(op.form)
            result = translation(self._builder, op)
        except Exception as error:
            raise blame(error, op) from error
        if op.results:
            op.results[0].translated = result

    def _find_translation(self, form: OpForm) -> Translation:
        _load(dialect_of(form.name))
        translation = TRANSLATIONS.get(form.name) or (form.spec and form.spec.intrinsic and declared_intrinsic)
        if not translation:
            raise LoweringError("mlir-gpu has no lowering for this op")
        for name in form.attributes:
            if name in _UNWRITTEN or ("." in name and dialect_of(name) in ("llvm", "nvvm", "rocdl")):
                raise LoweringError(f"mlir-gpu has no lowering for its attribute '{name}'")
        named = (each.value for each in form.attributes.values() if isinstance(each, TypeAttr))
        self._builder.module.use_types([*form.result_types, *named])
        self._translations[form] = translation
        return translation

    def _assemble(self) -> Listing:
        listing, labels = Listing(), self._builder.labels
        incoming: defaultdict[Block, list[tuple[Block, list[Val]]]] = defaultdict(list)
        for block in self._region.blocks:
            terminator = block.ops[-1]
            for successor, values in zip(terminator.successors, terminator.forwarded(), strict=True):
                edge = block, [value.translated for value in values]
                _require_one_edge(terminator, edge, incoming[successor])
                incoming[successor].append(edge)
        for number, block in enumerate(self._region.blocks):
            lines, _, origins = self._written[block]
            if number:
                listing.add(f"\n{labels[block][1:]}:")
            for at, argument in enumerate(block.arguments if number else ()):
                choices = joined(
                    f"[ {values[at].text}, {labels[source]} ]" for source, values in reversed(incoming[block])
                )
                listing.add(f"  {argument.translated.text} = phi {spell(argument.type)} {choices}", block.origin)
            listing.lines += lines
            listing.origins += origins
        provisional = (name for block in self._region.blocks for name in self._written[block][1])
        numbers = {name: str(number) for number, name in enumerate(provisional)}
        parts = "\n".join(listing.lines).split(MARK)
        parts[1::2] = map(numbers.__getitem__, parts[1::2])
        listing.lines = "".join(parts).split("\n")
        return listing


def _require_one_edge(terminator: Op, edge: tuple[Block, list[Val]], earlier: list[tuple[Block, list[Val]]]) -> None:
    source, values = edge
    if any(block is source and list(map(str, others)) != list(map(str, values)) for block, others in earlier):
        raise LoweringError("it passes different values to one block along two edges", terminator.origin)
