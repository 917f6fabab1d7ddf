"""Types, values in scope, and the printing of them."""

import random
from contextlib import contextmanager
from typing import NamedTuple

WIDTHS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64}
FLOATS = {"f32": "i32", "f64": "i64"}
INTEGER_TESTS = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_TESTS = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"]

PRINTER = r"""
llvm.mlir.global internal constant @format("%d %lld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func @print(%tag: i32, %bits: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%format, %tag, %bits) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i64) -> i32
  return
}
"""


def listed(items):
    return ", ".join(map(str, items))


class Kind(NamedTuple):
    """A scalar type, or with a shape, a vector."""

    element: str
    shape: tuple = ()

    def __str__(self):
        return f"vector<{'x'.join(map(str, self.shape))}x{self.element}>" if self.shape else self.element

    def of(self, element):
        return Kind(element, self.shape)


INDEX, I1, I64 = Kind("index"), Kind("i1"), Kind("i64")


def printer_of(kind):
    """A function that prints a value of this type."""
    lines = [f'func.func @"print {kind}"(%tag: i32, %x: {kind}) {{']
    if kind.shape:
        inner = Kind(kind.element, kind.shape[1:])
        for at in range(kind.shape[0]):
            lines.append(f"%x{at} = vector.extract %x[{at}] : {inner} from {kind}")
            lines.append(f'func.call @"print {inner}"(%tag, %x{at}) : (i32, {inner}) -> ()')
    elif bits := FLOATS.get(kind.element):  # a NaN's sign and payload are unspecified
        lines.append(f"%nan = arith.cmpf uno, %x, %x : {kind}\n%raw = arith.bitcast %x : {kind} to {bits}")
        lines.append(f"%any = arith.constant -1 : {bits}\n%bits = arith.select %nan, %any, %raw : {bits}")
        lines.append(f'func.call @"print {bits}"(%tag, %bits) : (i32, {bits}) -> ()')
    elif kind == I64:
        lines.append("func.call @print(%tag, %x) : (i32, i64) -> ()")
    else:
        lines.append(f"%bits = arith.{'index_cast' if kind == INDEX else 'extsi'} %x : {kind} to i64")
        lines.append("func.call @print(%tag, %bits) : (i32, i64) -> ()")
    return "\n".join([*lines, "return\n}\n"])


class Writer:
    """Writes ops, and keeps the values that are in scope by their types."""

    def __init__(self, seed, plain, nested):
        self.plain, self.nested = plain, nested
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines, self.values, self.printed, self.count, self.depth = [], [], set(), 0, 0

    def statement(self):
        self.pick(self.plain + self.nested if self.depth < 3 else self.plain)(self)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def op(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def keep(self, name, kind):
        """Prints it, tagged with the number in its name, and lets later ops use it."""
        self.values.append((name, kind))
        self.show(name, kind)

    def show(self, name, kind):
        self.printed |= {Kind(kind.element, kind.shape[at:]) for at in range(len(kind.shape) + 1)}
        self.lines.append(
            f'func.call @"print {kind}"({self.constant(Kind("i32"), name[2:])}, {name}) : (i32, {kind}) -> ()'
        )

    def result(self, text, kind):
        self.keep(self.op(text), kind)

    @contextmanager
    def region(self, opening, *arguments):
        outer, self.depth = len(self.values), self.depth + 1
        self.lines.append(opening)
        self.values += arguments
        yield
        del self.values[outer:]
        self.depth -= 1
        self.lines.append("}")

    def constant(self, kind, number):
        return self.op(f"arith.constant {f'dense<{number}>' if kind.shape else number} : {kind}")

    def literal(self, kind):
        if kind.shape:
            return f"[{listed(self.literal(Kind(kind.element, kind.shape[1:])) for _ in range(kind.shape[0]))}]"
        if kind.element in FLOATS:
            return self.random.randint(-40, 40) / 4
        half = 1 << WIDTHS.get(kind.element, 64) - 1
        return self.pick([0, 1] if kind == I1 else [-half, half - 1, -1, *self.random.sample(range(-99, 99), 9)])

    def value(self, kind):
        known = [name for name, each in self.values if each == kind]
        if known and self.random.random() < 0.8:
            return self.pick(known[-6:])
        if kind.element == "i1":
            return self.comparison(kind.of(self.pick([*WIDTHS, *FLOATS])))
        return self.unknown(kind, self.literal(kind))

    def unknown(self, kind, literal):
        """A constant that neither compiler can fold."""
        wanted, other = self.constant(kind, literal), self.constant(kind, self.literal(kind))
        return self.op(f"arith.select %true, {wanted}, {other} : {kind}")

    def index(self, low, high):
        return self.pick([self.constant, self.unknown])(INDEX, self.random.randint(low, high))

    def comparison(self, kind):
        name, tests = ("cmpf", FLOAT_TESTS) if kind.element in FLOATS else ("cmpi", INTEGER_TESTS)
        left, right = self.value(kind), self.unknown(kind, self.literal(kind))
        return self.op(f"arith.{name} {self.pick(tests)}, {left}, {self.pick([right, right, right, left])} : {kind}")

    def shape(self, ranks=(1, 2, 3)):
        return tuple(self.random.randint(1, 4) for _ in range(self.pick(ranks)))

    def kind(self, elements=(*WIDTHS, *FLOATS), ranks=(0, 0, 1, 2, 3)):
        known = [kind for _, kind in self.values if kind.element in elements and len(kind.shape) in ranks]
        return (
            self.pick(known) if known and self.random.random() < 0.6 else Kind(self.pick(elements), self.shape(ranks))
        )

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))


@contextmanager
def yielding(w, kinds=None):
    kinds = kinds or [w.kind() for _ in range(w.random.randint(1, 2))]
    names = [w.name() for _ in kinds]
    yield listed(names), kinds
    for name, kind in zip(names, kinds, strict=True):
        w.keep(name, kind)
