"""Texts that are large in one way each. A shape takes a count, of which 50,000 is the size that must stay usable."""

from __future__ import annotations

from collections.abc import Callable


def _each(template: str, count: int, between: str = "\n") -> str:
    """`$i` counts, and `$j` is one ahead."""
    return between.join(template.replace("$i", str(i)).replace("$j", str(i + 1)) for i in range(count))


def _function(body: str) -> str:
    return f"llvm.func @f(%v0: i32, %c: i1) {{\n{body}\nllvm.return\n}}\n"


def _gpu_module(body: str) -> str:
    return f'gpu.module @m [#nvvm.target<chip = "sm_80">] {{\n{body}\n}}'


def _global(value: str, size: int) -> str:
    return f"llvm.mlir.global constant @g({value} : tensor<{size}xi8>) : !llvm.array<{size} x i8>\n"


def _sections(template: str, separator: str = "// -----") -> Callable[[int], str]:
    return lambda n: _each(template, n // 5, f"{separator}\n")


def _run(unit: str, before: str = "my.op ", after: str = "") -> Callable[[int], str]:
    return lambda n: _function(before + unit * (n * 2) + after)


_ADD = "%v$j = llvm.add %v$i, %v0 : i32"
_STEP = "%p$j = llvm.getelementptr %p$i[1] : (!llvm.ptr) -> !llvm.ptr, i32"
_CALL = "llvm.call @g$i() : () -> ()"

SHAPES: dict[str, Callable[[int], str]] = {
    "constant/hex": lambda n: _global(f'dense<"0x{"A1B2" * n * 50}">', n * 100),
    "constant/list": lambda n: _global(f"dense<[{_each('12, 107, -3, 0', n * 12, ', ')}]>", n * 48),
    "constant/floats": lambda n: f"memref.global @g : memref<{n * 20}xf32> = dense<[{_each('$i.5', n * 20, ', ')}]>",
    "constant/array": lambda n: f'"my.op"() {{a = array<i32: {_each("$i", n * 20, ", ")}>}} : () -> ()',
    "constant/string": lambda n: 'llvm.mlir.global constant @g("' + "abcde\\00" * n * 25 + '")\n',
    "constant/resource": lambda n: (
        _global("dense_resource<r>", n * 100)
        + f'{{-#\ndialect_resources: {{ builtin: {{\nr: "0x01000000{"A1" * n * 100}"\n}} }}\n#-}}\n'
    ),
    "errors/same": lambda n: _function(_each("%v$j = llvm.add %v0 : i32", n * 2)),
    "errors/different": lambda n: _function(_each("%v$j = llvm.add %v0, %v0 : x$i", n * 2)),
    "errors/undefined": lambda n: _function(_each("%v$j = llvm.add %v0, %u$i : i32", n * 2)),
    "errors/one undefined": lambda n: _function(_each("%v$j = llvm.add %v0, %u : i32", n * 2)),
    "errors/redefined": lambda n: _function(_each("%v = llvm.add %v0, %v0 : i32", n * 2)),
    "errors/symbols": lambda n: _each("llvm.func @f()", n),
    "errors/unknown ops": lambda n: _function(_each("nvvm.op$i", n * 2)),
    "errors/versions": lambda n: "// mlir-gpu: version=2026-11\n" + _function(_each("nvvm.barrier0 {a$i}", n)),
    "errors/one line": lambda n: _function(_each("%v$j = llvm.add %v0, %u$i : i32", n, " ") + " // é"),
    "errors/expected": lambda n: _function(_each("// expected-error @below {{e$i}}", n // 5) + "\nnvvm.op"),
    "errors/dialects": lambda n: _function(_each("d$i.op", n)),
    "warnings": lambda n: _gpu_module(_function(_each('llvm.call_intrinsic "llvm.nothing$i"() : () -> ()', n))),
    "sections/plain": _sections(_function(_ADD.replace("%v$i", "%v0"))),
    "sections/errors": _sections(_function("my.op\n%a = llvm.add %u, %v0 : i32")),
    "sections/aliases": _sections('!t = i$j\n#l = loc("a":$i:1)\nllvm.func @f(!t) loc(#l)\n'),
    "sections/lit": _sections(_function("// expected-error @+1 {{undeclared}}\n%a = llvm.add %u, %v0 : i32")),
    "sections/dumps": _sections(_function(""), "// -----// IR Dump After CSE (cse) //----- //"),
    "blocks/chain": lambda n: _function(_each(f"llvm.br ^b$i\n^b$i:\n{_ADD}", n)),
    "blocks/loops": lambda n: _function(
        "llvm.br ^b0\n" + _each(f"^b$i:\n{_ADD}\nllvm.cond_br %c, ^b$j, ^b0", n) + f"\n^b{n}:"
    ),
    "blocks/exits": lambda n: _function(
        _each("llvm.cond_br %c, ^b$i, ^x(%v0 : i32)\n^b$i:", n) + "\nllvm.unreachable\n^x(%r: i32):"
    ),
    "blocks/pointers": lambda n: _gpu_module(
        _function(
            "%p = llvm.alloca %v0 x i32 : (i32) -> !llvm.ptr\n"
            + _each("llvm.br ^b$i(%p : !llvm.ptr)\n^b$i(%p$i: !llvm.ptr):\nllvm.store %v0, %p$i : i32, !llvm.ptr", n)
        )
    ),
    "blocks/switch": lambda n: _function(
        "llvm.switch %v0 : i32, ^x [\n"
        + _each("$i: ^b$i", n, ",\n")
        + "\n]\n"
        + _each("^b$i:\nllvm.br ^x", n)
        + "\n^x:"
    ),
    "many/regions": lambda n: "func.func @f(%c: i1) {\n" + _each("scf.if %c {\n}", n // 2) + "\nreturn\n}",
    "many/functions": lambda n: _each(f"llvm.func @g$j() {{\n{_CALL}\nllvm.return\n}}", n) + "\nllvm.func @g0()",
    "many/kernels": lambda n: _each("gpu.module @m$i {\ngpu.func @k() kernel {\ngpu.return\n}\n}", n // 5),
    "many/globals": lambda n: _each("llvm.mlir.global @g$i($i : i32) : i32", n),
    "many/aliases": lambda n: _function(_each(f"{_ADD} loc(#l$i)", n)) + _each('#l$i = loc("a.py":$i:1)', n),
    "many/resources": lambda n: (
        _each(_global("dense_resource<r$i>", 1).replace("@g", "@g$i"), n // 5)
        + "{-#\ndialect_resources: { builtin: {\n"
        + _each('r$i: "0x01000000A1"', n // 5, ",\n")
        + "\n} }\n#-}"
    ),
    "many/callers": lambda n: _gpu_module(
        _each(f"llvm.func @g$j() attributes {{nvvm.kernel}} {{\n{_CALL}\nnvvm.barrier\nllvm.return\n}}", n // 5)
        + "\nllvm.func @g0()"
    ),
    "many/pointers": lambda n: _gpu_module(
        _function(
            "%p0 = llvm.alloca %v0 x i32 : (i32) -> !llvm.ptr\n"
            + _each(f"{_STEP}\nllvm.store %v0, %p$j : i32, !llvm.ptr", n // 2)
        )
    ),
    "many/calls": lambda n: "llvm.func @g()\n" + _function(_each("llvm.call @g() : () -> ()", n)),
    "many/uses": lambda n: _function(_each("%v$j = llvm.add %v0, %v0 : i32", n)),
    "many/on a line": lambda n: _function(_each(_ADD, n, " ")),
    "op/operands": lambda n: (
        f"llvm.func @g({_each('i32', n, ', ')})\n"
        + _function(f"llvm.call @g({_each('%v0', n, ', ')}) : ({_each('i32', n, ', ')}) -> ()")
    ),
    "op/arguments": lambda n: f"llvm.func @g({_each('%a$i: i32', n, ', ')}) {{\nllvm.return\n}}",
    "op/results": lambda n: _function(f'{_each("%r$i", n, ", ")} = "my.op"() : () -> ({_each("i32", n, ", ")})'),
    "op/attributes": lambda n: _function(f"%a = llvm.add %v0, %v0 {{{_each('a$i = $i', n, ', ')}}} : i32"),
    "op/lines": lambda n: _function("my.op [\n" + _each("%u$i", n, ",\n") + "]"),
    "op/undefined": lambda n: _function('"my.op"(' + _each("%u$i", n, ",\n") + f") : ({_each('i32', n, ', ')}) -> ()"),
    "op/regions": lambda n: _function(_each("my.op {\nmy.end\n}", 1) + _each(" case {\nmy.end\n}", n // 2, "")),
    "op/cases": lambda n: (
        "func.func @f(%i: index) {\nscf.index_switch %i\n"
        + _each("case $i {\nscf.yield\n}", n // 2)
        + "\ndefault {\n}\nreturn\n}"
    ),
    "run/types": _run("!llvm.array<"),
    "run/blanks": _run(" ", "%a = llvm.add %v0,", "%v0 : i32"),
    "run/blank lines": _run("\n", "%a = llvm.add %v0,", "%v0 : i32"),
    "run/comments": _run("// a\n", ""),
    "run/slashes": _run("/ "),
    "run/strings": _run('"" '),
    "run/escaped quotes": _run('\\"', 'my.op "'),
    "run/brackets": _run("[]()<>{}"),
    "run/unclosed": _run("(["),
    "run/unclosed lines": _run("(\n"),
    "run/angles": _run("<", "%a = llvm.mlir.poison : !llvm.struct"),
    "run/closers": _run("}", ""),
    "run/names": _run("%a, "),
    "run/labels": _run("^a( ", "llvm.br "),
    "run/locations": _run(" loc("),
    "run/expectations": _run("expected-error {{", "// "),
    "run/word": _run("a.b"),
}
