"""The LLVM dialect's rules, each with the message that MLIR gives."""

import pytest

from snippets import check, errors_in, in_function

ARGUMENTS = (
    "%i: i32, %f: f32, %b: i1, %p: !llvm.ptr, %v: vector<4xf32>, %w: vector<4xi32>, %m: vector<4xi1>, "
    "%q: vector<2x!llvm.ptr>, %s: !llvm.struct<(i8, f32)>"
)
ZERO = "%0 = llvm.mlir.zero : !llvm.ptr\n llvm.return %0 : !llvm.ptr"
ALIAS = "llvm.mlir.alias @a : i32 {\n %0 = llvm.mlir.addressof @g : !llvm.ptr\n llvm.return %0 : !llvm.ptr\n}\n"
INVOKE = "llvm.invoke @f() to ^a unwind ^b : () -> ()\n^a:\n llvm.return\n^b:\n"

IN_FUNCTIONS = {
    "22": {
        "llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32": "unsupported ordering 'release'",
        "llvm.load %p atomic acquire : !llvm.ptr -> i32": "expected alignment for atomic access",
        "llvm.store %b, %p atomic release {alignment = 1} : i1, !llvm.ptr": "unsupported type 'i1' for atomic access",
        "llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32": "to return a single LLVM pointer type",
        "llvm.atomicrmw fmax %p, %w monotonic : !llvm.ptr, vector<4xi32>": "floating point type for vector element",
        "llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32": "expected at least 'monotonic' ordering",
        "llvm.cmpxchg %p, %i, %i seq_cst release : !llvm.ptr, i32": "failure ordering cannot be 'release'",
        "llvm.fence monotonic": "can be given only acquire, release",
        "llvm.alloca %i x i8 : (i32, i32) -> !llvm.ptr": "with one argument and one result",
        "llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, f32": "type 'f32' cannot be indexed (index #1)",
        "llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>": "a struct is out of bounds",
        "llvm.zext %i : i32 to i32": "integer width of the output type is smaller or equal",
        "llvm.sext %w : vector<4xi32> to vector<2xi64>": "vectors are of incompatible shape",
        "llvm.bitcast %p : !llvm.ptr to !llvm.ptr<3>": "use 'llvm.addrspacecast' instead",
        "llvm.extractvalue %s[2] : !llvm.struct<(i8, f32)>": "position out of bounds: 2",
        "llvm.intr.sincos(%f) : (f32) -> f32": "an homogeneous struct",
        "llvm.intr.masked.gather %q, %m {alignment = 4 : i32} : (vector<2x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>": (
            "expected operand #1 type to be 'vector<4x!llvm.ptr>'"
        ),
        "llvm.mlir.constant(1 : i32) : f32": "expected integer type",
        "llvm.mlir.constant(1.0 : f16) : f32": "different float semantics",
        'llvm.mlir.constant("ab") : !llvm.array<3 x i8>': "expected array type of 2 i8 elements",
        "llvm.mlir.constant(dense<0> : tensor<5xi8>) : !llvm.array<2 x vector<2xi8>>": "elements: 4 vs. 5",
        "llvm.mlir.constant([[1]]) : !llvm.array<1 x struct<(i64, i64)>>": "must match struct size: 1 vs. 2",
        'llvm.mlir.zero : !llvm.target<"own">': "does not support zero-initializer",
        'llvm.call_intrinsic "fabs"(%f) : (f32) -> f32': "intrinsic name must start with 'llvm.'",
        "llvm.call %i() : i32, () -> ()": "indirect call expects a pointer as callee: 'i32'",
        "llvm.call %p(%i) vararg(!llvm.func<void (f32, ...)>) : !llvm.ptr, (i32) -> ()": "mismatch: 'f32' != 'i32'",
        'llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> ()': "'musttail' is not supported",
        "llvm.cond_br %b weights([1]), ^a, ^a\n^a:": "number of successors: 1 vs 2",
        "llvm.cond_br %b weights([0, 0]), ^a, ^a\n^a:": "branch weights cannot all be zero",
        "llvm.blocktag <id = 1>\nllvm.blocktag <id = 1>": "duplicate block tag '1'",
        "llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr": "expects an existing block label",
        INVOKE: "first operation in unwind destination should be a llvm.landingpad",
        INVOKE + "%0 = llvm.landingpad cleanup : i32": "in a function with a personality",
    },
    "2026-08": {
        "llvm.call @f() : () -> ()": "incorrect number of operands (0) for callee (expecting: 9)",
        "llvm.ptrtoaddr %p : !llvm.ptr to i32": "must match the pointer bitwidth (64)",
        "llvm.mlir.constant([1]) : !llvm.array<1 x ptr>": "pointer array element at index 0",
        "llvm.mlir.undef : !llvm.byte<0>": "bitwidth must be greater than 0",
    },
    "2026-11": {
        "llvm.load %p {alignment = 4} : !llvm.ptr -> i32": "cannot be parsed from attr-dict",
        "llvm.call @f() : () -> ()": "incorrect number of operands for callee: expected 9, but got 0",
        "llvm.mlir.constant(0 : index) : i32": "different integer types: 'index' vs. 'i32'",
        "llvm.mlir.constant(dense<0> : vector<2xi8>) : vector<2xi32>": "different integer element types",
        "llvm.load %p range<i8, 0, 4> : !llvm.ptr -> i32": "expected range bitwidth to match",
        "llvm.atomicrmw ignore_denormal_mode add %p, %i monotonic : !llvm.ptr, i32": "floating-point operation",
        "llvm.getelementptr inrange <i64, 4, 4> %p[1] : (!llvm.ptr) -> !llvm.ptr, i8": "larger than start",
    },
}
IN_MODULES = {
    "22": {
        "llvm.func internal @f()": "external functions must have 'external' or 'extern_weak' linkage",
        "llvm.func @f() attributes {optimize_none} { llvm.return }": "must also be no_inline",
        "llvm.func @f() comdat(@c::@s)": "expected comdat symbol",
        "llvm.func @f(i32 {llvm.noalias})": '"llvm.noalias" attribute attached to non-pointer LLVM type',
        "llvm.func @f(!llvm.ptr {llvm.align})": '"llvm.align" should be an integer attribute',
        "llvm.func @f() -> (!llvm.ptr {llvm.byval = i8})": "is not a valid result attribute",
        'llvm.func @f(!llvm.struct<"a", (struct<"a", ()>)>)': "already used for an enclosing struct",
        'llvm.func @f(!llvm.struct<"a", (i8)>)\nllvm.func @g(!llvm.struct<"a", ()>)': "used with a different body",
        "llvm.mlir.global @g() : index": "valid element type for an LLVM global",
        "llvm.mlir.global common @g(1 : i32) : i32": "expected zero value for 'common' linkage",
        "llvm.mlir.global @g() {alignment = 3} : i32": "alignment attribute is not a power of 2",
        f"llvm.mlir.global @g() : i32 {{\n {ZERO}\n}}": "type '!llvm.ptr' does not match global type 'i32'",
        f"llvm.mlir.global @g() : !llvm.ptr {{\n llvm.fence acquire\n {ZERO}\n}}": "side effects not allowed",
        f"llvm.mlir.alias common @a : i32 {{\n {ZERO}\n}}": "'common' linkage not supported in aliases",
        f"llvm.mlir.global @g() : i32\n{ALIAS}llvm.mlir.ifunc @i : i32, !llvm.ptr @a": "must have a function resolver",
        "llvm.func @f()\nllvm.mlir.global_ctors ctors = [@f], priorities = [1 : i32], data = [#llvm.zero]": (
            "'f' does not have a definition"
        ),
        'module attributes {llvm.data_layout = "e-i64:48"} {}': "ABI alignment must be a power of two",
        'module attributes {llvm.data_layout = "p:32:32:32:64"} {}': "index size cannot be larger",
        'module attributes {llvm.data_layout = "e--n32"} {}': "empty specification is not allowed",
        '#a = #llvm.target_features<["ptx80"]>': "must start with '+' or '-'",
        "#a = #llvm.di_label<scope = 1>": "invalid kind of attribute specified",
        '#a = #llvm.di_basic_type<tag = DW_ATE_float, name = "f">': "tag name: DW_ATE_float",
        '#a = #llvm.mlir.module_flag<error, "k", ["v"]>': "only integer and string values",
    },
    "2026-08": {
        "llvm.mlir.global thread_local(often) @g() : i32": "invalid value for thread_local",
        'llvm.module_flags [#llvm.mlir.module_flag<max, "k", 1>, #llvm.mlir.module_flag<min, "k", 2>]': "to be unique",
        '#a = #llvm.di_derived_type<extraData = "text">': "extraData must be a DINodeAttr or an IntegerAttr",
    },
    "2026-11": {
        "llvm.mlir.global @g() {absolute_symbol = [1]} : i32": "one or more integer range pairs",
        "#a = #llvm.di_compile_unit<>": "sourceLanguage must be set",
        '#a = #llvm.func_metadata<"dbg", <>>': "reserved function_metadata entry 'dbg'",
    },
}
CASES = [
    *((v, in_function(op, ARGUMENTS), message) for v, ops in IN_FUNCTIONS.items() for op, message in ops.items()),
    *((v, text, message) for v, texts in IN_MODULES.items() for text, message in texts.items()),
]


@pytest.mark.parametrize(("version", "text", "message"), CASES, ids=[message for *_, message in CASES])
def test_one_mistake_gives_its_message(version, text, message):
    [error] = errors_in(text, version)
    assert message in error


def test_the_part_at_fault_is_marked():
    check("""
        llvm.func @f(%p: !llvm.ptr, %f: f32, %i: i32 {llvm.nonnull})
        //                                            ^^^^^^^^^^^^ attribute: attached to non-pointer
        llvm.func @g(%p: !llvm.ptr, %f: f32) {
          llvm.atomicrmw add %p, %f monotonic : !llvm.ptr, f32
          //                     ^^ operand: expected LLVM IR integer type
          llvm.fence unordered
          //         ^^^^^^^^^ attribute: can be given only
          llvm.return
        }
    """)


def test_an_address_is_as_wide_as_the_modules_layout_says():
    layout = "dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<3> = dense<32> : vector<3xi64>>"
    function = in_function("llvm.ptrtoaddr %p : !llvm.ptr<3> to i32", "%p: !llvm.ptr<3>")
    assert not errors_in(f"module attributes {{{layout}}} {{\n{function}}}", "2026-08")


def test_a_call_between_functions_with_debug_information_needs_a_location():
    check("""
        #scope = #llvm.di_subprogram<name = "f">
        llvm.func @f() {
          llvm.call @f() : () -> () loc("f.c":2:1)
          llvm.call @f() : () -> () loc(unknown)
        //^^^^^^^^^ invalid-op: must have a debug location
          llvm.return
        } loc(fused<#scope>["f.c":1:1])
    """)
