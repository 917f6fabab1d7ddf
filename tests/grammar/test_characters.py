import random

import pytest

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity

FUNCTION = """func.func @f(%a: i32) -> i32 {
  %b = arith.addi %a, %a {s = "string", t = vector<2xi32>, u = #other.u<body>} : i32 // comment
  return %b : i32
}
"""
ODD = {
    "\f": "U+000C (form feed)",
    "\v": "U+000B (vertical tab)",
    "\x1a": "U+001A (Ctrl-Z)",
    "\x1c": "U+001C",
    "\x85": "U+0085 (next line)",
    "\xa0": "U+00A0 (no-break space)",
    "\u200b": "U+200B (zero width space)",
    "\u2028": "U+2028 (line separator)",
    "\ufeff": "U+FEFF (byte-order mark)",
    "\udce9": "0xE9 (a byte that is not UTF-8)",
    "é": "U+00E9 (latin small letter e with acute)",
    "\u0663": "U+0663 (arabic-indic digit three)",
    "\xb2": "U+00B2 (superscript two)",
    "😀": "U+1F600 (grinning face)",
}
PLACES = ["  %b = ", " = arith", "ith.addi", " %a {", "xi32", "2xi32", "(%a: ", "  return", "// comment"]


def errors(document):
    return [(each.range.start, each.message) for each in document.diagnostics() if each.severity == Severity.ERROR]


@pytest.mark.parametrize("character", ODD)
def test_in_code_a_character_is_named_and_is_the_only_error(character):
    for at in (*map(FUNCTION.index, PLACES), len(FUNCTION)):
        place = FUNCTION.count("\n", 0, at), at - FUNCTION.rfind("\n", 0, at) - 1
        document = Document(FUNCTION[:at] + character + FUNCTION[at:])
        assert errors(document) == [(place, f"unexpected character {ODD[character]}")]


@pytest.mark.parametrize("character", [*ODD, "\0"])
def test_comments_strings_and_foreign_bodies_may_hold_it(character):
    for word in ("comment", "body", *["string"] * (character not in "\f\v")):
        text = FUNCTION.replace(word, f"x{character}y").replace("return %b", "return %z")
        assert errors(Document(text)) == [((2, 9), "use of undeclared SSA value name '%z'")]


def test_a_form_feed_ends_a_string():
    ((place, message),) = errors(Document(FUNCTION.replace("string", "a\fb")))
    assert (place, message) == ((1, 32), "expected '\"' in string literal: write U+000C (form feed) as \\0C")


def test_nul_is_a_blank():
    assert errors(Document(FUNCTION.replace(", ", ",\0").replace("  return", "\0\nreturn") + "\0")) == []
    assert errors(Document("func.func private @f() attributes {\0}")) == []


@pytest.mark.parametrize(
    ("line", "splits"),
    [
        *((line, True) for line in ("\n// -----", "\n\t// -----  ", "\n// -----// IR Dump //----- //")),
        *((line, True) for line in ("\n// so // -----", " // -----", "// -----")),
        *((f"\n{line}", False) for line in ("// ----", "// ------", "// ----------", "// ----- Title -----")),
        *((f"\n{line}", False) for line in ("//-----", "//  -----", "/// -----", "// -----0", "//===-----===//")),
    ],
)
def test_only_a_marker_that_mlir_opt_can_split_at_separates(line, splits):
    function = FUNCTION.rstrip()
    found = [message for _, message in errors(Document(f"{function}{line}\n{function}"))]
    assert found == ["redefinition of symbol named 'f'"] * (not splits)
    assert splits or errors(Document(FUNCTION.replace("\n  return", f"{line}\n  return"))) == []


def test_edits_with_odd_characters_give_what_a_fresh_parse_does():
    rng, pieces = random.Random(0), [*ODD, "\0", "\x1b[0m", "ML\xefR", " // -----", '"', "//", "\n", "", "", ""]
    for _ in range(40):
        document = Document(FUNCTION * 2)
        for _ in range(8):
            line = rng.choice([0, 3, rng.randrange(len(document.buffer.lines))])
            column = rng.choice([0, 1, rng.randrange(60)])
            document.edit(Range(Position(line, column), Position(line, column + rng.randrange(5))), rng.choice(pieces))
            assert document.diagnostics() == Document("\n".join(document.buffer.lines)).diagnostics()
