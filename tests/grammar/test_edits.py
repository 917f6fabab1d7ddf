"""After any sequence of edits, a document says what a fresh parse of its text says."""

import random
import re

import pytest

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Code

SOURCE = """\
#here = loc("kernel.py":1:1)
!pair = !llvm.struct<(i32, f32)>
module attributes {my.flag} {
  llvm.mlir.global internal @counter(0 : i32) {addr_space = 3 : i32} : i32
  llvm.func @helper(%x: i32 {llvm.noundef}) -> i32
  llvm.func @kernel(%p: !llvm.ptr<1>, %n: i32,
                    %on: i1) attributes {nvvm.kernel} {
    %one = llvm.mlir.constant(1 : i32) : i32 loc(#here)
    %g = llvm.mlir.addressof @counter : !llvm.ptr<3>
    %s = llvm.mlir.poison : !pair
    llvm.cond_br %on, ^loop(%one : i32), ^done
  ^loop(%i: i32):  // the body
    %next = llvm.add %i, %one : i32
    %r = llvm.call @helper(%next) : (i32) -> i32
    nvvm.store.async.global %p, %r {
      scope = #nvvm.mem_scope<sys>
    } : !llvm.ptr<1>, i32
    %more = llvm.icmp "slt" %next, %n : i32
    llvm.cond_br %more, ^loop(%next : i32), ^done
  ^done:
    %a, %b = "my.pair"(%one) ({
    ^inner(%k: i32):
      %sum = llvm.add %k, %one : i32
      "my.yield"(%sum) : (i32) -> ()
    }, {
      "my.yield"(%n) : (i32) -> ()
    }) {note = "50% {"} : (i32) -> (i32, i32)
    my.loop %j = %a to %b {
      %twice = llvm.add %j, %j : i32
    } else { my.stop }
    llvm.return
  } loc(#later)
}
#later = loc(unknown)
// -----
func.func @old(%x: i32) -> i32 {
  nvvm.barrier0
  %y = call @old(%x) : (i32) -> i32
  return %y : i32
}
"""
FRAGMENTS = [
    *'{}()[]<>%^@#!,:="\n \t',
    *("\r\n", "// -----\n", "//", "%one", "%i", "%x", "^done", "^loop", "@helper", "i64", "loc(#here)", "é😀"),
    *("\n^done:\n", "\n^new:\n", "\nllvm.br ^new\n^new:\n", "\nllvm.return\n", "\n}\n", "\nnvvm.barrier0\n"),
    *("\n%one = llvm.mlir.constant(2 : i64) : i64\n", "\nllvm.func @helper()\n", "\n!pair = i32\n", "{-#", "#-}"),
]


def random_edit(rng, lines):
    line = rng.randrange(len(lines))
    here = Position(line, rng.randint(0, len(lines[line])))
    words = list(re.finditer(r"[%^@]?[\w.]+", lines[line]))
    match rng.randrange(7):
        case 0:
            return Range(here, here), rng.choice(FRAGMENTS)
        case 1:
            return Range(here, Position(line, here.column + rng.randint(1, 6))), ""
        case 2:
            return Range(Position(line, 0), Position(line + rng.randint(1, 3), 0)), ""
        case 3 | 4:
            return Range(Position(line, 0), Position(line + rng.randint(0, 1), 0)), rng.choice(
                SOURCE.split("\n")
            ) + "\n"
        case 5 if words:
            word = rng.choice(words)
            alike = re.findall(rf"{re.escape(word[0][0])}[\w.]+", SOURCE) or ["x"]
            return Range(Position(line, word.start()), Position(line, word.end())), rng.choice(alike)
    return Range(here, Position(line + 1, rng.randint(0, 9))), rng.choice(FRAGMENTS)


def assert_as_fresh(document):
    fresh = Document("\n".join(document.buffer.lines))
    assert document.diagnostics() == fresh.diagnostics(), "\n".join(document.buffer.lines)
    assert [section.version for section in document.sections] == [section.version for section in fresh.sections]
    assert not [d for d in fresh.diagnostics() if d.code == Code.INTERNAL]


def test_the_source_is_valid():
    assert [d.code for d in Document(SOURCE).diagnostics()] == [Code.FOREIGN_DIALECT]


@pytest.mark.parametrize("seed", range(40))
def test_edits_equal_a_fresh_parse(seed):
    rng, document = random.Random(seed), Document(SOURCE)
    for _ in range(25):
        before = list(document.buffer.lines)
        document.edit(*random_edit(rng, before))
        assert_as_fresh(document)
        if rng.random() < 0.5:  # undoing keeps the text near valid, where the most can go stale
            document.edit(*edit_between(document.buffer.lines, before))
            assert document.buffer.lines == before
            assert_as_fresh(document)


def edit_between(old, new):
    same = 0
    while same < min(len(old), len(new)) - 1 and old[-1 - same] == new[-1 - same]:
        same += 1
    first = next((at for at in range(min(len(old), len(new)) - same - 1) if old[at] != new[at]), 0)
    last = len(old) - same - 1
    return Range(Position(first, 0), Position(last, len(old[last]))), "\n".join(new[first : len(new) - same])


def test_typing_a_file_from_nothing():
    document = Document("")
    for character in SOURCE:
        end = Position(len(document.buffer.lines), 0)
        document.edit(Range(end, end), character)
        if character in "\n{}":
            assert_as_fresh(document)
    assert "\n".join(document.buffer.lines) == SOURCE


def test_many_insertions_at_one_place_outlast_the_line_keys():
    document = Document(SOURCE)
    for number in range(60):
        document.edit(Range(Position(8, 0), Position(8, 0)), f"    %v{number} = llvm.add %v{number + 1}, %n : i32\n")
    assert_as_fresh(document)
    assert sum(d.code == Code.UNDEFINED_VALUE for d in document.diagnostics()) == 1
