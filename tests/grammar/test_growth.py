"""Large inputs, at sizes where quadratic work would take minutes, and edits that must leave the rest alone."""

import random

import pytest

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.dominance import Dominators, post_order
from mlir_gpu_grammar.problems import Code


def function(body):
    return f"llvm.func @f(%v: i32) {{\n{body}\nllvm.return\n}}"


def at(line, column=0):
    return Range(Position(line, column), Position(line, column))


@pytest.mark.parametrize("between", ["\n", " "])
def test_each_of_many_uses_of_one_undefined_name_is_placed(between):
    document = Document(function(between.join(f"%a{i} = llvm.add %v, %missing : i32" for i in range(10_000))))
    ranges = [each.range for each in document.diagnostics()]
    assert len(set(ranges)) == 10_000
    assert {document.buffer.lines[start.line][start.column : end.column] for start, end in ranges} == {"%missing"}


def test_an_unclosed_string_of_escaped_quotes():
    (error,) = Document(function('%a = llvm.add "' + '\\"' * 30_000)).diagnostics()
    assert error.range.start.line == 1


def test_dominance_is_that_of_its_definition():
    rng = random.Random(0)
    for _ in range(300):
        edges = {block: rng.choices(range(9), k=rng.randrange(4)) for block in range(9)}
        dominators = Dominators(0, edges)
        for first in range(9):
            avoiding = set(post_order(0, edges | {first: []})) - {first}
            expected = [second for second in range(9) if second not in avoiding]
            assert [second for second in range(9) if dominators.dominates(first, second)] == expected


def test_dominance_where_every_block_may_leave_or_start_again():
    dominators = Dominators(0, {block: [block + 1, -1, 1] for block in range(40_000)})
    assert dominators.dominates(20_000, 39_000)
    assert not dominators.dominates(1, -1)


@pytest.mark.parametrize("downwards", [False, True])
def test_insertions_at_one_place_renumber_nothing(downwards):
    buffer = Buffer("first\nlast")
    assert all(buffer.replace(at(1 + number * downwards), f"{number}\n") for number in range(10_000))
    assert buffer.keys == sorted(set(buffer.keys))


def test_insertions_that_use_up_a_gap_renumber_all():
    document = Document(function("%a = llvm.add %v, %v : i32"))
    for number in range(80):
        document.edit(at(1 + number // 2), f"%a{number} = llvm.add %v, %a{number + 1} : i32\n")
    assert document.diagnostics() == Document("\n".join(document.buffer.lines)).diagnostics()


LOCATED = """\
#a = loc("a.py":1:1)
#inline = loc("a.py":2:1)
llvm.func @f(%x: i32 loc("x"(#inline))) {
  %y = llvm.add %x, %x {my.place = #kept} : i32 loc(#c)
  llvm.return loc(#b)
} loc(#a)
#b = loc("b"(#a))
#c = loc(callsite(#b at #a))
#d = loc(fused[#c, #inline])
#kept = loc(unknown)
"""


def test_typing_in_a_location_alias_keeps_the_section():
    document = Document(LOCATED)
    section, before = document.sections[0], document.diagnostics()
    document.edit(at(0, 18), "7")
    assert '"a.py":1:71' in str(section.aliases["#d"].shape.value)
    document.edit(at(0, 9), '"')
    assert [each.code for each in document.diagnostics() if each not in before] == [Code.SYNTAX]
    assert document.sections == [section]


@pytest.mark.parametrize("version", [None, "22"])
def test_edits_to_aliases_equal_a_fresh_parse(version):
    rng, document = random.Random(0), Document(LOCATED, version)
    names = ["#a", "#b", "#c", "#d", "#inline", "#kept"]
    values = [
        "loc(unknown)",
        "loc(",
        "1",
        "distinct[0]<1>",
        "distinct[0]<2>",
        "{0}",
        'loc("n"({0}))',
        "loc(fused[{0}])",
    ]
    for _ in range(300):
        line = rng.choice([0, 1, 6, 7, 8, 9])
        old = document.buffer.lines[line]
        name = rng.choice(names) if rng.random() < 0.1 else LOCATED.split("\n")[line].split()[0]
        document.edit(
            Range(Position(line, 0), Position(line, len(old))),
            f"{name} = {rng.choice(values).format(rng.choice(names))}",
        )
        fresh = Document("\n".join(document.buffer.lines), version)
        assert document.diagnostics() == fresh.diagnostics()
        assert document.sections[0].readings.environment.aliases == fresh.sections[0].readings.environment.aliases
