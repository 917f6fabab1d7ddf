"""What stands at the top of a module: symbols, their attributes, module metadata and the data layout."""

import re

import pytest

from lowered import lowered, preview, problems_of
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.preview import lower
from oracle import assert_lowers_as_mlir_does, run

SYMBOLS = """
    llvm.comdat @groups {
      llvm.comdat_selector @pick any
      llvm.comdat_selector @table largest
      llvm.comdat_selector @unused samesize
    }
    llvm.mlir.alias weak hidden unnamed_addr @second : i32 {
      %table = llvm.mlir.addressof @whole : !llvm.ptr<1>
      %second = llvm.getelementptr %table[1] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
      llvm.return %second : !llvm.ptr<1>
    }
    llvm.mlir.alias private @whole : !llvm.array<2 x i32> {
      %table = llvm.mlir.addressof @table : !llvm.ptr<1>
      llvm.return %table : !llvm.ptr<1>
    }
    llvm.mlir.global linkonce_odr @table(dense<[1, 2]> : tensor<2xi32>) comdat(@groups::@table)
        {addr_space = 1 : i32, alignment = 16, section = "data"} : !llvm.array<2 x i32>
    llvm.mlir.global internal thread_local @slot()
        {target_specific_attrs = ["b", ["a", "1"]]} : !llvm.struct<"pair", (i8, f32)>
    llvm.mlir.global extern_weak hidden @maybe() {dso_local} : i8
    llvm.mlir.ifunc internal @chosen : !llvm.func<void ()>, !llvm.ptr @pick
    llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
    llvm.mlir.global_ctors ctors = [@start], priorities = [9 : i32], data = [#llvm.zero]
    llvm.mlir.global_dtors dtors = [], priorities = [], data = []
    llvm.func @start() attributes {section = "init", alignment = 8, garbageCollector = "shadow-stack"} {
      llvm.call @chosen() {no_unwind, convergent} : () -> ()
      llvm.return
    }
    llvm.func linkonce @pick() -> !llvm.ptr comdat(@groups::@pick) attributes {personality = @start} {
      %start = llvm.mlir.addressof @start : !llvm.ptr
      llvm.return %start : !llvm.ptr
    }
"""
FUNCTION_ATTRIBUTES = [
    "nvvm.kernel, nvvm.reqntid = array<i32: 8, 4>, nvvm.cluster_dim = array<i32: 2>, nvvm.blocksareclusters",
    "nvvm.maxntid = array<i32: 64>, nvvm.minctasm = 2, nvvm.maxnreg = 40, nvvm.cluster_max_blocks = 4",
    "rocdl.kernel",
    "rocdl.kernel, rocdl.max_flat_work_group_size = 64, rocdl.uniform_work_group_size = false",
    'rocdl.kernel, passthrough = [["amdgpu-flat-work-group-size", "32,32"]], rocdl.unsafe_fp_atomics = true',
    "rocdl.waves_per_eu = 2, rocdl.reqd_work_group_size = array<i32: 8, 4, 1>",
    'target_cpu = "gfx942", no_nans_fp_math = false, arm_streaming, arm_locally_streaming, arm_in_za',
    "vscale_range = #llvm.vscale_range<minRange = 1 : i32, maxRange = 4 : i32>",
    'target_features = #llvm.target_features<["+a", "-b"]>, frame_pointer = #llvm.framePointerKind<all>',
    "uwtable_kind = #llvm.uwtableKind<sync>, no_inline, optimize_none, will_return",
    'passthrough = ["nosync", "mine", ["alignstack", "8"], ["memory", "6"], ["allocsize", "4294967295"]]',
    "vec_type_hint = #llvm.vec_type_hint<hint = f32>, intel_reqd_sub_group_size = 8 : i32",
]
MODULE_METADATA = """
    module attributes {llvm.ident = "me", llvm.commandline = "-O2", llvm.dependent_libraries = ["m", "c"]} {
      llvm.linker_options ["-l", "m"]
      llvm.module_flags [
        #llvm.mlir.module_flag<max, "level", 2 : i32>,
        #llvm.mlir.module_flag<warning, "abi", "lp64">,
        #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @f, count = 3>]>,
        #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 9,
          max_count = 8, max_internal_count = 7, max_function_count = 6, num_counts = 5, num_functions = 4,
          is_partial_profile = 0, partial_profile_ratio = 0.5 : f64,
          detailed_summary = <cut_off = 100, min_count = 2, num_counts = 1>>>,
        #llvm.mlir.module_flag<warning, "Debug Info Version", 3 : i32>]
      llvm.func @f()
    }
"""
LOAD = """
    llvm.func @f(%p: !llvm.ptr) -> i64 {
      %v = llvm.load %p : !llvm.ptr -> i64
      llvm.return %v : i64
    }
"""


def inlined(text):
    """The lines that are not comments, with what each `#N` and `!N` stands for in its place."""
    table = dict(re.findall(r"^(?:attributes )?([#!]\d+) = (.*)", text, re.MULTILINE))

    def expand(line):
        return re.sub(r"[#!]\d+", lambda found: expand(table[found[0]]), line)

    return [expand(line) for line in text.split("\n") if line and not re.match(r";|source_|attributes|!\d", line)]


def unverified(text, version):
    """LLVM 22 cannot read all that later versions print."""
    (module,), problems = lower(Document(text, version), "llvm")
    assert not problems
    return inlined(module.text)


def test_symbols_are_those_of_mlir(program):
    assert_lowers_as_mlir_does(program, SYMBOLS)


def test_attributes_of_declarations_and_definitions_are_those_of_mlir(program):
    text = "".join(
        f"llvm.func @d{at}(i32) attributes {{{each}}}\nllvm.func @f{at}(%a: i32) attributes {{{each}}} {{llvm.return}}\n"
        for at, each in enumerate(FUNCTION_ATTRIBUTES)
    )
    expected = inlined(run(program, "mlir-translate-22", "--mlir-to-llvmir", text=text))
    assert inlined(lowered(text, version="22")) == [line for line in expected if "Debug Info" not in line]


def test_module_metadata_is_that_of_mlir(program):
    expected = run(program, "mlir-translate-22", "--mlir-to-llvmir", text=MODULE_METADATA)
    assert inlined(lowered(MODULE_METADATA, version="22")) == inlined(expected)


def test_an_alias_may_come_before_its_target_and_only_used_comdats_show():
    text = lowered(SYMBOLS, version="22")
    assert "@whole = private alias [2 x i32], ptr addrspace(1) @table" in text
    assert "$table = comdat largest" in text and "unused" not in text


@pytest.mark.parametrize(
    ("version", "attributes", "expected"),
    [
        ("22", "rocdl.kernel", '{ "amdgpu-flat-work-group-size"="1,256" "uniform-work-group-size"="true" }'),
        ("2026-08", "rocdl.kernel", '{ "amdgpu-flat-work-group-size"="1,256" "uniform-work-group-size" }'),
        ("2026-08", "rocdl.reqd_work_group_size = array<i32: 8, 4, 1>", '{ "amdgpu-flat-work-group-size"="32,32" }'),
        ("22", 'passthrough = ["nosync", "flatten"], noreturn', '{ nosync "flatten" }'),
        ("2026-08", 'passthrough = ["nosync", "flatten"], noreturn', "{ flatten noreturn nosync }"),
        ("2026-08", 'nobuiltins = ["sin"], default_func_attrs = {a = "b"}', '{ "a"="b" "no-builtin-sin" }'),
        ("2026-11", "uniform_work_group_size, cold", '{ cold "uniform-work-group-size" }'),
        (
            "2026-08",
            "denormal_fpenv = #llvm.denormal_fpenv<default_output_mode = ieee, default_input_mode = ieee, "
            "float_output_mode = preservesign, float_input_mode = dynamic>",
            "{ denormal_fpenv(float: preservesign|dynamic) }",
        ),
    ],
)
def test_function_attributes_follow_the_version(version, attributes, expected):
    assert unverified(f"llvm.func @f() attributes {{{attributes}}}", version)[0].endswith(f"@f() {expected}")


def test_parameter_attributes_follow_the_version():
    text = "llvm.func @f(f32 {llvm.nofpclass = 519}, !llvm.ptr {llvm.dead_on_return = 4, llvm.nocapture})"
    assert unverified(text, "22") == ["declare void @f(float, ptr captures(none))"]
    assert unverified(text, "2026-08") == [
        "declare void @f(float nofpclass(nan inf), ptr captures(none) dead_on_return(4))"
    ]


def test_globals_and_metadata_of_later_versions():
    text = """
        module attributes {rocdl.xnack = true} {
          llvm.mlir.global internal thread_local(localexec) @a(1 : i8) {nvvm.managed} : i8
          llvm.mlir.global @b(2 : i8) {associated = @a} : i8
          llvm.module_flags [#rocdl.buffer_oob_mode_flag<strict>]
          llvm.named_metadata "my notes" [#llvm.md_node<#llvm.md_string<"b">, #llvm.md_global_value<@b>>]
        }
    """
    assert unverified(text, "2026-11") == [
        "@a = internal thread_local(localexec) global i8 1",
        "@b = global i8 2, !associated !{ptr @a}",
        '!llvm.module.flags = !{!{i32 1, !"amdgpu.xnack", i32 1}, !{i32 7, !"amdgpu.buffer.oob.mode", i32 2}}',
        '!nvvm.annotations = !{!{ptr @a, !"managed", i32 1}}',
        '!my\\20notes = !{!{!"b", ptr @b}}',
    ]


def test_module_assembly_stays_text():
    text = lowered('module attributes {llvm.module_asm = ["a\\0A\\22b"]} {}')
    assert inlined(text) == ['module asm "a"', 'module asm "\\22b"']


def test_a_layout_from_entries_decides_alignments():
    entries = 'i64 = dense<64> : vector<2xi64>, !llvm.ptr<3> = dense<32> : vector<3xi64>, "dlti.endianness" = "big"'
    text = lowered(f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{entries}>}} {{{LOAD}}}")
    assert 'target datalayout = "E-i64:64-p3:32:32:32:32"' in text and "align 8" in text


def test_a_targets_layout_is_shown_but_as_in_mlir_decides_no_alignment():
    text = lowered(f"gpu.module @kernels [#nvvm.target] {{{LOAD}}}")
    assert "-i64:64-" in text and "load i64, ptr %0, align 4" in text


@pytest.mark.parametrize(
    "attribute",
    [
        'llvm.data_layout = "i64:7"',
        'llvm.data_layout = "e" oops',
        "dlti.dl_spec = #dlti.dl_spec<bf16 = dense<16> : vector<2xi64>>",
        "dlti.dl_spec = #dlti.dl_spec<i8 = dense<16> : vector<2xi64>>",
    ],
)
def test_nothing_is_aligned_by_a_layout_that_cannot_be_used(attribute):
    (module,), problems = preview(f"module attributes {{{attribute}}} {{{LOAD}}}")
    assert "NOT SHOWN: @f" in module.text and any("data layout" in problem.message for problem in problems)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("llvm.func @f() -> i32 attributes {rocdl.kernel}", "a result with the convention amdgpu_kernel"),
        ("llvm.func @f(!llvm.ptr {llvm.byval = i8}) attributes {rocdl.kernel}", "'llvm.byval' on an AMD"),
        ("llvm.func @f(!llvm.ptr {llvm.align = 3})", "power of two"),
        ('llvm.func @f() attributes {passthrough = [["nosync", "1"]]}', "'nosync' takes no value"),
        ('llvm.func @f() attributes {rocdl.waves_per_eu = "2"}', "must be an integer"),
        (
            "llvm.func @f() attributes {rocdl.reqd_work_group_size = array<i32: 8, 1, 1>, "
            'rocdl.flat_work_group_size = "1,8"}',
            'must be "8,8"',
        ),
        ("llvm.mlir.global internal hidden @g() : i8", "internal linkage with hidden visibility"),
        ("llvm.mlir.global common @g() : i8", "without a zero initializer"),
        ('llvm.module_flags [#llvm.mlir.module_flag<max, "a", "b">]', "with 'max'"),
        ("nvvm.barrier", "outside a function"),
    ],
)
def test_what_llvm_would_reject_is_a_problem_and_the_module_stays_valid(text, reason):
    ((line, message),) = problems_of(text, "2026-08")
    assert line == 0 and reason in message


def test_an_alias_of_a_gap_is_a_gap_and_its_users_still_show():
    (module,), problems = preview("""\
        llvm.mlir.alias external @other : !llvm.func<void ()> {
          %f = llvm.mlir.addressof @broken : !llvm.ptr
          llvm.return %f : !llvm.ptr
        }
        llvm.func @broken() {
          my.op
          llvm.return
        }
        llvm.func @whole() {
          llvm.call @other() : () -> ()
          llvm.return
        }
    """)
    assert [problem.range.start.line for problem in problems] == [0, 5]
    assert "declare void @other()" in module.text and "call void @other()" in module.text


def test_a_pass_dump_declares_what_it_does_not_show():
    text = """\
        // -----// IR Dump After Canonicalizer (canonicalize) //----- //
        llvm.func @f(%a: f32) -> f32 {
          %address = llvm.mlir.addressof @helper : !llvm.ptr
          %shared = llvm.mlir.addressof @tile : !llvm.ptr<3>
          %r = llvm.call fastcc @helper(%a) : (f32) -> f32
          llvm.store %address, %shared : !llvm.ptr, !llvm.ptr<3>
          llvm.return %r : f32
        }
    """
    modules, problems = preview(text)
    assert not problems
    assert inlined(modules[-1].text)[-2:] == [
        "declare fastcc float @helper(float)",
        "@tile = external addrspace(3) global [0 x i8]",
    ]


def test_functions_are_found_inside_other_compilers_ops():
    modules, problems = preview("""\
        my.executable @outer {
          my.variant @first {
            builtin.module { llvm.func @a() }
          }
          my.variant @second {
            llvm.func @b()
          }
        }
    """)
    assert not problems
    assert [inlined(module.text) for module in modules] == [["declare void @a()"], ["declare void @b()"]]


def test_the_address_of_a_block_in_a_gap_is_a_gap():
    lines = [
        line
        for line, _ in problems_of("""\
        llvm.mlir.global @where() : !llvm.ptr {
          %block = llvm.blockaddress <function = @broken, tag = <id = 0>> : !llvm.ptr
          llvm.return %block : !llvm.ptr
        }
        llvm.func @broken() {
          llvm.br ^tagged
        ^tagged:
          llvm.blocktag <id = 0>
          my.op
          llvm.return
        }
    """)
    ]
    assert lines == [0, 8]


def test_another_compilers_attributes_on_a_symbol_change_nothing():
    text = lowered("""\
        llvm.func @f(%p: !llvm.ptr {my.divisibility = 16}) attributes {my.note = #my.note} {
          llvm.call @f(%p) : (!llvm.ptr) -> ()
          llvm.return
        }
    """)
    assert inlined(text) == ["define void @f(ptr %0) {", "  call void @f(ptr %0)", "  ret void", "}"]


@pytest.mark.parametrize("layout", ["", "E-p:32:32:64-a:32:128-v96:32-i64:64:128"])
def test_default_alignments_are_those_of_mlir(program, layout):
    types = [
        *("i24", "i64", "i256", "f80", "!llvm.ptr<3>", "vector<3xf32>", "vector<3xi1>", "!llvm.array<3 x i64>"),
        *("!llvm.struct<(i8, i64)>", "!llvm.struct<packed (i8, i64)>", '!llvm.target<"spirv.Image">'),
    ]
    body = "".join(
        f"%a{at} = llvm.alloca %n x {each} : (i32) -> !llvm.ptr\n%v{at} = llvm.load %a{at} : !llvm.ptr -> {each}\n"
        for at, each in enumerate(types)
    )
    function = f"llvm.func @f(%n: i32) {{\n{body}llvm.return\n}}"
    assert_lowers_as_mlir_does(program, f'module attributes {{llvm.data_layout = "{layout}"}} {{{function}}}')


def test_a_global_without_a_size_cannot_be_defined():
    assert "has no size" in str(
        problems_of('llvm.mlir.global internal @g() : !llvm.array<2 x !llvm.struct<"s", opaque>>')
    )


def test_the_local_equivalent_of_an_alias_that_is_not_shown_is_not_either():
    alias = "llvm.mlir.alias external @a : i32 {\n%0 = llvm.oops\nllvm.return %0 : !llvm.ptr\n}\n"
    user = "llvm.func @f() -> !llvm.ptr {\n%0 = llvm.dso_local_equivalent @a : !llvm.ptr\nllvm.return %0 : !llvm.ptr\n}"
    assert "it needs the body of @a" in str(problems_of(alias + user))
