import pytest

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from warned import check_warnings, warnings_in

FENCE = "nvvm.wgmma.fence.aligned"
COMMIT = "nvvm.wgmma.commit.group.sync.aligned"
WAIT = "nvvm.wgmma.wait.group.sync.aligned"
INIT = "nvvm.mbarrier.init %bar, %one : !llvm.ptr<3>, i32"
INVAL = "nvvm.mbarrier.inval %bar : !llvm.ptr<3>"
USE = "nvvm.mbarrier.try_wait.parity %bar, %one, %one : !llvm.ptr<3>, i32, i32"
SECOND = "%next = llvm.getelementptr %bar[1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i64"
COPY = "nvvm.cp.async.shared.global %bar, %out, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>"
STORE = "nvvm.cp.async.bulk.global.shared.cta %out, %bar, %n : !llvm.ptr<1>, !llvm.ptr<3>"
ALLOC = "nvvm.tcgen05.alloc %bar, %n : !llvm.ptr<3>, i32"
SHIFT = "nvvm.tcgen05.shift %tensor : !llvm.ptr<6>"
PERMIT = "nvvm.tcgen05.relinquish_alloc_permit"
PAIR = "{group = #nvvm.cta_group<cta_2>}"
FOR = "scf.for %i = %one to %n step %one : i32 {"
CARRYING = "%last = scf.for %i = %one to %n step %one iter_args(%acc = %zero) -> !acc : i32 {"
YIELD = "scf.yield %r : !acc }"
NO_FENCE, NO_COMMIT, NO_WAIT = (f" // warns wgmma-without-{step}" for step in ("fence", "commit", "wait"))
NO_INIT = " // warns mbarrier-not-initialised"
NO_ARRIVE = " // warns wait-without-arrive"
NO_GROUP = " // warns copy-without-commit"
MIXED = " // warns mixed-cta-groups"


def mma(result="%r", into="%zero"):
    types = "D [<f32>, <one>], A [<f16>, <one>, <row>], B [<f16>, <one>, <col>]"
    return f"{result} = nvvm.wgmma.mma_async %d, %d, {into}, #nvvm.shape<m = 64, n = 8, k = 16>, {types} : !acc -> !acc"


def read(value="%r"):
    return f"{value}_0 = llvm.extractvalue {value}[0] : !acc\nllvm.store {value}_0, %out : f32, !llvm.ptr<1>"


def asm(text):
    return f'llvm.inline_asm has_side_effects "{text}", "" : () -> ()'


def kernel(*lines, attributes="nvvm.kernel", helper=""):
    body = "\n".join(lines)
    return f"""
!acc = !llvm.struct<(f32, f32, f32, f32)>
llvm.mlir.global internal @bars() {{addr_space = 3 : i32, alignment = 128 : i64}} : !llvm.array<4 x i64>
llvm.func @elsewhere()
llvm.func @helper(%bar: !llvm.ptr<3>, %one: i32) {{
{helper}
llvm.return
}}
llvm.func @k(%out: !llvm.ptr<1>, %d: i64, %n: i32, %c: i1, %x: f32, %tensor: !llvm.ptr<6>) attributes {{{attributes}}} {{
%zero = llvm.mlir.zero : !acc
%one = llvm.mlir.constant(1 : i32) : i32
%bar = llvm.mlir.addressof @bars : !llvm.ptr<3>
{body}
llvm.return
}}"""


CALL = "llvm.call @helper(%bar, %one) : (!llvm.ptr<3>, i32) -> ()"
FINISH = f"{COMMIT}\n{WAIT} 0"
SCALED = "%y = llvm.fmul %x, %x : f32\n%s = llvm.insertvalue %y, %zero[0] : !acc"
LOOP = "llvm.br ^loop(%zero : !acc)\n^loop(%acc: !acc):"
AGAIN = "llvm.cond_br %c, ^loop(%r : !acc), ^end(%r : !acc)\n^end(%last: !acc):"
WHILE = "%last = scf.while (%a = %zero) : (!acc) -> !acc { scf.condition(%c) %a : !acc } do { ^body(%acc: !acc):"
ROUND = f"{FENCE}\n{mma(into='%acc')}"

BODIES = {
    "whole product": [FENCE, mma(), mma("%q", "%r"), FINISH, read("%q")],
    "no fence": [mma() + NO_FENCE, mma("%q", "%r"), FINISH],
    "fence too late in a loop": [FOR, mma() + NO_FENCE, FINISH, FENCE, "}"],
    "fence on one path": ["scf.if %c {", FENCE, "}", mma(), FINISH],
    "fence in assembly": [asm("wgmma.fence.sync.aligned;"), mma(), FINISH],
    "fence in a comment": [asm("/* wgmma.fence.sync.aligned; */"), mma() + NO_FENCE, FINISH],
    "foreign op may fence": ["acme.prepare", mma(), FINISH],
    "unknown function may fence": ["llvm.call @elsewhere() : () -> ()", mma(), FINISH],
    "accumulator written after the fence": [FENCE, SCALED, mma(into="%s") + NO_FENCE, FINISH],
    "accumulator written before the fence": [SCALED, FENCE, mma(into="%s"), FINISH],
    "no commit": [FENCE, mma() + NO_COMMIT, f"{WAIT} 0", read()],
    "no commit and no reader": [FENCE, mma() + NO_COMMIT],
    "no wait": [FENCE, mma() + NO_WAIT, COMMIT, read()],
    "wait too late": [FENCE, mma() + NO_WAIT, COMMIT, read(), f"{WAIT} 0"],
    "wait leaves it pending": [FENCE, mma() + NO_WAIT, COMMIT, f"{WAIT} 1", read()],
    "wait covers the older group": [FENCE, mma(), COMMIT, mma("%q"), COMMIT, f"{WAIT} 1", read(), f"{WAIT} 0"],
    "wait in assembly": [FENCE, mma(), asm("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"), read()],
    "lax wait in assembly": [FENCE, mma() + NO_WAIT, COMMIT, asm("wgmma.wait_group.sync.aligned 1;"), read()],
    "pipeline drained": [CARRYING, ROUND, COMMIT, f"{WAIT} 1", YIELD, f"{WAIT} 0", read("%last")],
    "pipeline not drained": [CARRYING, ROUND + NO_WAIT, COMMIT, f"{WAIT} 1", YIELD, read("%last")],
    "while not drained": [WHILE, ROUND + NO_WAIT, COMMIT, f"{WAIT} 1", YIELD, read("%last")],
    "blocks drained": [LOOP, ROUND, COMMIT, f"{WAIT} 1", AGAIN, f"{WAIT} 0", read("%last")],
    "blocks not drained": [LOOP, ROUND + NO_WAIT, COMMIT, f"{WAIT} 1", AGAIN, read("%last")],
    "previous round is read": [CARRYING, FENCE, mma(), COMMIT, f"{WAIT} 1", read("%acc"), YIELD, f"{WAIT} 0"],
    "never initialised": [USE + NO_INIT + ": nothing initialises", USE],
    "initialised by a leader": ["scf.if %c {", INIT, "}", "nvvm.barrier", USE],
    "initialised in the other branch": ["scf.if %c {", "nvvm.barrier", USE, "} else {", INIT, "nvvm.barrier", "}"],
    "initialised too late": [USE + NO_INIT + ": before it is", INIT],
    "initialised in assembly": [asm("mbarrier.init.shared.b64 [bars], 1;"), USE],
    "its neighbour is initialised": [SECOND, INIT, USE.replace("%bar", "%next") + NO_INIT + ": mbarrier 1 of"],
    "all are initialised": [FOR, SECOND.replace("[1]", "[%i]").replace("3>)", "3>, i32)"), INIT.replace("%bar", "%next"), "}", USE],
    "invalidated": [INIT, INVAL, USE + NO_INIT + ": after"],
    "initialised again": [INIT, INVAL, INIT, USE, INVAL],
    "mixed groups": [f"{PERMIT} {PAIR}{MIXED}", PERMIT, SHIFT],
    "mixed with assembly": [PERMIT, asm("tcgen05.relinquish_alloc_permit.cta_group::2.sync.aligned;") + MIXED],
    "one group": [f"{PERMIT} {PAIR}", f"{PERMIT} {PAIR}"],
    "tensor memory kept": [ALLOC + " // warns tensor-memory-leak", SHIFT],
    "tensor memory freed": [ALLOC, SHIFT, "nvvm.tcgen05.dealloc %tensor, %n : !llvm.ptr<6>, i32"],
    "copy not committed": [FOR, COPY, "}", "nvvm.cp.async.wait.group 0" + NO_GROUP],
    "copy committed": [COPY, "nvvm.cp.async.commit.group", COPY, "nvvm.cp.async.wait.group 0"],
    "store in the wrong group": [STORE, "nvvm.cp.async.commit.group", "nvvm.cp.async.bulk.wait_group 0" + NO_GROUP],
    "store committed": [STORE, "nvvm.cp.async.bulk.commit.group", "nvvm.cp.async.bulk.wait_group 0"],
    "cluster waits twice": ["nvvm.cluster.arrive.relaxed", "nvvm.cluster.wait", "nvvm.cluster.wait" + NO_ARRIVE],
    "cluster arrives ahead": ["nvvm.cluster.arrive", FOR, "nvvm.cluster.wait", "nvvm.cluster.arrive", "}"],
}  # fmt: skip


@pytest.mark.parametrize("name", BODIES)
def test_kernel(name):
    check_warnings(kernel(*BODIES[name]))


@pytest.mark.parametrize("name", [name for name, lines in BODIES.items() if "// warns" in "".join(lines)])
def test_each_fix_clears_its_warning(name):
    text = kernel(*BODIES[name])
    (found,) = warnings_in(text)
    actions = fixes_for(Document(text), found)
    assert bool(actions) == (found.code not in ("mbarrier-not-initialised", "tensor-memory-leak"))
    for action in actions:
        assert warnings_in(applied(text, action.edits)) == []


def test_a_function_that_is_no_kernel_may_rely_on_its_caller():
    check_warnings(kernel(USE, mma(), "nvvm.cluster.wait", attributes=""))
    check_warnings(kernel(mma() + NO_WAIT, COMMIT, read(), attributes=""))


def test_steps_in_a_callee_count():
    check_warnings(kernel(CALL, USE, mma(), FINISH, helper=f"{INIT}\n{FENCE}"))
    check_warnings(kernel(CALL, mma() + NO_FENCE, FINISH))
    check_warnings(kernel(INIT, CALL, helper=USE))
    check_warnings(kernel(CALL, helper=USE + NO_INIT))
    check_warnings(kernel(CALL, PERMIT, PERMIT, helper=f"{PERMIT} {PAIR}{MIXED}"))


def test_a_product_in_assembly():
    text = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {$0, $1, $2, $3}, $4, $4, 0, 1, 1, 0, 0;"
    product = f'%r = llvm.inline_asm has_side_effects "{text}", "=f,=f,=f,=f,l" %d : (i64) -> !acc'
    check_warnings(kernel(FENCE, product, FINISH, read()))
    check_warnings(kernel(product + NO_FENCE, FINISH, read()))
    check_warnings(kernel(FENCE, product + NO_WAIT, COMMIT, read()))


def test_recursion_ends():
    check_warnings(kernel(CALL, mma(), FINISH, helper=CALL))


@pytest.mark.parametrize(
    ("bound", "guarded", "warns"),
    [("reqntid 64", True, True), ("maxntid 96", False, True), ("reqntid 256", False, False),
     ("reqntid 160", False, True), ("reqntid 160", True, False), ("maxntid 160", False, False)],
)  # fmt: skip
def test_block_size(bound, guarded, warns):
    name, size = bound.split()
    lines = ["scf.if %c {" * guarded, FENCE, mma() + " // warns wgmma-block-size" * warns, FINISH, "}" * guarded]
    check_warnings(kernel(*lines, attributes=f"nvvm.kernel, nvvm.{name} = array<i32: {size}>"))


def test_split_barrier_of_amd():
    signal, wait = "rocdl.s.barrier.signal id = -1", "rocdl.s.barrier.wait id = -1"
    check_warnings(kernel(wait + NO_ARRIVE, signal, attributes="rocdl.kernel"))
    check_warnings(kernel(signal, wait, "rocdl.s.barrier.wait id = -3", attributes="rocdl.kernel"))


def launch(*lines, threads=128):
    body = "\n".join(lines)
    return f"""
!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
!matrix = !nvgpu.warpgroup.descriptor<tensor = memref<64x64xf16, 3>>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
func.func @host(%m: !matrix, %out: memref<64x64xf32>) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%n = arith.constant {threads} : index
gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%x, %y, %z) in (%u = %n, %v = %c1, %w = %c1) {{
%group = nvgpu.mbarrier.create -> !group
%zero = nvgpu.warpgroup.mma.init.accumulator -> !sums
{body}
gpu.terminator
}}
return
}}"""


def test_nvgpu_barriers():
    init = "nvgpu.mbarrier.init %group[%c0], %c1 : !group"
    arrive = "nvgpu.mbarrier.arrive.expect_tx %group[{}], %n : !group"
    check_warnings(launch(arrive.format("%x") + NO_INIT))
    check_warnings(launch(init, arrive.format("%c1") + NO_INIT))
    check_warnings(launch(init, arrive.format("%c0"), arrive.format("%x")))


def test_nvgpu_products():
    product = "%r = nvgpu.warpgroup.mma %m, %m, %zero {} : !matrix, !matrix, !sums -> !sums"
    store = "nvgpu.warpgroup.mma.store %r, %out : !sums to memref<64x64xf32>"
    waiting = product.format("{waitGroup = 0}")
    check_warnings(launch(waiting, store))
    check_warnings(launch(product.format("") + NO_WAIT + ": 'waitGroup' is 1", store))
    check_warnings(launch(product.format(""), f"{WAIT} 0", store))
    check_warnings(launch(waiting + " // warns wgmma-block-size", store, threads=32))
