"""The text between two `// -----` lines, which MLIR reads as a file of its own."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from .. import hooks
from ..catalog import Catalog, catalog
from ..pacing import paced_if_aside
from ..problems import Code, Problem, Severity
from ..syntax.resources import read_resources
from ..verify.nodes import Finding, check_definition, check_node
from ..verify.values import dominance_in_doubt
from . import linking
from .layout import Kind
from .nesting import Nester, depths
from .readings import Readings
from .scanner import Statement
from .tree import Block, Definition, Node, Operation, Region, Scope, by_order

Item = Operation | Block


class Section:
    def __init__(self, separator: Statement, statements: Sequence[Statement], pinned_version: str | None) -> None:
        self.head = separator
        self.revision = self.outline_revision = 0  # count its edits, and those of them outside every function
        self.readings = Readings(pinned_version)
        self.body = separator.region_after = Region(self, None, separator)
        self.body.scope = Scope(None)
        self.aliases: dict[str, Definition] = {}
        self._alias_users: dict[str, set[Definition]] = {}  # the other aliases that name one, or once did
        self.symbol_users: dict[str, set[Operation]] = {}
        self.foreign_ops: dict[str, list[Operation]] = {}
        self.claimants: dict[str, list[Item | Definition]] = {}  # aliases first, then in the order of the text
        self.nonlocal_ops: set[Operation] = set()  # whose rules may look anywhere
        self._findings: dict[Node, list[Finding]] = {}  # by the node whose check found them

        nester = Nester(self.body, surplus=depths(statements)[1])
        nester.add_all(statements)
        self.balanced, self.too_deep = nester.balanced, nester.too_deep
        self.definitions = nester.definitions
        self._read_all(nester)
        self._check(self._insert(self.body, 0, 0, nester))

    @property
    def version(self) -> str:
        return self.readings.versions[self.readings.chosen]

    @property
    def catalog(self) -> Catalog:
        return catalog(self.version)

    @property
    def is_excerpt(self) -> bool:
        """A pass dump may show one function, whose parent and symbols are elsewhere."""
        return "IR Dump" in self.head.text

    def findings(self) -> Iterator[Finding]:
        return chain.from_iterable(self._findings.values())

    def foreign_notice(self, dialect: str) -> Finding:
        first = self.foreign_ops[dialect][0]
        message = f"'{dialect}' is not a dialect that mlir-gpu knows, so its ops are not checked"
        return Finding(first, Problem(first.shape.name_span, Code.FOREIGN_DIALECT, message, Severity.INFO))

    def splice(self, before: Statement, old: Sequence[Statement], new: Sequence[Statement]) -> bool:
        """Replaces the whole ops and labels that follow `before`. False if the section must be built anew."""
        region = before.region_after
        assert region
        if self.too_deep:
            return False
        removed = [statement.node for statement in old if statement.node and statement.node.head is statement]
        gone: list[Item] = [node for node in removed if isinstance(node, Item)]
        entry_was = region.first_block
        linking.unlink(gone, region)
        nester = Nester(region)
        nester.add_all(new)
        self._read_operations(nester.nodes)
        if nester.too_deep or self.readings.best() != self.readings.chosen:
            return False
        start = bisect_right(region.items, before.order, key=by_order)
        stale = self._insert(region, start, start + sum(node.region is region for node in gone), nester)
        stale += region.items[max(0, start - 1) : start]  # it may have become the last of its block, or ceased to be
        stale += self._touched_by_names(region, gone, nester.nodes)
        if region.first_block is not entry_was or any(_shapes_control_flow(n, region) for n in gone + nester.items):
            stale += self._touched_by_control_flow(region)
        around = (region.owner, *region.owner.ancestors()) if region.owner else ()
        stale += around
        self.revision += 1
        self.outline_revision += not any(op.has_trait("Function") for op in around)
        for op in around:
            op.revision = self.revision
        self.nonlocal_ops = {op for op in self.nonlocal_ops if op.alive}
        stale += self.nonlocal_ops
        for name in {claim.name for node in gone + nester.nodes if node.shape for claim in node.shape.claims}:
            stale += (node for node in self.claimants.get(name, ()) if isinstance(node, Item))
        for node in gone:
            self._findings.pop(node, None)
            for inner in (*node.regions, *node.written_regions) if isinstance(node, Operation) else ():
                self._findings.pop(inner.entry, None)
        self._check(dict.fromkeys(stale))
        return True

    def redefine(self, old: Statement, new: Statement) -> bool:
        """Follows an edit inside a location's alias. False if the section must be built anew."""
        edited = old.node
        assert isinstance(edited, Definition)
        edited.head = edited.tail = new
        edited.statements, edited.names = (new,), new.names
        new.node, new.region_after = edited, old.region_after
        found, pending = {edited}, [edited]
        while pending:
            pending += (users := self._alias_users.get(_name(pending.pop()), set()) - found)
            found |= users
        affected = sorted(found, key=by_order)
        for alias in affected:
            if self.aliases[_name(alias)] is not alias or not self.readings.redefine_location(
                alias.reading, alias.text
            ):
                return False
            alias.shape = alias.reading.shapes[self.readings.chosen]
            for name in _aliases_in(alias):
                if name in self.aliases and self.aliases[name].head.order > alias.head.order:
                    return False  # it has just seen a value that is not defined yet
                self._alias_users.setdefault(name, set()).add(alias)
        for alias in affected:
            self._check_definition(alias)
        self.revision += 1
        self.outline_revision += 1
        return self.readings.best() == self.readings.chosen

    def _read_all(self, nester: Nester) -> None:
        aliases = [each for each in self.definitions if each.head.kind is Kind.ALIAS]
        for alias in aliases:
            alias.reading = self.readings.define_alias(alias.head.text)
        self._read_operations(nester.nodes)
        self.readings.chosen = self.readings.best()
        for alias in aliases:
            alias.shape = alias.reading.shapes[self.readings.chosen]
            self.aliases.setdefault(_name(alias), alias)
            for name in _aliases_in(alias):
                self._alias_users.setdefault(name, set()).add(alias)
            linking.link_claims(alias)
        for definition in self.definitions:
            if definition.head.kind is Kind.RESOURCES:
                definition.shape = read_resources(definition.head.text, self.readings.environment)
            self._check_definition(definition)

    def _check_definition(self, definition: Definition) -> None:
        if findings := check_definition(definition):
            self._findings[definition] = findings
        else:
            self._findings.pop(definition, None)

    def _read_operations(self, nodes: Iterable[Item]) -> None:
        for node in paced_if_aside(nodes):
            if isinstance(node, Operation):
                linking.read(node, self.readings)

    def _insert(self, region: Region, start: int, stop: int, nester: Nester) -> list[Item]:
        """Returns the new nodes, and the blocks that they changed."""
        region.items[start:stop] = nester.items
        stale = nester.nodes + linking.assign_blocks(region, start, start + len(nester.items))
        for node in paced_if_aside(nester.nodes):
            linking.link(node, self.readings)
            if isinstance(node, Operation) and (node.regions or node.written_regions):
                for inner in {*node.regions, *node.written_regions}:
                    stale.append(linking.assign_blocks(inner, 0, len(inner.items))[0])
        return stale

    def _touched_by_names(self, region: Region, gone: list[Item], added: list[Item]) -> Iterator[Item]:
        nearby = [node for node in gone + added if node.region.scope is region.scope]
        same_results = len(gone) == len(added) == 1 and _results(gone[0]) == _results(added[0])
        for name in {value.name for node in nearby for value in linking.named_in(node)}:
            for node in region.scope.mentioning(name):
                looks_further = node in self._findings or (
                    isinstance(node, Operation) and hooks.context_rule.all(node.name)
                )
                if not same_results or looks_further:
                    yield node
                if not same_results and isinstance(node, Operation):
                    yield from (inner.entry for inner in node.regions)  # the name may be an argument's too
        for node in gone + added:
            if isinstance(node, Operation) and (symbol := node.shape.symbol) is not None:
                yield from self.symbol_users.get(symbol, ())
                yield from region.symbols.get(symbol, ())

    def _touched_by_control_flow(self, region: Region) -> Iterator[Item]:
        region.control_flow_changed()
        yield from (region.entry, *region.labelled)
        yield from region.branches
        for node in region.walk():
            if isinstance(node, Operation) and (node in self._findings or dominance_in_doubt(node)):
                yield node

    def _check(self, nodes: Iterable[Item]) -> None:
        for node in paced_if_aside(nodes):
            if findings := node.alive and check_node(node):
                self._findings[node] = findings
            else:
                self._findings.pop(node, None)


def _name(alias: Definition) -> str:
    return str(alias.reading.shapes[0].name)


def _aliases_in(alias: Definition) -> set[str]:
    """In any version."""
    return {name for shape in alias.reading.shapes.values() for name in shape.aliases}


def _shapes_control_flow(node: Item, region: Region) -> bool:
    return node.region is region and (isinstance(node, Block) or bool(node.shape.successors))


def _results(node: Item) -> object:
    plain = isinstance(node, Operation) and not node.regions
    return [(value.name, value.types) for value in linking.defined_by(node)] if plain else node
