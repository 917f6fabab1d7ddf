import pytest

from lowered import lowered, preview, problems_of
from oracle import assert_lowers_as_mlir_does

REPEATED_EDGES = """
llvm.func @f(%c: i1, %i: i32, %j: i32) -> i32 {
  llvm.cond_br %c, ^a(%i : i32), ^a(%j : i32)
^a(%x: i32):
  llvm.switch %x : i32, ^b(%x : i32) [1: ^a(%i : i32), 2: ^b(%i : i32), 3: ^b(%i : i32), 4: ^c, 5: ^c]
^b(%y: i32):
  llvm.return %y : i32
^c:
  llvm.switch %x : i32, ^c []
}
"""

EXCEPTIONS = """
llvm.mlir.global external constant @kind() : !llvm.ptr
llvm.func @personality(...) -> i32
llvm.func fastcc @risky(i32) -> i32
llvm.func @f(%i: i32, %callee: !llvm.ptr) -> i32 attributes {personality = @personality} {
  %kind = llvm.mlir.addressof @kind : !llvm.ptr
  %none = llvm.mlir.zero : !llvm.array<1 x ptr>
  %0 = llvm.invoke fastcc @risky(%i) to ^next unwind ^pad ["deopt"(%i : i32)]
    {branch_weights = array<i32: 9, 1>} : (i32 {llvm.noundef}) -> (i32 {llvm.signext})
^next:
  llvm.invoke %callee(%0) to ^done(%0 : i32) unwind ^pad vararg(!llvm.func<void (...)>) : !llvm.ptr, (i32) -> ()
^done(%result: i32):
  llvm.return %result : i32
^pad:
  %1 = llvm.landingpad cleanup (catch %kind : !llvm.ptr) (filter %none : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
  llvm.resume %1 : !llvm.struct<(ptr, i32)>
}
llvm.func @forward(%i: i32, ...) {
  llvm.call musttail @forward(%i) vararg(!llvm.func<void (i32, ...)>) : (i32) -> ()
  llvm.return
}
"""

TAGGED = """
llvm.func @user() -> !llvm.ptr {
  %0 = llvm.blockaddress <function = @f, tag = <id = 7>> : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @f(%p: !llvm.ptr, %i: i32) -> i32 {
  llvm.indirectbr %p : !llvm.ptr, [^a(%i : i32), ^b]
^a(%x: i32):
  llvm.blocktag <id = 3>
  llvm.blocktag <id = 7>
  llvm.return %x : i32
^b:
  llvm.unreachable
}
"""


@pytest.mark.parametrize("text", [REPEATED_EDGES, EXCEPTIONS], ids=["repeated edges", "exceptions"])
def test_blocks_are_joined_as_mlir_joins_them(program, text):
    assert_lowers_as_mlir_does(program, text)


def test_a_block_of_a_later_function_has_an_address():
    output = lowered(TAGGED)
    assert "ret ptr blockaddress(@f, %tag3)" in output
    assert "indirectbr ptr %0, [label %tag3, label %4]" in output


def test_the_first_block_has_no_address():
    text = """
    llvm.func @f() -> !llvm.ptr {
      llvm.blocktag <id = 0>
      %0 = llvm.blockaddress <function = @f, tag = <id = 0>> : !llvm.ptr
      llvm.return %0 : !llvm.ptr
    }
    """
    ((line, message),) = problems_of(text)
    assert line == 3
    assert "other than its first" in message


def test_each_line_of_an_instruction_leads_back_to_its_op():
    (module,) = preview(REPEATED_EDGES).modules
    lines = dict(zip(map(str.strip, module.text.split("\n")), module.source_lines, strict=False))
    assert {line for text, line in lines.items() if text.startswith("i32 ")} == {4}
    assert [line for text, line in lines.items() if text.startswith("ret ")] == [6]
