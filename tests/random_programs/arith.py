"""Arithmetic on scalars and vectors."""

from itertools import product

from .writer import FLOATS, I1, WIDTHS, listed

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "maximumf", "minimumf"]


def binary(w):
    kind = w.kind()
    name = w.pick(FLOAT_OPS if kind.element in FLOATS else INTEGER_OPS)
    w.result(f"arith.{name} {w.value(kind)}, {w.value(kind)} : {kind}", kind)


def division(w):
    kind = w.kind(list(WIDTHS))
    # The dividend is halved, since upstream's ceildivsi and floordivsi negate it.
    dividend = w.op(f"arith.shrsi {w.value(kind)}, {w.constant(kind, 1)} : {kind}")
    divisor = w.op(f"arith.ori {w.value(kind)}, {w.constant(kind, w.pick([1, 2, 4]))} : {kind}")
    w.result(f"arith.{w.pick(DIVISIONS)} {dividend}, {divisor} : {kind}", kind)


def shift(w):
    kind = w.kind(list(WIDTHS))
    distance = w.op(f"arith.andi {w.value(kind)}, {w.constant(kind, WIDTHS[kind.element] - 1)} : {kind}")
    w.result(f"arith.{w.pick(['shli', 'shrsi', 'shrui'])} {w.value(kind)}, {distance} : {kind}", kind)


def extended(w):
    kind, low, high = w.kind(list(WIDTHS), (0, 1)), w.name(), w.name()
    name, carry = w.pick([("mulsi", None), ("mului", None), ("addui", kind.of("i1"))])
    types = listed([kind, carry] if carry else [kind])
    w.lines.append(f"{low}, {high} = arith.{name}_extended {w.value(kind)}, {w.value(kind)} : {types}")
    w.keep(low, kind)
    w.keep(high, carry or kind)


def cast(w):
    kind = w.kind()
    source, value = kind.element, w.value(kind)
    if source in FLOATS:
        for name, limit in (("maxnumf", 1.0), ("minnumf", 100.0)):
            value = w.op(f"arith.{name} {value}, {w.constant(kind, limit)} : {kind}")
        casts = [("extf", "f64") if source == "f32" else ("truncf", "f32"), ("bitcast", FLOATS[source])]
        casts += product(["fptosi", "fptoui"], ["i8", "i64"])
    else:
        casts = [*product(["sitofp", "uitofp"], FLOATS), *product(["index_cast", "index_castui"], ["index"])]
        casts += [("trunci", each) for each in WIDTHS if WIDTHS[each] < WIDTHS[source]]
        casts += product(["extsi", "extui"], [each for each in WIDTHS if WIDTHS[each] > WIDTHS[source]])
    name, target = w.pick(casts)
    w.result(f"arith.{name} {value} : {kind} to {kind.of(target)}", kind.of(target))


def select(w):
    kind = w.kind()
    condition = w.pick([I1, kind.of("i1")])
    w.result(f"arith.select {w.value(condition)}, {w.value(kind)}, {w.value(kind)} : {condition}, {kind}", kind)


STATEMENTS = [binary, binary, division, shift, extended, cast, cast, select]
