// mlir-gpu: target=sm_100a version=2026-08
// Writes a result, then raises a flag that the host polls. Try changing the scope to `cta`.
llvm.mlir.global internal @arrived() {addr_space = 3 : i32, alignment = 8 : i64} : i64

llvm.func @publish(%result: !llvm.ptr<1>, %flag: !llvm.ptr<1>, %value: i32) attributes {nvvm.kernel} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %leader = llvm.icmp "eq" %thread, %zero : i32
  %barrier = llvm.mlir.addressof @arrived : !llvm.ptr<3>
  nvvm.mbarrier.init %barrier, %one, predicate = %leader : !llvm.ptr<3>, i32, i1
  nvvm.fence.mbarrier.init
  nvvm.barrier
  llvm.cond_br %leader, ^write, ^done
^write:
  nvvm.inline_ptx "st.relaxed.sys.global.b32 [{$r0}], {$r1};" ro(%result, %value : !llvm.ptr<1>, i32) memory_clobber = true
  nvvm.store.async.global %flag, %one {scope = #nvvm.mem_scope<sys>} : !llvm.ptr<1>, i32
  nvvm.mbarrier.inval %barrier : !llvm.ptr<3>
  llvm.br ^done
^done:
  llvm.return
}
