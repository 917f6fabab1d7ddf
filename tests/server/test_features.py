import re

import pytest

from editing import at
from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_server.features import completion, hover, names

SOURCE = """\
!word = i32
llvm.func @twice(%x: !word) -> i32 {
  %sum = llvm.add %x, %x : i32
  %oops = llvm.add %sum
  my.loop %i = %sum to %x {
    my.use %i
  }
  llvm.br ^end
^end:
  %r = llvm.call @twice(%sum) : (!word) -> i32
  llvm.return %r : i32
}
llvm.func @other(%x: i64)
"""


@pytest.mark.parametrize(
    ("cursor", "places"),
    [
        ("add %$0x", [(1, 17), (2, 18), (2, 22), (4, 23)]),
        ("(%su$0m)", [(2, 2), (3, 19), (4, 15), (9, 24)]),
        ("use %i$0", [(4, 10), (5, 11)]),
        ("br ^e$0nd", [(8, 0), (7, 10)]),
        ("call @tw$0ice", [(1, 10), (9, 17)]),
        ("(!wo$0rd) ->", [(0, 0), (1, 21), (9, 33)]),
    ],
)
def test_definition_and_references_in_a_broken_file(cursor, places):
    document, position = at(SOURCE.replace(cursor.replace("$0", ""), cursor, 1))
    entity = names.mention_at(document, position).entity
    assert names.definition_of(document, entity).start == places[0]
    assert [found.start for found in names.references_to(document, entity, with_definition=False)] == places[1:]


def test_completion_offers_what_dominates_nearest_first():
    found = completion.complete(*at(SOURCE.replace("@twice(%sum)", "@twice(%$0)")))
    assert [item.name for item in found.items] == ["%oops", "%sum", "%x"]
    assert completion.complete(*at(SOURCE.replace("@twice(%sum)", "@twice(%s$0"))).items == [("%sum", "i32")]


ORDERING_OPS = [
    name
    for name in catalog("2026-08").op_names()
    if re.search(r"^nvvm\.(fence|store\.async|mbarrier\.in|inline_ptx|memory)|store\.async\.from\.lds", name)
]


@pytest.mark.parametrize("name", ORDERING_OPS)
def test_hover_explains_and_links_even_a_half_typed_op(name):
    _, explanation, *_, link = hover.hover(*at(f"{name[:3]}$0{name[3:]} %")).markdown.split("\n\n")
    assert len(explanation.split()) > 12 and not explanation.startswith(("Operands", "Attributes"))
    assert re.fullmatch(r"\[PTX ISA\]\(https://docs.nvidia.com/\S+#\S+\)|\[LLVM AMDGPU guide\]\(\S+\)", link)


def test_users_text_cannot_leave_its_code_block():
    markdown = hover.hover(*at("%$0v = llvm.mlir.undef : i32 // ``` [x](command:y)")).markdown
    assert "%v : i32" in markdown and markdown.endswith(
        "````mlir\n%v = llvm.mlir.undef : i32 // ``` [x](command:y)\n````"
    )
