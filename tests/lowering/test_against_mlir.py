import re

from lowered import lowered
from oracle import assert_lowers_as_mlir_does, run

INSTRUCTIONS = """
llvm.mlir.global private constant @table(dense<[[1.5, 0.1], [0.0, -2.0]]> : tensor<2x2xf32>) : !llvm.array<2 x array<2 x f32>>
llvm.mlir.global internal @pair() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.struct<(i8, i64)>
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @all(%p: !llvm.ptr {llvm.noalias, llvm.align = 16 : i64}, %n: i32, %v: vector<4xf16>, %x: f32) -> (f32 {llvm.noundef})
    attributes {convergent, nvvm.maxntid = array<i32: 128, 1, 1>, passthrough = ["nounwind", ["key", "value"]]} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %pair = llvm.mlir.addressof @pair : !llvm.ptr<3>
  %second = llvm.getelementptr inbounds %pair[0, 1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !llvm.struct<(i8, i64)>
  %wide = llvm.load volatile %second : !llvm.ptr<3> -> i64
  llvm.store %wide, %slot atomic syncscope("block") release {alignment = 8 : i64} : i64, !llvm.ptr
  %old = llvm.atomicrmw _and %p, %n monotonic : !llvm.ptr, i32
  %swap = llvm.cmpxchg weak %p, %old, %n acq_rel acquire : !llvm.ptr, i32
  %won = llvm.extractvalue %swap[1] : !llvm.struct<(i32, i1)>
  %sum = llvm.add %old, %one overflow<nsw, nuw> : i32
  %count = llvm.call @printf(%p, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %mixed = llvm.shufflevector %v, %v [3, -1] : vector<4xf16>
  %lane = llvm.extractelement %mixed[%n : i32] : vector<2xf16>
  %y = llvm.fpext %lane : f16 to f32
  %max = llvm.intr.maxnum(%x, %y) {fastmathFlags = #llvm.fastmath<nnan, contract>} : (f32, f32) -> f32
  %round = llvm.call_intrinsic "llvm.round"(%max) : (f32) -> f32
  %tid = nvvm.read.ptx.sreg.tid.x range <i32, 0, 128> : i32
  %less = llvm.fcmp "ult" %round, %x : f32
  %picked = llvm.select %won, %x, %round : i1, f32
  llvm.switch %count : i32, ^done(%x : f32) [
    0: ^other,
    -1: ^other
  ]
^done(%result: f32):
  llvm.return %result : f32
^other:
  llvm.br ^done(%picked : f32)
}
"""
HOPPER = """
!tile = !llvm.struct<(f32, f32, f32, f32)>
llvm.func @step(%to: !llvm.ptr<7>, %map: !llvm.ptr, %bar: !llvm.ptr<3>, %n: i32, %d: i64, %acc: !tile, %on: i1) {
  %token = nvvm.mbarrier.arrive.expect_tx %map, %n : !llvm.ptr, i32 -> i64
  nvvm.cp.async.bulk.tensor.shared.cluster.global %to, %map, %bar, box[%n, %n] l2_cache_hint = %d : !llvm.ptr<7>, !llvm.ptr
  nvvm.cp.async.bulk.tensor.shared.cluster.global %to, %map, %bar, box[%n] predicate = %on : !llvm.ptr<7>, !llvm.ptr
  nvvm.mbarrier.try_wait.parity %bar, %n, %n : !llvm.ptr<3>, i32, i32
  %out = nvvm.wgmma.mma_async %d, %d, %acc, #nvvm.shape<m = 64, n = 8, k = 16>,
      D [<f32>, <one>], A [<bf16>, <neg>, <col>], B [<bf16>, <one>, <col>] : !tile -> !tile
  nvvm.wgmma.wait.group.sync.aligned 1
  nvvm.barrier id = %n number_of_threads = %n
  llvm.return
}
"""


def test_instructions(program):
    assert_lowers_as_mlir_does(program, INSTRUCTIONS)


def test_hopper_ops(program):
    assert_lowers_as_mlir_does(program, HOPPER)


def test_the_generic_form_gives_the_same(program):
    generic = run(program, "mlir-opt-22", "--mlir-print-op-generic", text=INSTRUCTIONS + HOPPER)
    assert lowered(generic, version="22") == lowered(INSTRUCTIONS + HOPPER, version="22")


def test_the_mlir_stage_is_printed_as_mlir_opt_prints_it(program):
    def tidy(text):
        return [re.sub(r" +", " ", line.partition("//")[0].strip()) for line in text.strip().split("\n")]

    assert tidy(lowered(INSTRUCTIONS, "mlir", "22")) == tidy(run(program, "mlir-opt-22", text=INSTRUCTIONS))
