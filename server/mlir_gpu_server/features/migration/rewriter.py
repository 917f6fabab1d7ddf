"""Rewrites the statements of one section for one version."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Definition, Node, Operation
from mlir_gpu_grammar.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr
from mlir_gpu_grammar.ir.types import I64, UNKNOWN
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_grammar.syntax.form import OpForm
from mlir_gpu_grammar.syntax.shape import Parsed, Shape

from ..edits import Edit
from . import splicing
from .conforming import advance
from .draft import Additions, Draft, operand_texts
from .values import NoEquivalentError
from .versions import Versions
from .writing import Writing


class BrokenError(Exception):
    """The statement is valid in no version. The message is its error."""


class Rewriter:
    """Its methods give edits, or raise `NoEquivalentError` or `BrokenError`."""

    def __init__(self, buffer: Buffer, section: Section, target: str) -> None:
        self.versions = Versions(section, target)
        self._buffer, self._section, self._target = buffer, section, target
        self._additions = Additions()
        self._unchanged: set[Shape] = set()

    def migrated(self, node: Node) -> list[Edit]:
        if isinstance(node, Operation):
            edits = [] if node.shape in self._unchanged else self._operation(node)
        elif isinstance(node, Definition):
            edits = self._alias(node)
        else:
            edits = self._respelled(node, self._section.version)
        return edits + self._location(node)

    def in_other_form(self, op: Operation) -> list[Edit]:
        draft = Draft(op, op.shape, self._additions)
        return self._written(draft, op.shape, self._target, [not op.shape.generic])

    def _alias(self, alias: Definition) -> list[Edit]:
        source, shape = self.versions.native_alias(alias.text)
        _require_valid(shape)
        assert shape.value
        wanted = self.versions.converted(shape.value, source, self._target)
        if self.versions.alias(self.versions.respelled(alias.text, source, self._target), self._target).value is wanted:
            return self._respelled(alias, source)
        text = f"{shape.name} = {self.versions.aliasing(alias.text.partition('=')[2], self._target)(wanted)}"
        if fault := _first_error(self.versions.alias(text, self._target)):
            raise NoEquivalentError(fault)
        range_ = Range(splicing.start_of(alias.head, self._buffer), splicing.end_of(alias.head, self._buffer))
        return splicing.replacement(range_, text, self._buffer)

    def _operation(self, op: Operation) -> list[Edit]:
        source, shape = self.versions.native_operation(op.text, op.region.default_dialect)
        _require_valid(shape)
        if shape.opaque or not shape.spec:
            if shape.spec and not catalog(self._target).op(shape.name):
                raise NoEquivalentError("that version lacks this op")
            edits = self._respelled(op, source)
        else:
            edits = self._known_operation(op, shape, source)
        if not edits:
            self._unchanged.add(op.shape)
        return edits

    def _known_operation(self, op: Operation, shape: Shape, source: str) -> list[Edit]:
        draft = Draft(op, shape, self._additions)
        for step in self.versions.steps(source, self._target):
            advance(draft, step)
        with suppress(NoEquivalentError):  # the draft may have found another way to say that value
            respelled = self.versions.respelled(op.text, source, self._target)
            if draft.generic == shape.generic and not self._fault(respelled, op.names, draft, shape):
                return self._respelled(op, source)
        if len(op.regions) != len(shape.regions) or (op.regions and op.shape.opaque):
            raise NoEquivalentError(f"it is written for MLIR {source}, unlike the ops around it")
        # Where the custom form has no syntax for an attribute, only the generic form can hold it.
        edits = self._written(draft, shape, source, [True] if draft.generic else [False, True])
        draft.keep_additions()
        added = [(op, [f"{name} = {text}" for (_, text), name in draft.values.items()])]
        added += ((member, [text]) for member, text in draft.declarations.values())
        if draft.following:
            edits.append(splicing.lines_after(op.tail, draft.following, self._buffer))
        return [splicing.lines_before(at.head, lines, self._buffer) for at, lines in added if lines] + edits

    def _written(self, draft: Draft, old: Shape, source: str, forms: Sequence[bool]) -> list[Edit]:
        fault = "it has no such form"
        for writing in self._writings(draft, old, source, forms):
            fault = self._fault(*writing.masked(), draft, old)
            if not fault and (edits := writing.edits(self._buffer)) is not None:
                return edits
        raise NoEquivalentError(fault or "its regions are written in another order there")

    def _writings(self, draft: Draft, old: Shape, source: str, forms: Sequence[bool]) -> Iterator[Writing]:
        """Aliases are used unless the form's syntax has no room for them."""
        labels = (block.head.text for region in draft.op.regions if (block := region.first_block) and block.shape)
        aliased = self.versions.aliasing(" ".join((old.text, *labels)), self._target)
        types = partial(self.versions.converted, source=source, target=self._target)
        for generic in forms:
            if generic and UNKNOWN in (*old.operand_types, *old.result_types):
                continue
            for spell in (aliased, lambda value: value):
                # A custom form may rely on what its types hold, which a foreign or invalid type does not tell.
                with suppress(AssertionError, AttributeError, LookupError, TypeError, ValueError):
                    if (writing := Writing(draft, old, self._target, generic, spell, types)).possible:
                        yield writing

    def _fault(self, text: str, names: tuple[str, ...], draft: Draft, old: Shape) -> str:
        """Why the text is not the draft in the target version, or nothing if it is."""
        shape = self.versions.operation(text, draft.op.region.default_dialect, self._target)
        if shape.invalid or len(shape.problems) > len(old.problems):
            return _first_error(shape) or shape.problems[-1].message
        same = _meaning(shape) == _meaning(draft.form(self._target))
        return "" if same and operand_texts(shape, names) == draft.operand_texts else "it would mean something else"

    def _respelled(self, node: Node, source: str) -> list[Edit]:
        edits = []
        for statement in node.statements:
            if self.versions.respelled(statement.text, source, self._target) != statement.text:
                range_ = Range(splicing.start_of(statement, self._buffer), splicing.end_of(statement, self._buffer))
                text = self.versions.respelled(splicing.code_in(range_, self._buffer), source, self._target)
                edits += splicing.replacement(range_, text, self._buffer)
        return edits

    def _location(self, node: Node) -> list[Edit]:
        """Its metadata may be a dialect's attribute."""
        old = node.tail.location
        if "<" not in old:
            return []
        line, column = splicing.end_of(node.tail, self._buffer)
        column = self._buffer.lines[line].index(old, column)
        new = self.versions.respelled(old, self._section.version, self._target)
        return splicing.replacement(Range(Position(line, column), Position(line, column + len(old))), new, self._buffer)


def _first_error(parsed: Parsed) -> str:
    return next((problem.message for problem in parsed.problems if problem.severity == Severity.ERROR), "")


def _require_valid(parsed: Parsed) -> None:
    if parsed.invalid:
        raise BrokenError(_first_error(parsed))


def _meaning(form: OpForm) -> object:
    said = {name: value for name, value in form.attributes.items() if form.is_set(name) and not _is_void(name, value)}
    return form.name, said, form.operand_types, form.result_types, form.operand_groups


def _is_void(name: str, value: Attribute) -> bool:
    """These say what their absence does, though they have no default. One form has them and the other does not."""
    if name.endswith("_attrs") and isinstance(value, ArrayAttr):
        return set(value.value) <= {DictionaryAttr(())}
    return name in ("workgroup_attributions", "unnamed_addr") and value is IntegerAttr(I64, 0)
