"""Views of one buffer, and the accesses through them."""

import math
from typing import NamedTuple

from .vector import mask_of, maybe_masked
from .writer import INDEX, WIDTHS, Kind, listed

BUFFER = (4, 6, 8)


class View(NamedTuple):
    name: str
    element: str
    shape: tuple
    strides: tuple
    offset: int
    hidden: bool = False  # whether its type leaves out the numbers, but for a last stride of one

    def __str__(self):
        def shown(number):
            return "?" if self.hidden else str(number)

        strides = [*map(shown, self.strides[:-1]), 1 if self.strides[-1] == 1 else shown(self.strides[-1])]
        layout = f"strided<[{listed(strides)}], offset: {shown(self.offset)}>"
        return f"memref<{'x'.join(map(shown, self.shape))}x{self.element}, {layout}>"


def view_of(w, contiguous=False):
    """Part of the program's buffer. A contiguous one has a last stride of one."""
    view = w.buffer
    steps = [1 if contiguous and axis == 2 else w.pick([1, 1, 2]) for axis in range(3)]
    starts = [w.random.randint(0, 1) for _ in steps]
    sizes = [w.random.randint(2, (BUFFER[at] - 1 - starts[at]) // steps[at] + 1) for at in range(3)]
    strides = [stride * step for stride, step in zip(view.strides, steps, strict=True)]
    offset, dropped = sum(map(math.prod, zip(starts, view.strides, strict=True))), w.pick([0, 0, 1, 2])
    sizes[:dropped] = [1] * dropped
    part = View("", view.element, tuple(sizes[dropped:]), tuple(strides[dropped:]), offset)
    view = part._replace(name=w.op(f"memref.subview {view.name}{starts} {sizes} {steps} : {view} to {part}"))
    if not contiguous and w.random.random() < 0.3:
        order = w.shuffled(range(len(view.shape)))
        part = view._replace(
            shape=tuple(view.shape[at] for at in order), strides=tuple(view.strides[at] for at in order)
        )
        permutation = f"({listed(f'd{at}' for at in sorted(order))}) -> ({listed(f'd{at}' for at in order)})"
        view = part._replace(name=w.op(f"memref.transpose {view.name} {permutation} : {view} to {part}"))
    if w.pick([True, False]):
        part = view._replace(hidden=True)
        view = part._replace(name=w.op(f"memref.cast {view.name} : {view} to {part}"))
    return view


def place(w, view, lanes=1):
    """Indices that leave room for a row of so many lanes."""
    limits = [*(size - 1 for size in view.shape[:-1]), view.shape[-1] - lanes]
    return f"{view.name}[{listed([w.index(0, limit) for limit in limits])}]"


def scalar_access(w):
    view = view_of(w)
    kind = Kind(view.element)
    w.lines.append(f"memref.store {w.value(kind)}, {place(w, view)} : {view}")
    w.result(f"memref.load {place(w, view)} : {view}", kind)
    w.result(f"memref.dim {view.name}, {w.index(0, len(view.shape) - 1)} : {view}", INDEX)
    if view.element in WIDTHS:
        name = w.pick(["addi", "andi", "ori", "assign", "maxs", "maxu", "mins", "minu"])
        w.result(f"memref.atomic_rmw {name} {w.value(kind)}, {place(w, view)} : ({kind}, {view}) -> {kind}", kind)


def row_access(w):
    view = view_of(w, contiguous=True)
    lanes = w.random.randint(1, view.shape[-1])
    kind, mask = Kind(view.element, (lanes,)), Kind("i1", (lanes,))
    if names := w.pick([None, ("maskedstore", "maskedload"), ("compressstore", "expandload")]):
        store, load = (
            f"vector.{name} {place(w, view, lanes)}, {mask_of(w, kind.shape)}, {w.value(kind)} : {view}, {mask}, {kind}"
            for name in names
        )
        w.lines.append(store)
        w.result(f"{load} into {kind}", kind)
    else:
        w.lines.append(f"vector.store {w.value(kind)}, {place(w, view, lanes)} : {view}, {kind}")
        w.result(f"vector.load {place(w, view, lanes)} : {view}, {kind}", kind)


def indexed_access(w):
    view = view_of(w, contiguous=True)
    reach = w.random.randint(1, view.shape[-1])
    kind = Kind(view.element, (w.random.randint(1, reach),))
    distances = kind.of(w.pick(["i8", "i32", "index"]))

    def operands():
        at = w.unknown(distances, w.random.sample(range(reach), kind.shape[0]))
        types = listed([view, distances, kind.of("i1"), kind])
        return f"{place(w, view, reach)}[{at}], {mask_of(w, kind.shape)}, {w.value(kind)} : {types}"

    w.lines.append(f"vector.scatter {operands()}")
    w.result(f"vector.gather {operands()} into {kind}", kind)


def transfer(w):
    view, reads = view_of(w), w.pick([True, False])
    rank = len(view.shape)
    dimensions = w.shuffled(range(rank))[: w.random.randint(1, rank)]
    sizes = {each: w.random.randint(1, 4) for each in dimensions}
    starts = [w.random.randrange(size) for size in view.shape]
    axes = [(f"d{at}", sizes[at], starts[at] + sizes[at] <= view.shape[at] and w.pick([True, False])) for at in sizes]
    if reads and w.random.random() < 0.3:
        axes.insert(w.random.randint(0, len(axes)), ("0", 2, True))
    results, shape, bounded = zip(*axes, strict=True)
    kind, mask_shape = Kind(view.element, shape), tuple(sizes[each] for each in sorted(sizes))
    permutation = f"affine_map<({listed(f'd{at}' for at in range(rank))}) -> ({listed(results)})>"
    attributes = f"{{permutation_map = {permutation}, in_bounds = [{listed(bounded).lower()}]}}"
    at = f"{view.name}[{listed([w.index(start, start) for start in starts])}]"
    # MLIR 22 misplaces or rejects the mask of a transfer over several dimensions that are not the last ones.
    maskable = len(dimensions) in (1, rank - min(dimensions))
    mask = f", {mask_of(w, mask_shape)}" if maskable and w.random.random() < 0.3 else ""
    bare = mask or not maskable
    if reads:
        text = f"vector.transfer_read {at}, {w.value(Kind(view.element))}{mask} {attributes} : {view}, {kind}"
        w.result(text if bare else maybe_masked(w, text, mask_shape, kind), kind)
    else:
        text = f"vector.transfer_write {w.value(kind)}, {at}{mask} {attributes} : {kind}, {view}"
        w.lines.append(text if bare else maybe_masked(w, text, mask_shape, None))


def regrouping(w):
    """Flattens a copy of the buffer's first plane, and lays a new grid over it."""
    element, rows = w.buffer.element, w.random.randint(1, BUFFER[1])
    plane, size = View("", element, (rows, BUFFER[2]), (BUFFER[2], 1), 0), rows * BUFFER[2]
    part = w.op(f"memref.subview {w.buffer.name}[0, 0, 0] [1, {rows}, {BUFFER[2]}] [1, 1, 1] : {w.buffer} to {plane}")
    dense, loose, flat = (f"memref<{shape}x{element}>" for shape in (f"{rows}x{BUFFER[2]}", f"?x{BUFFER[2]}", "?"))
    heap = w.op(f"memref.alloc({w.index(rows, rows)}) {{alignment = 64}} : {loose}")
    w.lines.append(f"memref.copy {part}, {w.op(f'memref.cast {heap} : {loose} to {dense}')} : {plane} to {dense}")
    line = w.op(f"memref.collapse_shape {heap} [[0, 1]] : {loose} into {flat}")
    w.result(f"memref.load {line}[{w.index(0, size - 1)}] : {flat}", Kind(element))
    grid = View("", element, (2, 2), (w.random.randint(1, 4), 2), 1, hidden=True)
    offset, sizes, strides = (
        listed(w.unknown(INDEX, each) for each in part) for part in ([1], grid.shape, grid.strides)
    )
    layout = f"offset: [{offset}], sizes: [{sizes}], strides: [{strides}]"
    grid = grid._replace(name=w.op(f"memref.reinterpret_cast {line} to {layout} : {flat} to {grid}"))
    w.result(f"memref.load {place(w, grid)} : {grid}", Kind(element))
    w.lines.append(f"memref.dealloc {heap} : {loose}")


STATEMENTS = [regrouping, scalar_access, row_access, indexed_access, transfer, transfer, transfer]
