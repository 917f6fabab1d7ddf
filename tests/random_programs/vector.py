"""Vector ops that stay in registers."""

import math

from .writer import FLOATS, WIDTHS, Kind, listed, yielding

KINDS = ["add", "mul", "and", "or", "xor", "minsi", "minui", "maxsi", "maxui"]


def vector_kind(w, elements=(*WIDTHS, *FLOATS), ranks=(1, 2, 3)):
    return w.kind(elements, ranks)


def broadcast(w):
    kind = vector_kind(w)
    source = Kind(kind.element, tuple(w.pick([1, size]) for size in kind.shape[w.random.randint(0, 3) :]))
    w.result(f"vector.broadcast {w.value(source)} : {source} to {kind}", kind)


def extract_and_insert(w):
    kind = vector_kind(w)
    depth = w.random.randint(1, len(kind.shape))
    part, position = Kind(kind.element, kind.shape[depth:]), [w.random.randrange(size) for size in kind.shape[:depth]]
    if not part.shape:
        position[-1] = w.index(0, kind.shape[-1] - 1)
    w.result(f"vector.insert {w.value(part)}, {w.value(kind)}[{listed(position)}] : {part} into {kind}", kind)
    w.result(f"vector.extract {w.value(kind)}[{listed(position)}] : {part} from {kind}", part)


def strided_slices(w):
    kind = vector_kind(w)
    sizes = [w.random.randint(1, size) for size in kind.shape]
    offsets = [w.random.randint(0, whole - size) for whole, size in zip(kind.shape, sizes, strict=True)]
    part, at = Kind(kind.element, tuple(sizes)), f"offsets = {offsets}, strides = {[1] * len(sizes)}"
    w.result(f"vector.insert_strided_slice {w.value(part)}, {w.value(kind)} {{{at}}} : {part} into {kind}", kind)
    w.result(f"vector.extract_strided_slice {w.value(kind)} {{{at}, sizes = {sizes}}} : {kind} to {part}", part)


def reshape(w):
    kind = vector_kind(w)
    order = w.shuffled(range(len(kind.shape)))
    target = Kind(kind.element, tuple(kind.shape[axis] for axis in order))
    w.result(f"vector.transpose {w.value(kind)}, {order} : {kind} to {target}", target)
    target = w.pick([target, Kind(kind.element, (math.prod(kind.shape),))])
    w.result(f"vector.shape_cast {w.value(kind)} : {kind} to {target}", target)


def shuffle(w):
    kind = vector_kind(w)
    other, picks = Kind(kind.element, w.shape([1]) + kind.shape[1:]), w.shape([1])[0]
    chosen = [w.random.randrange(kind.shape[0] + other.shape[0]) for _ in range(picks)]
    text = f"vector.shuffle {w.value(kind)}, {w.value(other)} {chosen} : {kind}, {other}"
    w.result(text, Kind(kind.element, (picks, *kind.shape[1:])))


def interleave(w):
    kind = vector_kind(w, ranks=(1, 2))
    both = Kind(kind.element, (*kind.shape[:-1], 2 * kind.shape[-1]))
    w.result(f"vector.interleave {w.value(kind)}, {w.value(kind)} : {kind} -> {both}", both)
    with yielding(w, [kind, kind]) as (names, _):
        w.lines.append(f"{names} = vector.deinterleave {w.value(both)} : {both} -> {kind}")


def mask_of(w, shape):
    kind = Kind("i1", shape)
    if w.pick([True, False]):
        return w.value(kind)
    if w.random.random() < 0.3:
        return w.op(f"vector.constant_mask {[w.random.randint(1, size) for size in shape]} : {kind}")
    return w.op(f"vector.create_mask {listed([w.index(-1, size + 2) for size in shape])} : {kind}")


def maybe_masked(w, text, shape, result):
    if w.random.random() < 0.7:
        return text
    return f"vector.mask {mask_of(w, shape)} {{ {text} }} : {Kind('i1', shape)}" + (f" -> {result}" if result else "")


def reduction(w):
    """Over integers, for which the order of the terms does not matter."""
    kind = vector_kind(w, list(WIDTHS))
    axes = sorted(w.shuffled(range(len(kind.shape)))[: w.random.randint(1, 3)])
    left = Kind(kind.element, tuple(size for axis, size in enumerate(kind.shape) if axis not in axes))
    operands = f"<{w.pick(KINDS)}>, {w.value(kind)}, {w.value(left)}"
    if len(kind.shape) == 1:
        w.result(maybe_masked(w, f"vector.reduction {operands} : {kind} into {left}", kind.shape, left), left)
    else:
        text = f"vector.multi_reduction {operands} {axes} : {kind} to {left}"
        w.result(maybe_masked(w, text, kind.shape, left), left)


def contraction(w):
    element, sizes = w.pick(list(WIDTHS)), dict(zip("bmnk", w.shape([4]), strict=True))
    layouts = [w.shuffled(each) for each in w.pick([("mk", "kn", "mn"), ("mk", "k", "m"), ("bmk", "bkn", "bmn")])]
    loops = [each for each in sizes if each in layouts[0] + layouts[1]]
    kinds = [Kind(element, tuple(sizes[each] for each in layout)) for layout in layouts]
    maps = listed(f"affine_map<({listed(loops)}) -> ({listed(layout)})>" for layout in layouts)
    iterators = listed('"reduction"' if each == "k" else '"parallel"' for each in loops)
    head = f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
    text = f"{head} {listed([w.value(kind) for kind in kinds])} : {listed(kinds[:2])} into {kinds[2]}"
    w.result(text, kinds[2])


def outer_product(w):
    kind = vector_kind(w, list(WIDTHS), [2])
    left, right = (Kind(kind.element, (size,)) for size in kind.shape)
    operands = listed([w.value(each) for each in (left, right, kind)])
    w.result(f"vector.outerproduct {operands} {{kind = #vector.kind<{w.pick(KINDS)}>}} : {left}, {right}", kind)


def floating(w):
    kind = vector_kind(w, list(FLOATS))
    w.result(f"vector.fma {listed([w.value(kind) for _ in range(3)])} : {kind}", kind)
    row, scalar = Kind(kind.element, kind.shape[-1:]), Kind(kind.element)
    operands = f"<{w.pick(['add', 'mul', 'minimumf', 'maximumf'])}>, {w.value(row)}, {w.value(scalar)}"
    w.result(f"vector.reduction {operands} : {row} into {scalar}", scalar)


def bit_cast(w):
    kind = vector_kind(w, ["i32", "i64"])
    halves = Kind(f"i{WIDTHS[kind.element] // 2}", (*kind.shape[:-1], 2 * kind.shape[-1]))
    source, target = w.shuffled([kind, halves])
    w.result(f"vector.bitcast {w.value(source)} : {source} to {target}", target)


def elements(w):
    kind, name = vector_kind(w, ranks=(1, 2)), w.name()
    count = math.prod(kind.shape)
    w.lines.append(f"{name}:{count} = vector.to_elements {w.value(kind)} : {kind}")
    w.result(f"vector.from_elements {listed(f'{name}#{at}' for at in w.shuffled(range(count)))} : {kind}", kind)


STATEMENTS = [broadcast, extract_and_insert, strided_slices, reshape, shuffle, interleave]
STATEMENTS += [reduction, contraction, outer_product, floating, bit_cast, elements]
