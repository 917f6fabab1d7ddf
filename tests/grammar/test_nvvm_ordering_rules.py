"""The rules for asynchronous stores, mbarrier set-up and fences."""

import pytest

from mlir_gpu_grammar.document.document import Document
from snippets import in_function

ARGUMENTS = "%global: !llvm.ptr<1>, %generic: !llvm.ptr, %v: i32, %f: f32"
STORE = "nvvm.store.async.global %global, %v {{scope = #nvvm.mem_scope<{}>{}}} : !llvm.ptr<1>, i32"
RESTRICT = "nvvm.fence.proxy.sync_restrict {{order = #nvvm.mem_order<{}>{}}}"
PROXY = "nvvm.fence.proxy {{kind = #nvvm.proxy_kind<{}>{}}}"


@pytest.mark.parametrize(
    ("op", "culprit", "code", "message"),
    [
        (STORE.format("cta", ""), "scope = #nvvm.mem_scope<cta>", "store-async-scope", "scope must be either SYS or GPU"),
        (STORE.format("gpu", ", mmio = true"), "mmio = true", "store-async-mmio-scope", "mmio is only supported for SYS scope"),
        (STORE.format("sys", ", mmio = true, multimem = true"), "multimem = true", "store-async-mmio-multimem", "multimem is not supported with mmio"),
        (STORE.format("sys", "").replace("%v", "%f").replace("i32", "f32"), "%f", "operand", "operand #1 must be 8-bit signless integer or"),
        ("nvvm.mbarrier.init %global, %v : !llvm.ptr<1>, i32", "%global", "operand", "address space 0 or LLVM pointer in address space 3"),
        ("nvvm.mbarrier.inval %global : !llvm.ptr<1>", "%global", "operand", "address space 0 or LLVM pointer in address space 3"),
        ("nvvm.mbarrier.init.shared %generic, %v : !llvm.ptr, i32", "nvvm.mbarrier.init.shared", "unknown-op", "is unknown"),
        ("nvvm.fence.sync_restrict {order = #nvvm.mem_order<weak>}", "order = #nvvm.mem_order<weak>", "fence-order", "only acquire and release"),
        (RESTRICT.format("sc", ""), "order = #nvvm.mem_order<sc>", "fence-order", "only acquire and release"),
        (RESTRICT.format("acquire", ", toProxy = #nvvm.proxy_kind<alias>"), "toProxy = #nvvm.proxy_kind<alias>", "fence-proxy-direction", "only async is supported for to_proxy"),
        (RESTRICT.format("release", ", fromProxy = #nvvm.proxy_kind<async>"), "fromProxy = #nvvm.proxy_kind<async>", "fence-proxy-direction", "only generic is support for from_proxy"),
        (PROXY.format("tensormap", ""), "kind = #nvvm.proxy_kind<tensormap>", "fence-proxy-kind", "tensormap proxy is not a supported"),
        (PROXY.format("generic", ""), "kind = #nvvm.proxy_kind<generic>", "fence-proxy-kind", "generic proxy not a supported"),
        (PROXY.format("async.shared", ""), "kind = #nvvm.proxy_kind<async.shared>", "fence-proxy-space", "requires space attribute"),
        (PROXY.format("alias", ", space = #nvvm.shared_space<cta>"), "space = #nvvm.shared_space<cta>", "fence-proxy-space", "only async_shared fence can have space"),
        ("nvvm.fence.proxy.release <cta> from_proxy = <alias>", "<alias>", "fence-proxy-direction", "only support generic for from_proxy"),
        ("nvvm.fence.proxy.acquire <gpu> %generic, %v to_proxy = <async>", "<async>", "fence-proxy-direction", "only support tensormap for to_proxy"),
        ("rocdl.global.store.async.from.lds.b8 %global, %generic, 0, 0 : !llvm.ptr<1>, !llvm.ptr", "%generic", "operand", "address space 3"),
    ],
)  # fmt: skip
def test_each_rule_marks_its_culprit(op, culprit, code, message):
    document = Document(in_function(op, ARGUMENTS))
    ((start, end), _, found_code, found), *others = document.diagnostics()
    assert (document.buffer.lines[start.line][start.column : end.column], found_code, others) == (culprit, code, [])
    assert message in found


def test_an_error_in_a_later_line_of_an_op_starts_at_its_name():
    (error,) = Document(in_function(STORE.format("cta", "").replace("{", "{\n"), ARGUMENTS)).diagnostics()
    assert (error.range.start, error.range.end.line) == ((1, 2), 2)
