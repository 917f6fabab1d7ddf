import pytest

from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile
from warned import check_warnings, warnings_in

ARGUMENTS = "%i: i32, %g: !llvm.ptr<1>, %s: !llvm.ptr<3>, %b: !llvm.ptr<8>, %h: vector<4xf16>, %f: vector<16xf32>"
MFMA = (
    "rocdl.mfma.f32.32x32x8f16 %h, %h, %f, {0}, %zero, %zero"
    " : (vector<4xf16>, vector<4xf16>, vector<16xf32>, i32, i32, i32) -> vector<16xf32>"
)


def kernel(body, before=""):
    return f"{before}\nllvm.func @k({ARGUMENTS}) {{\n%zero = llvm.mlir.constant(0 : i32) : i32\n{body}\nllvm.return\n}}"


def fixed(text):
    source = SourceFile(text, Settings(), Settings())
    return applied(text, fixes_for(source.document, warnings_in(text)[0])[0].edits)


def test_register_widths():
    body = """
        %0 = nvvm.read.ptx.sreg.clock64 : i32  // warns intrinsic-result: gives 'i64', not 'i32'
        %1 = nvvm.read.ptx.sreg.clock64 : i64
    """
    check_warnings(kernel(body), version="22")
    check_warnings(kernel("%0 = rocdl.workitem.id.x : i64  // warns intrinsic-result"))
    assert fixed(kernel("%0 = rocdl.workitem.id.x : i64")) == kernel("%0 = rocdl.workitem.id.x : i32")


def test_a_library_size_may_be_widened():
    body = """
        %0 = rocdl.workgroup.dim.x : i32
        %1 = llvm.sext %0 : i32 to i64
        %2 = rocdl.workgroup.dim.x : i32  // warns intrinsic-result
        llvm.store %2, %g : i32, !llvm.ptr<1>
    """
    check_warnings(kernel(body), version="22")


def test_constant_operands():
    body = f"""
        %0 = {MFMA.format("%i")}  // warns constant-operand: define '%i'
        %1 = {MFMA.format("%zero")}
        %folded = llvm.add %zero, %zero : i32
        %2 = {MFMA.format("%folded")}
        %foreign = "other.constant"() : () -> i32
        %3 = {MFMA.format("%foreign")}
        %varying = llvm.add %zero, %i : i32
        %4 = {MFMA.format("%varying")}  // warns constant-operand
    """
    check_warnings(kernel(body), version="22")


def test_operand_counts():
    call = (
        "%0 = rocdl.mfma.f32.32x32x8f16 %h, %h, %f : (vector<4xf16>, vector<4xf16>, vector<16xf32>) -> vector<16xf32>"
    )
    check_warnings(kernel(f"{call}  // warns intrinsic-signature: i32, i32, i32"), version="22")


def test_types_that_no_instruction_has():
    wmma = "rocdl.wmma.f32.16x16x16.f16 %h, %h, {0} : (vector<4xf16>, vector<4xf16>, {1}) -> {1}"
    body = f"""
        %sums = llvm.mlir.zero : vector<4xf32>
        %0 = {wmma.format("%sums", "vector<4xf32>")}
        %1 = {wmma.format("%f", "vector<16xf32>")}  // warns intrinsic-types: on gfx12 wave64
        %2 = rocdl.raw.ptr.buffer.load %b, %i, %zero, %zero : vector<8xf32>  // warns intrinsic-types: 256 bits
        %3 = rocdl.raw.ptr.buffer.load %b, %i, %zero, %zero : vector<3xf32>
    """
    check_warnings(kernel(body), version="22")
    check_warnings(kernel("%0 = rocdl.ds.read.tr16.b64 %s : !llvm.ptr<3> -> vector<8xf16>  // warns intrinsic-types"))
    check_warnings(kernel("%0 = rocdl.ds.read.tr16.b64 %s : !llvm.ptr<3> -> vector<4xf16>"))


@pytest.mark.parametrize("version", ["22", "2026-08"])
def test_transfer_sizes(version):
    check_warnings(kernel("rocdl.load.to.lds %g, %s, 4, 0, 0 : !llvm.ptr<1>"), version=version)
    [found] = warnings_in(kernel("rocdl.load.to.lds %g, %s, 8, 0, 0 : !llvm.ptr<1>"), version=version)
    assert "not 8" in found.message


def test_unknown_intrinsics():
    def reading(name, mark=""):
        return kernel(f"%0 = llvm.call @{name}() : () -> i32{mark}", f"llvm.func @{name}() -> i32{mark}")

    wrong, right = "llvm.nvvm.read.ptx.sreg.lane", "llvm.nvvm.read.ptx.sreg.laneid"
    check_warnings(reading(wrong, f"  // warns unknown-intrinsic: did you mean '{right}'"))
    check_warnings(reading(right))
    assert fixed(reading(wrong)) == reading(right)
    call = '%0 = llvm.call_intrinsic "llvm.amdgcn.{}.id.x"() : () -> i32'
    assert fixed(kernel(call.format("workitme"))) == kernel(call.format("workitem"))


@pytest.mark.parametrize("version", ["22", "2026-08", "2026-11"])
def test_unknown_intrinsics_of_no_target(version):
    body = """
        %0 = llvm.call_intrinsic "llvm.ctpopp"(%i) : (i32) -> i32  // warns untranslatable-op: not an LLVM intrinsic
        %1 = llvm.call_intrinsic "llvm.ctpop.i32"(%i) : (i32) -> i32
    """
    check_warnings(kernel(body), version=version)


def test_names_of_other_versions():
    check_warnings("llvm.func @llvm.nvvm.barrier0()")
    check_warnings(
        kernel('llvm.call_intrinsic "llvm.nvvm.barrier0"() : () -> ()  // warns unknown-intrinsic: no longer')
    )
    check_warnings("llvm.func @llvm.amdgcn.asyncmark()")
    check_warnings("llvm.func @llvm.amdgcn.asyncmark()  // warns unknown-intrinsic: not in 22", version="22")


def test_declared_intrinsics():
    check_warnings("llvm.func @llvm.nvvm.read.ptx.sreg.clock64() -> i32  // warns intrinsic-signature: gives (i64)")
    check_warnings("func.func private @llvm.nvvm.read.ptx.sreg.clock64() -> index")
    body = """
        llvm.call @llvm.amdgcn.s.sleep(%i) : (i32) -> ()  // warns constant-operand
        llvm.call @llvm.amdgcn.s.sleep(%zero) : (i32) -> ()
        llvm.call_intrinsic "llvm.amdgcn.s.sleep"(%i) : (i32) -> ()  // warns constant-operand
        llvm.call_intrinsic "llvm.amdgcn.s.sleep"() : () -> ()  // warns intrinsic-signature
    """
    check_warnings(kernel(body, "llvm.func @llvm.amdgcn.s.sleep(i32)"))


def test_only_faults_of_the_op_are_untranslatable():
    check_warnings("""
        func.func @k(%packed: memref<8x16xi4, 3>, %buffer: memref<8xf32>, %i: index, %at: i32) {
          %0 = amdgpu.transpose_load %packed[%i, %i] : memref<8x16xi4, 3> -> vector<16xi4>  // warns untranslatable-op
          %1 = amdgpu.raw_buffer_load %buffer[%at] : memref<8xf32>, i32 -> f32
          return
        }
    """)


def test_ops_outside_functions():
    check_warnings("""
        gpu.module @m {
          %0 = gpu.thread_id x  // warns outside-function
          "other.function"() ({
            %1 = gpu.thread_id x
          }) : () -> ()
        }
    """)


def test_dialect_attributes():
    check_warnings("""
        llvm.func @a() attributes {nvvm.kernal}  // warns unknown-attribute: did you mean 'nvvm.kernel'
        llvm.func @b() attributes {nvmm.kernel}  // warns unknown-attribute: did you mean 'nvvm.kernel'
        llvm.func @c() attributes {rocdl.zzz}  // warns unknown-attribute: remove it
        llvm.func @d() attributes {rocdl.waves_per_eu = "2"}  // warns attribute-value: an integer
        llvm.func @e() attributes {nvvm.kernel = false}  // warns attribute-value
        llvm.func @f(i32 {rocdl.kernel})  // warns misplaced-attribute
        llvm.func @g(!llvm.ptr {llvm.noalais})  // warns unknown-attribute: did you mean 'llvm.noalias'
        llvm.func @h() attributes {nvvm.kernel = 1 : ui1, tt.kernel, gpu.mine, noinline = false}
        func.func private @i() attributes {gpu.kernal}  // warns unknown-attribute: did you mean 'gpu.kernel'
        module attributes {nvvm.maxnreg = 32 : i32} {  // warns misplaced-attribute: belongs on a function
          llvm.func @j()
        }
    """)
    assert fixed("llvm.func @kernal() attributes {nvvm.kernal}") == "llvm.func @kernal() attributes {nvvm.kernel}"


def test_own_attributes():
    body = """
        %0 = llvm.load %g {alignmnet = 4 : i64} : !llvm.ptr<1> -> i32  // warns unknown-attribute: 'alignment'
        %1 = llvm.load %g {volatile} : !llvm.ptr<1> -> i32  // warns unknown-attribute: 'volatile_'
        %3 = nvvm.read.ptx.sreg.tid.x {nvvm.zzz} : i32  // warns unknown-attribute
        %2 = llvm.load %g {alignment = 4 : i64, stage = 1} : !llvm.ptr<1> -> i32
    """
    check_warnings(kernel(body))
