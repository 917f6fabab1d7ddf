"""Asynchronous stores, mbarrier set-up and fences."""

import pytest

from lowered import instructions

ARGUMENTS = (
    "%global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %generic: !llvm.ptr, %cluster: !llvm.ptr<7>, %v: i32, %on: i1"
)
STORE = "nvvm.store.async.global %global, %v {{scope = #nvvm.mem_scope<{}>{}}} : !llvm.ptr<1>, i32"
NVVM = "call void @llvm.nvvm."


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (STORE.format("gpu", ""), NVVM + "st.async.gpu.i32(ptr addrspace(1) %0, i32 %4, /* isMultimem= */ i1 false)"),
        (STORE.format("sys", ", multimem = true"), NVVM + "st.async.sys.i32(ptr addrspace(1) %0, i32 %4, /* isMultimem= */ i1 true)"),
        (STORE.format("sys", ", mmio = true"), NVVM + "st.async.mmio.sys.i32(ptr addrspace(1) %0, i32 %4)"),
        ("nvvm.store.async.shared %cluster, %v, mbarrier = %cluster : !llvm.ptr<7>, i32, !llvm.ptr<7>", NVVM + "st.async.i32(ptr addrspace(7) %3, i32 %4, ptr addrspace(7) %3)"),
        *((f"rocdl.global.store.async.from.lds.b{bits} %global, %shared, 16, 1 : !llvm.ptr<1>, !llvm.ptr<3>", f"call void @llvm.amdgcn.global.store.async.from.lds.b{bits}(ptr addrspace(1) %0, ptr addrspace(3) %1, i32 16, i32 1)") for bits in (8, 32, 64, 128)),
        ("nvvm.mbarrier.init %generic, %v : !llvm.ptr, i32", NVVM + "mbarrier.init(ptr %2, i32 %4)"),
        ("nvvm.mbarrier.init %shared, %v : !llvm.ptr<3>, i32", NVVM + "mbarrier.init.shared(ptr addrspace(3) %1, i32 %4)"),
        ("nvvm.mbarrier.init %generic, %v, predicate = %on : !llvm.ptr, i32, i1", 'call void asm sideeffect "@$2 mbarrier.init.b64 [$0], $1;", "l,r,b"(ptr %2, i32 %4, i1 %5)'),
        ("nvvm.mbarrier.init %shared, %v, predicate = %on : !llvm.ptr<3>, i32, i1", 'call void asm sideeffect "@$2 mbarrier.init.shared.b64 [$0], $1;", "r,r,b"(ptr addrspace(3) %1, i32 %4, i1 %5)'),
        ("nvvm.mbarrier.inval %generic : !llvm.ptr", NVVM + "mbarrier.inval(ptr %2)"),
        ("nvvm.mbarrier.inval %shared : !llvm.ptr<3>", NVVM + "mbarrier.inval.shared(ptr addrspace(3) %1)"),
        ("nvvm.memory.barrier #nvvm.mem_scope<gpu>", NVVM + "membar.gl()"),
        ("nvvm.fence.sc.cluster", NVVM + "fence.sc.cluster()"),
        ("nvvm.fence.mbarrier.init", NVVM + "fence.mbarrier_init.release.cluster()"),
        ("nvvm.fence.sync_restrict {order = #nvvm.mem_order<acquire>}", NVVM + "fence.acquire.sync_restrict.space.cluster.scope.cluster()"),
        ("nvvm.fence.proxy.sync_restrict {order = #nvvm.mem_order<release>}", NVVM + "fence.proxy.async_generic.release.sync_restrict.space.cta.scope.cluster()"),
        ("nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.global>}", NVVM + "fence.proxy.async.global()"),
        ("nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cluster>}", NVVM + "fence.proxy.async.shared_cluster()"),
        ("nvvm.fence.proxy.release #nvvm.mem_scope<sys>", NVVM + "fence.proxy.tensormap_generic.release.sys()"),
    ],
)  # fmt: skip
def test_one_op_one_call(op, expected):
    assert instructions(op, ARGUMENTS) == [expected]


def test_tensor_map_acquire():
    body = "%size = llvm.mlir.constant(128) : i32\nnvvm.fence.proxy.acquire #nvvm.mem_scope<cta> %generic, %size"
    assert instructions(body, ARGUMENTS) == [NVVM + "fence.proxy.tensormap_generic.acquire.cta(ptr %2, i32 128)"]
