"""Operations, blocks, regions and values. Operands are resolved by name when asked for, so none goes stale."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from ..ir.attributes import SymbolRefAttr
from ..ir.types import Type
from ..problems import Code, InvalidError, Span
from ..syntax.cursor import REGION_MARK
from ..syntax.form import OpForm
from ..syntax.shape import NAMELESS, Binding, LabelShape, Parsed, Shape
from .dominance import Dominators
from .scanner import Statement
from .value_index import ValueIndex

if TYPE_CHECKING:
    from .readings import Reading
    from .section import Section

by_order = attrgetter("head.order")


class Node:
    """A part of the file that problems are found in. Spans count through the text of its statements."""

    __slots__ = ("alive", "head", "names", "region", "statements", "tail")

    def __init__(self, head: Statement, region: Region) -> None:
        self.head = self.tail = head
        self.statements: Sequence[Statement] = (head,)
        self.names = head.names
        self.region = region
        self.alive = True

    @property
    def text(self) -> str:
        return REGION_MARK.join(statement.text for statement in self.statements)


class NodeError(InvalidError):
    """Lets a rule on one op blame another, such as the terminator of its region."""

    def __init__(self, node: Node, error: InvalidError) -> None:
        span, code, message, *_ = error.problem
        super().__init__(span, message, code)
        self.node = node


class Value:
    """A name for a block argument or a group of results."""

    __slots__ = ("binding", "guessed", "name", "owner", "types", "written_in")

    def __init__(self, owner: Operation | Block, written_in: Node, binding: Binding, types: Sequence[Type]) -> None:
        self.owner = owner
        self.written_in = written_in  # differs from the owner for an argument that an op's own syntax declares
        self.binding = binding
        self.name = written_in.names[binding.slot] if binding.slot != NAMELESS else _made_up_name(written_in, binding)
        self.types = types
        self.guessed = False  # a name in a foreign op's head, which may as well be a use


def _made_up_name(op: Node, binding: Binding) -> str:
    """With its depth, to differ from those of the ops around it."""
    assert isinstance(op, Operation)
    return f"%unnamed{binding.first}_{sum(1 for _ in op.ancestors())}"


class Block(Node):
    __slots__ = ("arguments", "last", "shape")

    def __init__(self, head: Statement, region: Region) -> None:
        super().__init__(head, region)
        self.shape: LabelShape | None = None  # None for an entry block without a label
        self.arguments: list[Value] = []
        self.last: Operation | None = None

    @property
    def block(self) -> Block:
        return self

    @property
    def argument_types(self) -> list[Type]:
        return [argument.types[0] for argument in self.arguments]

    @property
    def operations(self) -> list[Operation]:
        if self.last is None:
            return []
        items = self.region.items
        start = bisect_right(items, self.head.order, key=by_order)
        return items[start : self.region.index_of(self.last) + 1]  # type: ignore[return-value]

    @property
    def terminator(self) -> Operation | None:
        """None also where the custom form leaves an empty `scf.yield` or the like implicit."""
        last = self.last
        return last if last and (last.shape.spec is None or last.shape.opaque or last.has_trait("Terminator")) else None

    @property
    def implied_terminator(self) -> OpForm | None:
        """The `scf.yield` or the like that its owner's custom form leaves out. Only `vector.mask`'s has operands."""
        owner = self.region.owner
        name = owner.shape.spec.implicit_terminator if owner and owner.shape.spec else ""
        if not owner or not name or (self.last and self.last.has_trait("Terminator")):
            return None
        form = OpForm(name, self.region.section.catalog.op(name))
        form.operand_types = self.last.shape.result_types if self.last and owner.has_trait("YieldsLastResults") else []
        form.operand_groups = dict.fromkeys(form.spec.operands if form.spec else (), slice(0, len(form.operand_types)))
        return form


class Operation(Node):
    __slots__ = (
        "block",
        "reading",
        "regions",
        "results",
        "revision",
        "shape",
        "too_deep",
        "unclosed",
        "written_regions",
    )

    block: Block
    reading: Reading
    shape: Shape
    regions: Sequence[Region]  # in the catalog's order, with those that are empty or left out
    results: Sequence[Value]

    def __init__(self, head: Statement, region: Region) -> None:
        super().__init__(head, region)
        self.written_regions: Sequence[Region] = ()
        self.unclosed = False
        self.too_deep = False  # its regions are past the limit on nesting, so they are left empty
        self.revision = 0  # that of its section at the last edit inside it

    @property
    def name(self) -> str:
        return self.shape.name

    @property
    def parent(self) -> Operation | None:
        return self.region.owner

    def ancestors(self) -> Iterator[Operation]:
        op = self.parent
        while op:
            yield op
            op = op.parent

    def has_trait(self, trait: str) -> bool:
        return self.shape.has_trait(trait)

    def since(self, version: str) -> bool:
        return self.region.section.catalog.since(version)

    def named_region(self, name: str) -> Region:
        assert self.shape.spec
        return self.regions[list(self.shape.spec.regions).index(name)]

    def operands(self, name: str) -> list[Value | None]:
        """What the operands of this catalog name resolve to."""
        uses = self.shape.uses[self.shape.operand_groups[name]]
        return [self.region.resolve(self.names[use.slot]) for use in uses]

    def error(self, message: str, code: Code = Code.INVALID_OP, at: str | Span = "") -> NodeError:
        return NodeError(self, self.shape.error(message, code, at))

    def plain_error(self, message: str, code: Code = Code.INVALID_OP, at: str | Span = "") -> NodeError:
        return NodeError(self, self.shape.plain_error(message, code, at))

    def find_symbol(self, reference: SymbolRefAttr) -> tuple[Operation | None, bool]:
        """The op that defines it, and whether its absence is certain, which it is not among foreign ops."""
        region, certain = self.region, not self.region.section.is_excerpt
        while reference.path[0] not in region.symbols or not region.may_be_symbol_table:
            if region.owner is None or region.owner.has_trait("SymbolTable"):
                return None, certain
            certain &= region.owner.shape.spec is not None
            region = region.owner.region
        found = region.symbols[reference.path[0]][0]
        for name in reference.path[1:]:
            inner = next((each.symbols[name][0] for each in found.regions if name in each.symbols), None)
            if inner is None:
                return None, not found.shape.opaque
            found = inner
        return found, True

    def require_symbol(self, attribute: str, message: str) -> Operation | None:
        """The op that an attribute refers to, or None where it cannot be checked. Raises if there surely is none."""
        found, certain = self.find_symbol(self.shape.attributes[attribute])  # type: ignore[arg-type]
        if found is None and certain:
            raise self.error(message, Code.UNDEFINED_SYMBOL, attribute)
        return found if found and found.shape.sound else None


class Definition(Node):
    """An alias, or a block of resources."""

    __slots__ = ("reading", "shape")
    reading: Reading  # of an alias
    shape: Parsed


class Scope:
    """Indexes who mentions each value name in a function, to find what an edit touches. It has no say in meaning."""

    def __init__(self, parent: Scope | None) -> None:
        self.parent = parent
        self.children: set[Scope] = set()
        self.mentions: defaultdict[str, list[Operation | Block]] = defaultdict(list)
        self.definers: dict[str, list[Value]] = {}  # of the names that were asked for since its last edit
        if parent:
            parent.children.add(self)

    def mentioning(self, name: str) -> Iterator[Operation | Block]:
        yield from self.mentions.get(name, ())
        for child in self.children:
            yield from child.mentioning(name)


class Region:
    scope: Scope

    def __init__(self, section: Section, owner: Operation | None, opener: Statement) -> None:
        self.section = section
        self.owner = owner
        self.depth: int = owner.region.depth + 1 if owner else 0
        self.items: list[Operation | Block] = []  # ops and labels, in the order of the text
        self.entry = Block(opener, self)  # holds the ops before the first label
        self.entry.names = ()
        self.entry_implied = False  # whether that block exists even without ops
        self.labelled: list[Block] = []
        self.default_dialect = "builtin"
        # Typing makes duplicates, so each name has a list. Its first definition counts.
        self.values: dict[str, list[Value]] = {}
        self.labels: dict[str, list[Block]] = {}
        self.symbols: dict[str, list[Operation]] = {}
        self.branches: set[Operation] = set()
        self.value_index: ValueIndex | None = None  # kept up to date once it has been asked for
        self._dominators: Dominators[Block] | None = None
        self._edges_to: dict[str, list[tuple[Operation, int]]] | None = None

    @property
    def has_unlabelled_entry(self) -> bool:
        return self.entry.last is not None or (self.entry_implied and not self.labelled)

    @property
    def block_count(self) -> int:
        return self.has_unlabelled_entry + len(self.labelled)

    @property
    def first_block(self) -> Block | None:
        return self.entry if self.has_unlabelled_entry else next(iter(self.labelled), None)

    @property
    def blocks(self) -> list[Block]:
        return [self.entry] * self.has_unlabelled_entry + self.labelled

    @property
    def may_be_symbol_table(self) -> bool:
        return self.owner is None or self.owner.shape.spec is None or self.owner.has_trait("SymbolTable")

    @property
    def is_graph(self) -> bool:
        """Whether values may be used before they are defined."""
        owner = self.owner
        return owner is None or (self.block_count == 1 if owner.shape.spec is None else owner.has_trait("GraphRegion"))

    def index_of(self, item: Operation | Block) -> int:
        return bisect_left(self.items, item.head.order, key=by_order)

    def resolve(self, name: str) -> Value | None:
        region = self
        while name not in region.values:
            if region.owner is None:
                return None
            region = region.owner.region
        return region.values[name][0]

    def indexed_values(self) -> ValueIndex:
        if self.value_index is None:
            self.value_index = ValueIndex(value for rivals in self.values.values() for value in rivals)
        return self.value_index

    def walk(self) -> Iterator[Operation | Block]:
        """Every op and label in it, at any depth, in the order of the text."""
        pending = [iter(self.items)]
        while pending:
            for item in pending[-1]:
                yield item
                if isinstance(item, Operation) and item.written_regions:
                    pending += (iter(region.items) for region in reversed(item.written_regions))
                    break
            else:
                pending.pop()

    def dominators(self) -> Dominators[Block]:
        if self._dominators is None:
            edges: defaultdict[Block, list[Block]] = defaultdict(list)
            for branch in self.branches:
                labels = (successor.label for successor in branch.shape.successors)
                edges[branch.block] += (self.labels[label][0] for label in labels if label in self.labels)
            self._dominators = Dominators(self.first_block or self.entry, edges)
        return self._dominators

    def edges_to(self, label: str) -> Sequence[tuple[Operation, int]]:
        """Each branch to it, with the number of that successor."""
        if self._edges_to is None:
            self._edges_to = {}
            for branch in self.branches:
                for number, successor in enumerate(branch.shape.successors):
                    self._edges_to.setdefault(successor.label, []).append((branch, number))
        return self._edges_to.get(label, ())

    def control_flow_changed(self) -> None:
        self._dominators = self._edges_to = None
