"""Seeded programs over arith, scf, memref and vector, with no undefined behaviour. They print all they compute."""

import math
from contextlib import contextmanager

from . import arith, memory, scf, vector
from .memory import BUFFER, View
from .writer import FLOATS, INDEX, PRINTER, WIDTHS, Kind, Writer, printer_of


@contextmanager
def each_element(w, flat):
    counter, (start, stop, step) = w.name(), (w.constant(INDEX, number) for number in (0, math.prod(BUFFER), 1))
    with w.region(f"scf.for {counter} = {start} to {stop} step {step} {{"):
        yield counter, f"{flat}[{counter}] : memref<{math.prod(BUFFER)}x{w.buffer.element}>"


def generate(seed, length=12):
    """A module with a `main`. Each line that it prints starts with the number of a value's name."""
    w = Writer(seed, arith.STATEMENTS + vector.STATEMENTS + memory.STATEMENTS, scf.STATEMENTS)
    kind = Kind(w.pick([*WIDTHS, *FLOATS]))
    with w.region("func.func @run(%true: i1) {"):
        flat_type, shaped = (f"memref<{'x'.join(map(str, shape))}x{kind}>" for shape in ([math.prod(BUFFER)], BUFFER))
        flat = w.op(f"memref.{w.pick(['alloc', 'alloca'])}() : {flat_type}")
        name = w.op(f"memref.expand_shape {flat} [[0, 1, 2]] output_shape {list(BUFFER)} : {flat_type} into {shaped}")
        view = View("", kind.element, BUFFER, (BUFFER[1] * BUFFER[2], BUFFER[2], 1), 0)
        w.buffer = view._replace(name=w.op(f"memref.cast {name} : {shaped} to {view}"))
        with each_element(w, flat) as (counter, element):
            number = w.op(f"arith.index_cast {counter} : index to {FLOATS.get(kind.element, kind)}")
            if kind.element in FLOATS:
                number = w.op(f"arith.sitofp {number} : {FLOATS[kind.element]} to {kind}")
            w.lines.append(f"memref.store {number}, {element}")
        for _ in range(length):
            w.statement()
        with each_element(w, flat) as (_, element):
            w.result(f"memref.load {element}", kind)
        w.lines.append("return")
    with w.region("func.func @main() -> i32 {"):
        w.lines.append(f"func.call @run({w.op('arith.constant true')}) : (i1) -> ()")
        w.lines.append(f"return {w.constant(Kind('i32'), 0)} : i32")
    printers = map(printer_of, sorted(w.printed | set(map(Kind, FLOATS.values()))))
    return "\n".join([*w.lines, PRINTER, *printers])
