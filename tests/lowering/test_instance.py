from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.backend.targets import target_of
from mlir_gpu_lowering.instance import Instance, lower_instance


def find(document, name):
    return [op for op in document.sections[0].body.walk() if getattr(op, "name", "") == name]


def instances(body, name, parameters="", **target):
    document = Document(f"func.func @f({parameters}) {{\n{body}\nreturn\n}}", "22")
    return [lower_instance(op, **target) for op in find(document, name)]


def test_operands_keep_their_names_and_constants_their_values_in_a_broken_function():
    body = """
      %mask = arith.constant -1 : i32
      %lost = llvm.add %nowhere,
      %0 = nvvm.vote.sync ballot %mask, %mine -> i32
      %all = nvvm.vote.sync ballot %some, %1 -> i32
    """
    first, second = instances(body, "nvvm.vote.sync", "%mine: i1, %some: i32")
    assert first.lines == ("%0 = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %mine)",)
    assert second.lines == ("%all = call i32 @llvm.nvvm.vote.ballot.sync(i32 %some, i1 %1)",)
    assert first.intrinsics == ("llvm.nvvm.vote.ballot.sync",)


def test_ops_of_one_shape_get_their_own_names():
    found = instances("%x = arith.addi %a, %b : i32\n%y = arith.addi %x, %x : i32", "arith.addi", "%a: i32, %b: i32")
    assert [each.lines for each in found] == [("%x = add i32 %a, %b",), ("%y = add i32 %x, %x",)]


def test_a_portable_op_follows_the_vendor():
    for vendor, intrinsic in (("", "llvm.nvvm.read.ptx.sreg.tid.x"), ("amd", "llvm.amdgcn.workitem.id.x")):
        (instance,) = instances("%t1 = gpu.thread_id x", "gpu.thread_id", vendor=vendor)
        assert instance.intrinsics == (intrinsic,)
        assert [line.split()[0] for line in instance.lines] == ["%t2", "%t1"]


def test_inline_assembly_is_given_as_text():
    (instance,) = instances(r'llvm.inline_asm "mov.u32 %0, 1;\0Aret;", "" : () -> ()', "llvm.inline_asm")
    assert instance.assembly == ("mov.u32 %0, 1;\nret;",)
    assert "%0, 1" in instance.lines[0]


def test_a_result_without_an_instruction_is_explained():
    (instance,) = instances("%n = arith.index_cast %i : index to i64", "arith.index_cast", "%i: index")
    assert instance.lines == ("; %n is i64 %i",)


def test_failures_and_what_is_no_instruction():
    (failed,) = instances("%r = rocdl.ds_swizzle %a, %a : (i32, i32) -> i32", "rocdl.ds_swizzle", "%a: i32")
    reason = "argument 2 of llvm.amdgcn.ds.swizzle must be a constant"
    assert failed == Instance(failure=reason, is_faulty=True, variable=1)
    assert instances("scf.if %c {\ngpu.barrier\n}", "scf.if", "%c: i1") == [Instance()]
    assert instances("%r = arith.addi %a,", "arith.addi", "%a: i32") == [Instance()]


def test_the_target_in_force():
    kernel = "gpu.func @k() {\n%x = gpu.thread_id x\nOTHER\ngpu.return\n}"
    document = Document(
        f'gpu.module @a [#nvvm.target<chip = "sm_90a">] {{\n{kernel.replace("OTHER", "")}\n}}\n'
        f"gpu.module @b {{\n{kernel.replace('OTHER', 'rocdl.s.barrier')}\n}}"
    )
    named, unnamed = find(document, "gpu.thread_id")
    assert target_of(document, named, Options(fallback_target="sm_80")) == ("nvidia", "sm_90a")
    assert target_of(document, named, Options(target="gfx942")) == ("amd", "gfx942")
    assert target_of(document, unnamed, Options(fallback_target="sm_80")) == ("amd", "")
    assert target_of(document, unnamed, Options(fallback_target="gfx950")) == ("amd", "gfx950")


def test_an_op_whose_required_regions_are_empty_is_no_instruction():
    document = Document("func.func @f() {\n  scf.while : () -> () {\n  } do {\n  }\n}")
    assert lower_instance(*find(document, "scf.while")) == Instance()


def test_an_op_that_unrolls_far_is_left_to_the_preview():
    type_ = "vector<5000x2xf32>"
    (op,) = find(Document(f"func.func @f(%a: {type_}) {{\n%r = arith.addf %a, %a : {type_}\nreturn\n}}"), "arith.addf")
    instance = lower_instance(op)
    assert instance.failure.endswith("see the preview")
    assert not instance.is_faulty
