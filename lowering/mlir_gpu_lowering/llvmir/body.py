"""Writes the blocks of a function, or works out the constant that a global's region stands for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from itertools import count

from mlir_gpu_grammar.catalog import dialect_of, in_any_version
from mlir_gpu_grammar.document.dominance import post_order
from mlir_gpu_grammar.document.tree import Node
from mlir_gpu_grammar.hooks import load_dialect
from mlir_gpu_grammar.ir.attributes import TypeAttr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import Block, LimitError, LoweringError, Op, Region, blame
from ..listing import Listing
from .attachments import dialect_attachments, own_attachments
from .builder import MARK, TRANSLATIONS, Builder, Translation
from .context import ModuleContext
from .instruction_rules import check_instruction
from .llvm.control_flow import tagged_label
from .llvm.intrinsics import declared_intrinsic
from .types import spell
from .values import Constant, Val

_TRANSLATED_DIALECTS = ("llvm", "nvvm", "rocdl")

_BATCH = 64  # lines
_DIALECTS = __name__.rpartition(".")[0]


class BodyWriter:
    def __init__(self, module: ModuleContext, region: Region) -> None:
        load_dialect(_DIALECTS, "llvm")  # for its metadata, which the other dialects' ops have too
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
        _separate_edges(self._region)
        builder, blocks = self._builder, self._region.blocks
        for block in blocks:
            builder.lines, builder.defined = [], []
            entry_label = (
                []
                if block is blocks[0]
                else [
                    tagged_label([op.form for op in block.ops if op.form.name == "llvm.blocktag"])
                    or builder.fresh_name()
                ]
            )
            for argument in block.arguments:
                argument.translated = Val(argument.type, builder.fresh_name())
            builder.labels[block] = entry_label[0] if entry_label else builder.fresh_name()
            builder.module.use_types(argument.type for argument in block.arguments)
            self._written[block] = builder.lines, builder.defined, []
        for block in self._definitions_first():
            builder.lines, builder.defined, origins = self._written[block]
            for op in block.ops:
                self._translate(op)
                while len(origins) < len(builder.lines):
                    origins.append(op.origin)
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
        checkpoint()
        try:
            translation = self._translations.get(op.form) or self._find_translation(op)
            result = translation(self._builder, op)
        except Exception as error:
            if any(value.translated is None for value in op.operands):  # unreachable blocks need no dominance
                raise LoweringError("it uses a value before its definition", op.origin) from None
            raise blame(error, op) from error
        if isinstance(result, Val):
            if op.results:
                op.results[0].translated = result
        elif result:
            for value, part in zip(op.results, result, strict=True):
                value.translated = part

    def _find_translation(self, op: Op) -> Translation:
        form = op.form
        if form.attributes and (bare := _without_notes(form)):
            translate_bare = self._find_translation(_with_form(op, bare))
            self._translations[form] = lambda builder, op: translate_bare(builder, _with_form(op, bare))
            return self._translations[form]
        load_dialect(_DIALECTS, dialect_of(form.name))
        translation = TRANSLATIONS.get(form.name) or (form.spec and form.spec.intrinsic and declared_intrinsic)
        if not translation:
            raise LimitError("mlir-gpu has no lowering for this op")
        check_instruction(form, self._builder.module.layout)
        named = [each.value for each in form.attributes.values() if isinstance(each, TypeAttr)]
        self._builder.module.use_types([*form.result_types, *named])
        self._translations[form] = self._with_metadata(translation, op) if form.attributes else translation
        return self._translations[form]

    def _with_metadata(self, translation: Translation, op: Op) -> Translation:
        names = [name for name in op.form.attributes if "." in name and dialect_of(name) in _TRANSLATED_DIALECTS]
        for name in names:
            load_dialect(_DIALECTS, dialect_of(name))
        on_last, on_all = own_attachments(self._builder, op), dialect_attachments(self._builder, op, names)

        def translate(builder: Builder, op: Op) -> Val | Sequence[Val] | None:
            start = len(builder.lines)
            result = translation(builder, op)
            if len(builder.lines) > start:
                builder.attach(on_last)
            for at in range(start, len(builder.lines)) if on_all else ():
                builder.attach(on_all, at)
            return result

        return translate if on_last or on_all else translation

    def _assemble(self) -> Listing:
        listing, labels = Listing(), self._builder.labels
        incoming: defaultdict[Block, list[tuple[Block, list[Val]]]] = defaultdict(list)
        for block in self._region.blocks:
            terminator = block.ops[-1]
            for successor, values in zip(terminator.successors, terminator.forwarded(), strict=True):
                incoming[successor].append((block, [value.translated for value in values]))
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
        numbers = dict(zip(provisional, map(str, count()), strict=False))
        self._written.clear()
        return _renumbered(listing, numbers)


def _without_notes(form: OpForm) -> OpForm | None:
    """MLIR drops an attribute that neither the op nor a dialect declares, though another op may have one so named."""
    declared = form.spec.attributes if form.spec else form.attributes
    kept = {name: value for name, value in form.attributes.items() if name in declared or "." in name}
    if len(kept) == len(form.attributes):
        return None
    bare = copy(form)
    bare.attributes = kept
    return bare


def _with_form(op: Op, form: OpForm) -> Op:
    changed = copy(op)
    changed.form = form
    return changed


def _renumbered(listing: Listing, numbers: dict[str, str]) -> Listing:
    """Many lines at a time, which is faster than one, and not all, so that they are in memory only once."""
    numbered, lines = Listing(), listing.lines
    for start in range(0, len(lines), _BATCH):
        checkpoint()
        batch, origins = lines[start : start + _BATCH], listing.origins[start : start + _BATCH]
        lines[start : start + _BATCH] = [""] * len(batch)
        parts = "\n".join(batch).split(MARK)
        parts[1::2] = map(numbers.__getitem__, parts[1::2])
        numbered.lines += (written := "".join(parts).split("\n"))
        if len(written) > len(batch):  # a `switch` takes several lines
            origins = [origin for line, origin in zip(batch, origins, strict=True) for _ in line.split("\n")]
        numbered.origins += origins
    return numbered


def _separate_edges(region: Region) -> None:
    """A phi has one value for each predecessor, so a second edge to the same block goes through a block of its own."""
    for terminator in [block.ops[-1] for block in region.blocks]:
        targets = terminator.successors = list(terminator.successors)
        for target in [each for each in dict.fromkeys(targets) if each.arguments]:
            for at in [at for at, each in enumerate(targets) if each is target][1:]:
                targets[at] = detour = Block([argument.type for argument in target.arguments], terminator.origin)
                detour.ops = [Op(_jump(len(target.arguments)), detour.arguments, terminator.origin)]
                detour.ops[0].successors = [target]
                region.blocks.append(detour)


def _jump(argument_count: int) -> OpForm:
    form = OpForm("llvm.br", in_any_version("llvm.br"))
    form.operand_groups["destOperands"] = slice(argument_count)
    return form
