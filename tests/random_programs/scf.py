"""Loops and branches around other statements."""

from .arith import INTEGER_OPS
from .writer import I1, INDEX, Kind, listed, yielding


def body(w, kinds=()):
    for _ in range(w.random.randint(1, 3)):
        w.statement()
    if kinds:
        w.lines.append(f"scf.yield {listed([w.value(kind) for kind in kinds])} : {listed(kinds)}")


def for_loop(w):
    counter, kind, unsigned = w.name(), w.pick([INDEX, Kind("i8"), Kind("i32")]), w.pick(["", "unsigned "])
    start = w.random.randint(-4, 4) if not unsigned else 126
    bounds = [start, start + w.random.randint(-1, 4), w.random.randint(1, 3)]
    low, high, step = (w.unknown(kind, number) for number in bounds)
    with yielding(w) as (names, kinds):
        carried = [(w.name(), each) for each in kinds]
        initial = listed([f"{name} = {w.value(each)}" for name, each in carried])
        head = f"scf.for {unsigned}{counter} = {low} to {high} step {step} iter_args({initial}) -> ({listed(kinds)})"
        with w.region(f"{names} = {head} : {kind} {{", *carried):
            w.keep(counter, kind)
            body(w, kinds)


def while_loop(w):
    kind, (before, held, after, kept) = w.kind(), (w.name() for _ in range(4))
    with yielding(w, [kind, INDEX]) as (names, _):
        head = f"scf.while ({before} = {w.index(0, 3)}, {held} = {w.value(kind)}) : (index, {kind}) -> ({kind}, index)"
        with w.region(f"{names} = {head} {{", (held, kind)):
            body(w)
            more = w.op(f"arith.cmpi slt, {before}, {w.index(0, 3)} : index")
            w.lines.append(f"scf.condition({more}) {w.value(kind)}, {before} : {kind}, index")
        with w.region(f"do {{\n^bb0({kept}: {kind}, {after}: index):", (kept, kind)):
            body(w)
            following = w.op(f"arith.addi {after}, {w.index(1, 2)} : index")
            w.lines.append(f"scf.yield {following}, {w.value(kind)} : index, {kind}")


def branch(w):
    with yielding(w) as (names, kinds):
        for opening in (f"{names} = scf.if {w.value(I1)} -> ({listed(kinds)}) {{", "else {"):
            with w.region(opening):
                body(w, kinds)


def one_armed_branch(w):
    with w.region(f"scf.if {w.value(I1)} {{"):
        body(w)


def switch(w):
    with yielding(w) as (names, kinds):
        w.lines.append(f"{names} = scf.index_switch {w.index(-1, 2)} -> {listed(kinds)}")
        for label in [*(f"case {each}" for each in w.random.sample(range(-1, 3), 2)), "default"]:
            with w.region(f"{label} {{"):
                body(w, kinds)


def execute_region(w):
    with yielding(w) as (names, kinds), w.region(f"{names} = scf.execute_region -> ({listed(kinds)}) {{"):
        w.lines.append(f"cf.cond_br {w.value(I1)}, ^first, ^second")
        for label in ("first", "second"):
            outer = len(w.values)
            w.lines.append(f"^{label}:")
            body(w, kinds)
            del w.values[outer:]


def parallel(w):
    """The body has no effects, since their order would be unspecified."""
    row, column, left, right = (w.name() for _ in range(4))
    low, high, step = (listed([w.index(*limits) for _ in range(2)]) for limits in ((-1, 1), (1, 5), (1, 2)))
    with yielding(w, [INDEX]) as (name, _):
        head = f"scf.parallel ({row}, {column}) = ({low}) to ({high}) step ({step}) init ({w.value(INDEX)}) -> index"
        with w.region(f"{name} = {head} {{"):
            term = w.op(f"arith.{w.pick(INTEGER_OPS)} {row}, {column} : index")
            with w.region(f"scf.reduce({term} : index) {{\n^bb0({left}: index, {right}: index):"):
                total = w.op(f"arith.{w.pick(['addi', 'xori', 'maxsi'])} {left}, {right} : index")
                w.lines.append(f"scf.reduce.return {total} : index")


STATEMENTS = [for_loop, while_loop, branch, one_armed_branch, switch, execute_region, parallel]
