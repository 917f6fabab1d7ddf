"""Definitions, references, renaming, and links to sources."""

import re

import pytest

from editing import at
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.navigation import names
from mlir_gpu_server.features.navigation.rename import RenameError, rename
from mlir_gpu_server.features.navigation.source_links import SourceLinks

# In each, `«»` surround all the mentions of one thing, and `«=` marks its definition.
MENTIONS = {
    "other functions, sections, comments and strings": """
        func.func @f(«=%x»: i32) {
          %oops = arith.addi «%x»,
          "foo.op"(«%x») {text = "%x"} : (i32) -> () // %x
        }
        func.func @g(%x: i32) { foo.op %x }
        // -----
        foo.op %x""",
    "result groups": '«=%x»:2 = "foo.two"() : () -> (i32, i32)\n%y = arith.addi «%x»#0, «%x»#1 : i32',
    "a result named like a value in its region": """
        «=%r» = scf.execute_region -> i32 {
          %r = arith.constant 1 : i32
          scf.yield %r : i32
        }
        foo.use «%r»""",
    "a foreign function's argument": "tt.func @f(«=%a»: i32) {\n foo.for %i = «%a» to «%a» {\n foo.use «%a»\n }\n}",
    "an operand that looks like an argument": """
        «=%a» = foo.make
        linalg.generic ins(«%a»: tensor<4xf32>) {
        ^bb0(%in: f32):
          linalg.yield %in : f32
        }""",
    "a foreign op's two regions": "foo.op (%a: i32) {\n foo.use %a\n} count(«=%a»: index) {\n foo.use «%a»\n}",
    "blocks": "func.func @f() {\n cf.br «^a»\n«=^a»:\n foo.br «^a»\n}\nfunc.func @g() {\n cf.br ^a\n^a:\n return\n}",
    "nested symbols": """
        gpu.module @m { gpu.func «=@k»() kernel { gpu.return } }
        func.func @k(%n: index) {
          gpu.launch_func @m::«@k» blocks in (%n, %n, %n) threads in (%n, %n, %n)
          call @k(%n) : (index) -> ()
        }""",
    "generic and quoted symbols": """
        "func.func"() <{function_type = () -> (), sym_name = «="f"»}> ({
          "func.call"() <{callee = «@f»}> {note = "f"} : () -> ()
          func.call «@"f"»() : () -> ()
        }) : () -> ()""",
    "foreign calls": "tt.func @g() {\n tt.call «@f»() : () -> ()\n}\ntt.func private «=@f»() {\n tt.return\n}",
    "location aliases": '#b = loc("b"(«#a»))\nfoo.op loc(«#a»)\nfoo.op loc(#ab)\n«=#a» = loc("#a":1:1)',
    "type aliases": "«=!t» = f32\n!v = vector<4x«!t»>\nfoo.op : «!t», !t<1>",
}


def unmarked(marked):
    return re.sub("«=?|»", "", marked)


def places(marked, mark):
    befores = (unmarked(marked[: found.start()]).split("\n") for found in re.finditer(mark, marked))
    return [Position(len(before) - 1, len(before[-1])) for before in befores]


@pytest.mark.parametrize("marked", MENTIONS.values(), ids=MENTIONS)
def test_every_mention_leads_to_the_others_and_renames_them(marked):
    text = unmarked(marked)
    document = Document(text)
    renamed = re.sub("«=?(.).*?»", lambda found: '"new"' if found[1] == '"' else f"{found[1]}new", marked)
    for position in places(marked, "[«»]"):
        entity = names.mention_at(document, position).entity
        assert [names.definition_of(document, entity).start] == places(marked, "«=")
        assert [found.start for found in names.references_to(document, entity, True)] == places(marked, "«")
        assert applied(text, rename(document, position, "new")) == renamed


SCOPES = """\
#map = affine_map<(d0) -> (d0)>
#other = 1 : i32
func.func @f(%arg: i1) {
  %early = arith.constant 0 : i32
  scf.if %arg {
    %then = arith.constant 1 : i32
  } else {
    %else = arith.addi %early, %missing : i32
  }
  %late = arith.constant 2 : i32
  cf.br ^one
^one:
  call @absent() : () -> ()
^two:
  return
}
tt.func @g(%p: i32, %q: i32) {
  %inner = foo.op %p
}
"""


def renamed(old, new):
    return applied(SCOPES, rename(*at(SCOPES.replace(old, f"$0{old}", 1)), new))


@pytest.mark.parametrize(
    ("old", "new", "spelled"),
    [
        ("%then", "%else", "%else"),
        ("%then", "late", "%late"),
        ("%late", "then", "%then"),
        ("%early", "p", "%p"),
        ("%arg", "%arg", "%arg"),
        ("@f", '"a b"', '@"a b"'),
    ],
)
def test_a_name_that_is_free_there_is_accepted(old, new, spelled):
    assert renamed(old, new) == SCOPES.replace(old, spelled)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%early", "late", "'%late' is already defined on line 10"),
        ("%early", "then", "already defined on line 6"),
        ("%then", "arg", "already defined on line 3"),
        ("%p", "q", "already defined"),
        ("%p", "inner", "already defined"),
        ("%inner", "q", "already defined"),
        ("%early", "missing", "already used on line 8"),
        ("^one", "two", "already defined"),
        ("@f", '@"g"', "already defined"),
        ("@f", "absent", "already used"),
        ("#map", "other", "already defined"),
        ("#map", "a.b", "not a valid alias name"),
        ("%early", "1x", "not a valid value name"),
        ("%early", "@x", "not a valid value name"),
        ("^one", "", "not a valid block name"),
        ("@f", "a b", "put the name in quotes"),
        ("@f", r'"\q"', "unknown escape"),
        ("scf.if", "x", "can be renamed"),
    ],
)
def test_a_bad_rename_is_refused(old, new, message):
    with pytest.raises(RenameError, match=message):
        renamed(old, new)


def test_locations_lead_to_the_sources_that_exist(tmp_path):
    (tmp_path / "k.py").touch()
    document = Document(
        '#a = loc("k.py":15:2)\n'
        '#b = loc(callsite("gone.py":1:1 at callsite(#a at "k.py":3:1)))\n'
        "#loop = loc(#loop)\n"
        "%x = arith.addi %y loc(#b)\n"
        'foo.op {s = "loc(#a)"} loc("command:run":1:1) // loc("k.py":1:1)\n'
    )
    links = SourceLinks(document, [tmp_path / "elsewhere", tmp_path])
    assert links.at(Position(3, 20)) == [(tmp_path / "k.py", (14, 1)), (tmp_path / "k.py", (2, 0))]
    assert links.at(Position(3, 6)) == links.at(Position(2, 14)) == []
    assert [(range_.start.line, source.position.line) for range_, source in links.all()] == [
        (0, 14),
        (1, 14),
        (1, 2),
        (3, 14),
    ]
