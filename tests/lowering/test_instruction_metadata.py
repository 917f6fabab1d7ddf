import pytest

from lowered import instructions, lowered, problems_of
from oracle import assert_lowers_as_mlir_does
from snippets import in_function

ALIASING = """
#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "kernel">
#tile = #llvm.alias_scope<id = distinct[1]<>, domain = #domain, description = "a \\"tile\\"">
#named = #llvm.alias_scope<id = "named", domain = <id = "elsewhere">>
#first = #llvm.access_group<id = distinct[2]<>>
#second = #llvm.access_group<id = distinct[3]<>>
#int = #llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "root">, 0>}>
#nameless = #llvm.tbaa_type_desc<id = "x", members = {<#llvm.tbaa_root, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#int, 0>, <#int, 4>}>
#field = #llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 4, constant = true>
#other = #llvm.tbaa_tag<base_type = #nameless, access_type = #nameless, offset = 0>
llvm.func @g()
llvm.func @f(%p: !llvm.ptr, %i: i32, %n: i64) {
  llvm.intr.experimental.noalias.scope.decl #tile
  %0 = llvm.load %p invariant invariant_group dereferenceable<bytes = 8, mayBeNull = true>
    {nontemporal, alias_scopes = [#tile, #named], noalias_scopes = [#named], tbaa = [#field],
     access_groups = [#first, #second], llvm.mmra = #llvm.mmra_tag<"a":"b">} : !llvm.ptr -> !llvm.ptr
  llvm.store %i, %p {tbaa = [#other], access_groups = [#second], alias_scopes = []} : i32, !llvm.ptr
  llvm.store %i, %p {tbaa = [#other, #field], llvm.unheard_of} : i32, !llvm.ptr
  %1 = llvm.atomicrmw add %p, %i monotonic {noalias_scopes = [#tile]} : !llvm.ptr, i32
  %2 = llvm.cmpxchg weak %p, %i, %i acq_rel monotonic {tbaa = [#field]} : !llvm.ptr, i32
  %3 = llvm.inttoptr %n dereferenceable<bytes = 4> : i64 to !llvm.ptr
  llvm.fence release {llvm.mmra = [#llvm.mmra_tag<"z":"y">, #llvm.mmra_tag<"a":"b">, #llvm.mmra_tag<"z":"y">]}
  llvm.call @g() {access_groups = [#first], alias_scopes = [#named]} : () -> ()
  "llvm.intr.memcpy"(%p, %p, %n) <{isVolatile = false, tbaa = [#field]}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}
"""

LOOPS = """
#then = #llvm.loop_annotation<disableNonforced = true>
#all = #llvm.loop_annotation<
  disableNonforced = false, mustProgress = true, isVectorized = false,
  vectorize = <disable = false, predicateEnable = true, scalableEnable = false, width = 4 : i32,
    followupVectorized = #then, followupEpilogue = #then, followupAll = #then>,
  interleave = <count = 2 : i32>,
  unroll = <disable = true, count = 8 : i32, runtimeDisable = false, full = true,
    followupUnrolled = #then, followupRemainder = #then, followupAll = #then>,
  unrollAndJam = <disable = false, count = 3 : i32, followupOuter = #then, followupInner = #then,
    followupRemainderOuter = #then, followupRemainderInner = #then, followupAll = #then>,
  licm = <disable = true, versioningDisable = true>,
  distribute = <disable = true, followupCoincident = #then, followupSequential = #then,
    followupFallback = #then, followupAll = #then>,
  pipeline = <disable = true, initiationinterval = 1 : i32>, peeled = <count = 2 : i32>,
  unswitch = <partialDisable = true>,
  parallelAccesses = #llvm.access_group<id = distinct[0]<>>, #llvm.access_group<id = distinct[1]<>>>
llvm.func @f(%c: i1, %i: i32) {
  llvm.br ^a {loop_annotation = #then}
^a:
  llvm.cond_br %c weights([1, 9]), ^a, ^b {loop_annotation = #all}
^b:
  llvm.switch %i : i32, ^c [1: ^a, 2: ^b] {branch_weights = array<i32: 1, 2, 3>}
^c:
  llvm.return
}
"""


@pytest.mark.parametrize("text", [ALIASING, LOOPS], ids=["aliasing", "loops"])
def test_metadata_is_mlirs_node_for_node(program, text):
    assert_lowers_as_mlir_does(program, text)


def test_a_load_has_its_range_from_2026_11():
    text = in_function("%0 = llvm.load %p noundef range<i32, 0, 5> : !llvm.ptr -> i32", "%p: !llvm.ptr")
    output = lowered(text, version="2026-11")
    assert "!range !" in output
    assert "= !{i32 0, i32 5}" in output
    assert output.index("!range") < output.index("!noundef")


def test_metadata_is_an_operand_from_2026_08():
    body = """
        %0 = llvm.mlir.metadata_as_value #llvm.md_node<#llvm.md_string<"sp">>
        %1 = llvm.call_intrinsic "llvm.read_register"(%0) : (!llvm.metadata) -> i32
    """
    assert instructions(body, version="2026-08") == ["%1 = call i32 @llvm.read_register.i32(metadata !0)"]


def test_a_relaxation_must_be_a_tag():
    ((_, message),) = problems_of(in_function("llvm.fence release {llvm.mmra = [1]}"))
    assert "'llvm.mmra' must be an MMRA tag" in message
