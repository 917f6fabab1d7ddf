import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import check, errors_in

A, B, C = (f'!gpu.mma_matrix<16x16xf16, "{role}Op">' for role in "ABC")
ARGUMENTS = (
    "%i: index, %n: i32, %f: f32, %p: i1, %t: !gpu.async.token, %s: !llvm.ptr, %v: vector<2xf32>, "
    f"%m: memref<4xf32>, %w: memref<8xf32>, %h: memref<4xf16, strided<[2]>>, %a: {A}, %b: {B}, %c: {C}"
)
BLOCKS = "blocks(%b0, %b1, %b2) in (%g0 = %i, %g1 = %i, %g2 = %i)"
GRID = f"{BLOCKS} threads(%t0, %t1, %t2) in (%s0 = %i, %s1 = %i, %s2 = %i)"
CLUSTERS = "clusters(%c0, %c1, %c2) in (%k0 = %i, %k1 = %i, %k2 = %i)"
SIZES = "blocks in (%i, %i, %i) threads in (%i, %i, %i)"
END = "{ gpu.terminator }"
SHARED = "memref<4xf32, #gpu.address_space<workgroup>>"
WARP = "gpu.warp_execute_on_lane_0(%i)[32]"


def printed(text, version, generic):
    return print_document(Document(text, version), generic)


def in_host(op):
    return f"""module attributes {{gpu.container_module}} {{
      gpu.module @m {{
        gpu.func @kernel(%x: f32) kernel {{ gpu.return }}
        gpu.func @helper() {{ gpu.return }}
        memref.global @data : memref<1xi32>
      }}
      gpu.binary @bin [#gpu.object<#nvvm.target, "">]
      func.func @host({ARGUMENTS}) {{
        {op}
        return
      }}
    }}"""


def in_module(op):
    return f"gpu.module @m {{\n{op}\n}}"


def with_attribute(attribute):
    return f"module attributes {{a.b = {attribute}}} {{}}"


VALID = [
    in_host(f"gpu.launch {GRID} {END}"),
    in_host(f"%0 = gpu.launch async [%t] {CLUSTERS} {GRID} dynamic_shared_memory_size %n {END} {{a.b}}"),
    in_host(f"gpu.launch {GRID} module(@x) function(@y) workgroup(%u : {SHARED}) private(%q : memref<f32>) {END}"),
    in_host(f"gpu.launch_func @m::@kernel {SIZES} args(%f : f32)"),
    in_host(f"%0 = gpu.launch_func async [%t, %t] @bin::@any clusters in (%i, %i, %i) {SIZES}"),
    in_host("gpu.launch_func <%s : !llvm.ptr> @bin::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i32"),
    in_host("%0, %1 = gpu.alloc async [%t] host_shared (%i)[%i] : memref<?xf32, strided<[?]>>"),
    in_host("gpu.wait [%t]"),
    in_host("%0 = gpu.all_reduce add %f uniform {} : (f32) -> f32"),
    in_host("%0 = gpu.all_reduce %f {\n^bb0(%x: f32, %y: f32):\n gpu.yield %x : f32\n} : (f32) -> f32"),
    in_host("%0 = gpu.subgroup_reduce maxnumf %v cluster(size = 4, stride = 2) : (vector<2xf32>) -> vector<2xf32>"),
    in_host("%0 = gpu.thread_id y upper_bound 64"),
    in_host("%0, %1 = gpu.shuffle xor %f, %n, %n : f32"),
    in_host(f"%0 = gpu.subgroup_mma_compute %a, %b, %c : {A}, {B} -> {C}"),
    in_host(f"{WARP} {{\n}}"),
    in_host(
        f"%0 = {WARP} args(%v : vector<2xf32>) -> (vector<2xf32>) {{\n"
        "^bb0(%x: vector<64xf32>):\n gpu.yield %x : vector<64xf32>\n}"
    ),
    in_module(f"gpu.func @f(%x: i32 {{a.b}}) workgroup(%u : {SHARED} {{c.d}}) kernel {{ gpu.return }}"),
    in_module("gpu.func @f(%x: i32) -> i32 private(%q : memref<f32>) attributes {a.b} { gpu.return %x : i32 }"),
    'gpu.binary @b <#gpu.select_object<1>> [#gpu.object<#rocdl.target, properties = {O = 3}, bin = "x">]',
    with_attribute('#gpu.kernel_table<[#gpu.kernel_metadata<"k", () -> (), arg_attrs = [{}]>]>'),
]

INVALID = [
    (in_host(f"%0 = gpu.launch {GRID} {END}"), "requires 'async' keyword to return a value"),
    (in_host(f"gpu.launch_func [%t] @bin::@k {SIZES}"), "dependency operands require the dependency-based async"),
    (in_host(f"%0 = gpu.launch_func async <%s : !llvm.ptr> @bin::@k {SIZES}"), "async models are mutually exclusive"),
    (in_host("gpu.wait async"), "needs to be named when marked 'async'"),
    (in_host(f"gpu.launch {GRID.replace(', %b2', '')} {END}"), "blocks expects 3 arguments, but got 2"),
    (in_host(f"gpu.launch {GRID} private(%u : {SHARED}) {END}"), "expected memory space private in attribution"),
    (in_host(f"gpu.launch {GRID} {{ gpu.yield }}"), "expected 'gpu.terminator' or a terminator with successors"),
    (f"func.func @f(%i: index) {{\ngpu.launch_func @m::@k {SIZES}\nreturn\n}}", "'gpu.container_module' attribute"),
    (in_host(f"gpu.launch_func @x::@kernel {SIZES}"), "kernel container 'x' is undefined"),
    (in_host(f"gpu.launch_func @host::@kernel {SIZES}"), "kernel module 'host' is undefined"),
    (in_host(f"gpu.launch_func @m::@x {SIZES}"), "kernel function '@m::@x' is undefined"),
    (in_host(f"gpu.launch_func @m::@data {SIZES}"), "referenced kernel '@m::@data' is not a function"),
    (in_host(f"gpu.launch_func @m::@helper {SIZES}"), "kernel function is missing the 'gpu.kernel' attribute"),
    (in_host(f"gpu.launch_func @m::@kernel {SIZES}"), "got 0 kernel operands but expected 1"),
    (in_host(f"gpu.launch_func @m::@kernel {SIZES} args(%n : i32)"), "type of function argument 0 does not match"),
    (in_host("gpu.barrier {gpu.container_module}"), "attribute to be attached to 'builtin.module'"),
    (in_host("gpu.barrier {gpu.known_grid_size = array<i32: 1>}"), "must contain exactly 3 elements"),
    (in_host("gpu.barrier {gpu.known_cluster_size = 1}"), "must be a dense i32 array"),
    (in_module("gpu.func @f(i32) { gpu.return }"), "gpu.func requires named arguments"),
    (in_module("gpu.func @f(%x: i1) -> i1 kernel { gpu.return %x : i1 }"), "expected void return type for kernel"),
    (in_module("gpu.func @f() workgroup(%x : i1) { gpu.return }"), "expected memref type in attribution"),
    (in_module("gpu.func @f() {}"), "expected body with at least one block"),
    (in_module("gpu.func @f() -> i1 { gpu.return }"), "expected 1 result operands"),
    (in_module("gpu.func @f(%x: i8) -> i1 { gpu.return %x : i8 }"), "unexpected type `'i8'' for operand #0"),
    (in_host("%0 = gpu.alloc () : memref<?xf32>"), "incorrect number of dynamic sizes, has 0, expected 1"),
    (in_host("%0 = gpu.alloc ()[%i] : memref<2xf32>"), "symbol operand count does not equal"),
    (in_host("gpu.memcpy %m, %w : memref<4xf32>, memref<8xf32>"), "arguments have incompatible shape"),
    (in_host("%0 = gpu.dynamic_shared_memory : memref<?xi8, 3>"), "address space must be address_space<workgroup>"),
    (in_host("%0 = gpu.all_reduce %f {} : (f32) -> f32"), "expected either an op attribute or a non-empty body"),
    (in_host("%0 = gpu.all_reduce xor %f {} : (f32) -> f32"), "`xor` reduction operation is not compatible"),
    (in_host("%0 = gpu.all_reduce sum %f {} : (f32) -> f32"), "invalid op kind"),
    (in_host("%0 = gpu.subgroup_reduce add %f cluster(size = 3) : (f32) -> f32"), "cluster size 3 is not a power"),
    (in_host("%0, %1 = gpu.rotate %f, 8, 8 : f32"), "offset must be in the range [0, 8)"),
    (in_host("%0 = gpu.subgroup_broadcast %f, specific_lane : f32"), "lane must be specified"),
    (in_host(f"%0 = gpu.subgroup_mma_compute %b, %a, %c : {B}, {A} -> {C}"), "must be in the order AOp, BOp, COp"),
    (in_host(f"%0 = {WARP} -> (f32) {{\n}}"), "expected same number of yield operands and return values."),
    (in_host(f"%0 = {WARP} -> (vector<1xf32>) {{\ngpu.yield %v : vector<2xf32>\n}}"), "incompatible distribution"),
    (with_attribute('!gpu.mma_matrix<16xf16, "AOp">'), "must have exactly two dimensions"),
    (with_attribute('!gpu.mma_matrix<4x4xbf16, "AOp">'), "elements must be SI8, UI8, I32, F16, F32, or F64"),
    (with_attribute('#gpu.object<1, "">'), "must implement or promise the `gpu::TargetAttrInterface`"),
    (with_attribute('#gpu.object<#nvvm.target, elf = "">'), "expected keyword for GPU object format"),
    (with_attribute("#gpu.select_object<-1>"), "the object index must be positive"),
    (with_attribute('#gpu.kernel_metadata<"", () -> ()>'), "the kernel name can't be empty"),
]

LOAD = f"%0 = gpu.subgroup_mma_load_matrix %m[%i] {{}} : memref<4xf32> -> {A}"
NAMED = "%0 = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier\ngpu.barrier named(%0 : !gpu.named_barrier)"
BY_VERSION = [  # each with the versions that accept it
    ('gpu.module "private" @m [#nvvm.target] dlti = #dlti.map<"a" = 1> {\n}', VERSIONS[2:]),
    (in_host("%0 = gpu.ballot %p : i64"), VERSIONS[1:]),
    (in_host("gpu.barrier scope <subgroup> memfence [#gpu.address_space<global>]"), VERSIONS[1:]),
    (in_host(f"gpu.launch {GRID.replace(', %b2', '')} {END}"), VERSIONS[:1]),
    (in_host(f"gpu.launch {GRID.replace(', %b2', '').replace(', %t2', '')} {END}"), ()),
    (in_host(f"gpu.launch {GRID.replace('%b2', '%b2, %b3')} {END}"), VERSIONS[:1]),
    (in_host(NAMED), VERSIONS[1:]),
    (in_host(f"{NAMED} scope <cluster>"), ()),
    (in_host(f"gpu.launch <%s : !llvm.ptr> {GRID} cooperative {END}"), VERSIONS[1:]),
    (in_host(f"gpu.launch_func @bin::@k {SIZES} cooperative"), VERSIONS[1:]),
    (in_module("gpu.func @f() attributes {known_block_size = array<i32: 1, 0, 1>} { gpu.return }"), VERSIONS[:1]),
    (in_host(LOAD.replace("{}", "{leadDimension = 4 : index, transpose}")), VERSIONS[:2]),
    (in_host(LOAD.replace("{}", "leadDimension 4 transpose")), VERSIONS[2:]),
    (in_host("%0 = gpu.subgroup_reduce minimumnumf %f : (f32) -> f32"), VERSIONS[2:]),
]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("text", VALID)
def test_valid_text_prints_as_the_same_ir(text, version):
    assert errors_in(text, version) == []
    custom, generic = (printed(text, version, generic) for generic in (False, True))
    assert errors_in(generic, version) == []
    assert printed(custom, version, generic=True) == generic
    assert printed(generic, version, generic=False) == custom


@pytest.mark.parametrize(("text", "message"), INVALID, ids=[message for _, message in INVALID])
def test_invalid(text, message):
    (found,) = errors_in(text, "2026-08")
    assert message in found


@pytest.mark.parametrize(("text", "versions"), BY_VERSION)
def test_versions_that_accept(text, versions):
    assert tuple(version for version in VERSIONS if not errors_in(text, version)) == versions


def test_the_mismatched_kernel_operand_is_blamed():
    check("""
        module attributes {gpu.container_module} {
          gpu.module @m { gpu.func @k(%x: i32, %y: f32) kernel { gpu.return } }
          func.func @f(%i: index, %n: i32) {
            gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%n : i32, %i : index)
        //                                                                                       ^^ type-mismatch: type of function argument 1 does not match
            return
          }
        }
    """)


def test_a_foreign_kernel_container_is_not_checked():
    assert errors_in(in_host(f"gpu.launch_func @x::@k {SIZES}").replace("gpu.binary @bin", "my.binary @x")) == []
