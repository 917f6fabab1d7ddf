// mlir-gpu: target=gfx1250 version=2026-08
// Each lane copies 16 bytes from LDS straight to global memory.
llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<256 x vector<4xi32>>

llvm.func @drain(%out: !llvm.ptr<1>) attributes {rocdl.kernel} {
  %lane = rocdl.workitem.id.x : i32
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %from = llvm.getelementptr %tile[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xi32>
  %to = llvm.getelementptr %out[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, vector<4xi32>
  rocdl.barrier
  rocdl.global.store.async.from.lds.b128 %to, %from, 0, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  rocdl.s.wait.asynccnt 0
  llvm.return
}
