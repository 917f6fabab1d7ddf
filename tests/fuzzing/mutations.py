"""Random changes to a text. Each takes `(rng, text, corpus)`."""

import re

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity

_TOKEN = r'"[^"\n]*"|->|[%#!@^]?[\w$.]+|\S'
_SCALAR = r"(?:(?<![\w%.@])|(?<=[\d?\]]x))(?:[su]?i\d+|b?f\d\w*|index)\b"
_TYPE = rf"{_SCALAR}|!llvm\.ptr(?:<\d+>)?|(?:vector|memref|![\w.]+)<[^<>\n]*>"
_NUMBER = r"(?<![\w%.#^])-?\d+(?:\.\d*(?:e[-+]?\d+)?)?|(?<=\dx)\d+"
_ENTRY = r"(?<=[{,] )[\w.]+ = (?:[^,{}<>\[\]%\n]|<[^<>\n]*>|\[[^\[\]\n]*\])+|(?<=\{)[\w.]+ = [^,{}\[<\n]+"
_VALUE = r"%[\w$.-]+"

_CHARACTERS = [
    *"{}()[]<>%^@#!,:=\"'\\\n\r \t-+*?.x0\0é😀\u2028\x0c²٣\ufeff",
    "//",
    "->",
    "::",
    "{-#",
    "#-}",
    "\n// -----\n",
]
_SCALARS = "i0 i1 i4 i7 i8 i16 i32 i64 i128 i4096 si32 ui8 index f16 bf16 f32 f64 f80 f128 tf32 f8E4M3FN f8E5M2 f4E2M1FN".split()  # fmt: skip  # noqa: SIM905
_TYPES = [
    *_SCALARS,
    *("none", "complex<f32>", "tensor<4xf32>", "tuple<>", "() -> ()", "!my.type", "!llvm.void", "!gpu.async.token"),
    *("!llvm.ptr", *(f"!llvm.ptr<{space}>" for space in (1, 3, 4, 5, 6, 7, 8, 99))),
    *("!llvm.struct<()>", "!llvm.struct<(i32, f32)>", '!llvm.struct<"s", opaque>', "!llvm.array<0 x i8>"),
    *("vector<f32>", "vector<1xi1>", "vector<2xf16>", "vector<4xf32>", "vector<[4]xi32>", "vector<2x2xf32>"),
    *("vector<3xindex>", "memref<f32>", "memref<*xf32>", "memref<?xf32>", "memref<0xi8>", "memref<4x4xf16, 3>"),
    *("memref<8xf32, strided<[?], offset: ?>>", "memref<4xvector<2xf32>>", "memref<4xi32, #my.space>"),
]
_NUMBERS = [
    *map(str, (-1, 0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 64, 255, 256, 65536, 2**31 - 1, 2**31, -(2**31), 2**32)),
    *map(str, (2**63 - 1, -(2**63), 2**64, 10**30)),
    *("0.0", "-0.0", "1.5", "1.0e400", "1.0e-400", "0x7FC00000", "0xFF", "007", "?", "true"),
]
_ATTRIBUTES = [
    *("unit", "true", "0", "-1 : i32", "1 : i64", "1.0 : f32", '""', '"a\\00\\FF\\22b"', "[]", "[0, 1]", '["a"]', "{}"),
    *("[[]]", "@f", "@a::@b", "i32", "array<i32>", "array<i32: 0, -1>", "array<i64: 1, 2, 3, 4>", "#my.attr<1>"),
    *("dense<1> : vector<2xi32>", "dense<> : tensor<0xi32>", "affine_map<(d0) -> (d0)>", "loc(unknown)"),
]
_NAMES = ["0", "a.b", "x-y", "$", '"a b"', '""', '"\\00"', '"é\\22"', "llvm.foo", "llvm.trap", "entry", "malloc"]
_COMMENTS = [
    *(f"// mlir-gpu: target={chip}" for chip in ("sm_70", "sm_90a", "sm_100a", "gfx90a", "gfx942", "gfx1250")),
    *("// mlir-gpu: version=22", "// mlir-gpu: version=2026-11", "// mlir-gpu: disable=foreign-dialect"),
    *("// expected-error @+1 {{op}}", "// expected-error @below {{}}", "// expected-error-re @above {{a{{.*}}}}"),
    "// RUN: mlir-opt %s -split-input-file -verify-diagnostics",
]


def _one(rng, text, pattern, new):
    found = rng.choice(list(re.finditer(pattern, text)) or [None])
    return text[: found.start()] + new(found[0]) + text[found.end() :] if found else text


def _every(rng, text, pattern, new):
    """Changing all that are spelt alike tends to keep a text valid."""
    old = _any(rng, pattern, text)
    replacement = new(old)
    return re.sub(pattern, lambda found: replacement if found[0] == old else found[0], text)


def _some(rng, text, pattern, new):
    return rng.choice([_one, _every])(rng, text, pattern, new)


def _any(rng, pattern, text):
    return rng.choice(re.findall(pattern, text) or ["x"])


def character(rng, text, corpus):
    at = rng.randint(0, len(text))
    return text[:at] + rng.choice([*_CHARACTERS, *[""] * 9]) + text[at + rng.choice([0, 0, 1, 1, 5, len(text)]) :]


def token(rng, text, corpus):
    other = _any(rng, _TOKEN, rng.choice([text, corpus.pick(rng)]))
    return _one(rng, text, _TOKEN, lambda old: rng.choice(["", other, f"{old} {old}", f"{old} {other}", f"{old}\n"]))


def number(rng, text, corpus):
    return _some(rng, text, _NUMBER, lambda _: rng.choice(_NUMBERS))


def scalar(rng, text, corpus):
    return _every(rng, text, _SCALAR, lambda _: rng.choice(_SCALARS))


def type_(rng, text, corpus):
    other = _any(rng, _TYPE, corpus.pick(rng))
    return _some(rng, text, _TYPE, lambda old: rng.choice([other, f"vector<2x{old}>", *rng.sample(_TYPES, 3)]))


def attribute(rng, text, corpus):
    other = _any(rng, _ENTRY, corpus.pick(rng))
    value = rng.choice([*_ATTRIBUTES, *[other.partition(" = ")[2]] * 9])
    return _one(
        rng, text, _ENTRY, lambda old: rng.choice([f"{old.split()[0]} = {value}", f"{old}, {other}", other, "x"])
    )


def new_attribute(rng, text, corpus):
    entry = _any(rng, _ENTRY, corpus.pick(rng))
    entry = rng.choice([entry, f"{entry.split()[0]} = {rng.choice(_ATTRIBUTES)}"])
    if rng.random() < 0.5:
        return _one(rng, text, r"(?m) : (?=[^:\n]*$)", lambda _: f" {{{entry}}} : ")
    return _one(rng, text, r"(?m)(?<=\)) \{$", lambda _: f" attributes {{{entry}}} {{")


def string(rng, text, corpus):
    return _one(rng, text, r'(?<=")[^"\n]+(?=")', lambda old: rng.choice([character, token, number])(rng, old, corpus))


def name(rng, text, corpus):
    pattern = re.escape(rng.choice("%%@@^#!")) + r"[\w$.-]+"
    other = _any(rng, pattern, text)
    return _some(rng, text, pattern, lambda old: rng.choice([other, old[0] + rng.choice(_NAMES)]))


def operand(rng, text, corpus):
    other = _any(rng, _VALUE, text)
    return _one(
        rng, text, rf"(?:, )?{_VALUE}", lambda old: rng.choice(["", f"{old}, {other}", old.split("%")[0] + other])
    )


def op_name(rng, text, corpus):
    def sibling(old):
        stem = old[: rng.randint(old.index(".") + 1, len(old))]
        return rng.choice([each for each in corpus.lines_of_op if each.startswith(stem) and each != old] or [old])

    return _one(rng, text, r"(?<![#!@%\w.])[a-z]+\.[a-z][\w.]*", sibling)


def line(rng, text, corpus):
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    moved = lines[at] if rng.random() < 0.3 else lines.pop(at)
    lines.insert(rng.randint(0, len(lines)), rng.choice([moved, moved, "", rng.choice(_COMMENTS)]))
    return "\n".join(lines)


def same_op(rng, text, corpus):
    """A token from another use of the op, such as one of its keywords."""

    def crossed(old):
        other = corpus.line_like(rng, old)
        if rng.random() < 0.3:
            values = iter(re.findall(_VALUE, old))
            return re.sub(_VALUE, lambda found: next(values, found[0]), other)
        pattern = rng.choice([_TOKEN, _TYPE, _NUMBER, r"(?<=[< ])[a-z]\w*(?=[>, ])"])
        return _one(rng, old, pattern, lambda _: _any(rng, pattern, other))

    return _one(rng, text, r"(?m)^ +\S.*", crossed)


def splice(rng, text, corpus):
    lines, other = text.split("\n"), corpus.pick(rng).split("\n")
    start = rng.randrange(len(other))
    at = rng.choice([0, len(lines), rng.randrange(len(lines))])
    lines[at:at] = rng.choice([other, other[start : start + rng.randint(1, 4)], ["// -----", *other]])
    return "\n".join(lines)


def surround(rng, text, corpus):
    targets = ["", '[#nvvm.target<chip = "sm_80">] ', '[#rocdl.target<chip = "gfx942">] ']
    wrapped = f"gpu.module @m {rng.choice(targets)}{{\n{text}\n}}\n"
    return rng.choice([wrapped, f"module {{\n{text}\n}}\n", f"{rng.choice(_COMMENTS)}\n{text}"])


MUTATIONS = [
    *(character, token, number, number, scalar, type_, type_, attribute, new_attribute),
    *(string, name, operand, op_name, line, same_op, splice, surround),
]


def mutated(rng, text, corpus):
    """More often than not it adds no error, since only valid code reaches the warnings and the lowering."""
    most_errors = _errors(text) if rng.random() < 0.65 else None
    for _ in range(rng.choice([1, 2, 3, 6])):
        for _ in range(5):
            candidate = rng.choice(MUTATIONS)(rng, text, corpus)
            if candidate != text and (most_errors is None or _errors(candidate) <= most_errors):
                text = candidate
                break
    return text


def _errors(text):
    return sum(each.severity == Severity.ERROR for each in Document(text).diagnostics())
