import subprocess
import sys
from textwrap import dedent, indent

import pytest

from editing import Session, at, span
from lsp_session import URI
from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.migration.files import migrated
from mlir_gpu_server.features.rewrites import other_versions, rewrites_at, rewrites_mending

ARGUMENTS = "%p: !llvm.ptr, %t: !llvm.ptr<6>, %r: !llvm.ptr<8>, %i: i32, %f: f32, %v: vector<4xf32>, %m: vector<4xi1>"


def function(body):
    return f"llvm.func @f({ARGUMENTS}) {{\n{indent(dedent(body).strip(), '  ')}\n  llvm.return\n}}\n"


def migrate(text, source, target):
    edits, problems = migrated(Document(text, source), target)
    return applied(text, edits), [(problem.range.start.line, problem.message) for problem in problems]


def rewritten(text, title, version=None):
    document, position = at(text, version)
    (action,) = (action for action in rewrites_at(document, Range(position, position)) if title in action.title)
    return applied("\n".join(document.buffer.lines), action.edits)


def is_valid(text, version):
    return not any(each.severity <= Severity.WARNING for each in Document(text, version).diagnostics())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "%0 = llvm.load %p {alignment = 4 : i64} : !llvm.ptr -> i32",
            "%0 = llvm.load %p <alignment = 4> : !llvm.ptr -> i32",
        ),
        (
            "%0 = llvm.fadd %f, %f {fastmathFlags = #llvm.fastmath<nnan>} : f32 loc(unknown) // sum",
            "%0 = llvm.fadd %f, %f fastmath<nnan> : f32 loc(unknown) // sum",
        ),
        (
            "%0 = nvvm.barrier #nvvm.reduction<and> %i -> i32",
            "%0 = nvvm.barrier.reduction #nvvm.reduction<and> %i -> i32",
        ),
        ("rocdl.sched.barrier 6", "rocdl.sched.barrier valu|salu"),
        ("rocdl.flat.prefetch %p, scope 1 : !llvm.ptr", "rocdl.flat.prefetch %p, 1 : !llvm.ptr"),
        (
            "foo.bar {k = #nvvm<redux_kind add>, d = #foo.of<#gpu<dim y>>} : !llvm.token",
            "foo.bar {k = #nvvm.reduction_kind<add>, d = #foo.of<#gpu.dim<y>>} : token",
        ),
        ('"foo.bar"() {s = "#gpu<dim x>"} : () -> ()',) * 2,
        ("%0   =  llvm.add %i,%i : i32",) * 2,
    ],
)
def test_an_op_goes_both_ways(old, new):
    assert migrate(function(old), "22", "2026-11") == (function(new), [])
    assert migrate(function(new), "2026-11", "22") == (function(old), [])


@pytest.mark.parametrize(
    ("source", "old", "target", "new"),
    [
        ("22", "nvvm.barrier0", "2026-08", "nvvm.barrier"),
        ("22", "%0 = llvm.mlir.constant(-1 : index) : i32", "2026-11", "%0 = llvm.mlir.constant(-1 : i32) : i32"),
        (
            "22",
            "%c = llvm.mlir.constant(2 : i32) : i32\n%0 = rocdl.raw.ptr.buffer.load %r, %i, %i, %c : f32",
            "2026-08",
            "%c = llvm.mlir.constant(2 : i32) : i32\n%0 = rocdl.raw.ptr.buffer.load %r, %i, %i, 2 : f32",
        ),
        (
            "2026-08",
            """
            %c0_i32 = llvm.mlir.poison : i32
            %0 = rocdl.mfma.f32.16x16x4f32 %f, %f, %v, 0, 0, bcast_first_32 : (f32, f32, vector<4xf32>) -> vector<4xf32>
            """,
            "22",
            """
            %c0_i32 = llvm.mlir.poison : i32
            %c0_i32_1 = llvm.mlir.constant(0 : i32) : i32
            %c1_i32 = llvm.mlir.constant(1 : i32) : i32
            %0 = rocdl.mfma.f32.16x16x4f32 %f, %f, %v, %c0_i32_1, %c0_i32_1, %c1_i32 : """
            "(f32, f32, vector<4xf32>, i32, i32, i32) -> vector<4xf32>",
        ),
        (
            "22",
            "%0 = nvvm.tcgen05.ld %t {shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : i32 // one",
            "2026-11",
            """
            %uncast = nvvm.tcgen05.ld %t shape = shape_32x32b : vector<1xi32> // one
            %0 = llvm.bitcast %uncast : vector<1xi32> to i32
            """,
        ),
        (
            "22",
            '%0 = "llvm.intr.vp.fadd"(%v, %v, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>',
            "2026-11",
            '%0 = "llvm.fadd"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>',
        ),
    ],
)
def test_an_op_changes_its_parts(source, old, target, new):
    assert migrate(function(old), source, target) == (function(new), [])


def test_a_removed_size_op_becomes_a_call_of_a_function_declared_once():
    new, problems = migrate(function("%0 = rocdl.grid.dim.x : i64\n%1 = rocdl.grid.dim.y : i32"), "22", "2026-11")
    assert not problems
    assert new.count("llvm.func @__ockl_get_num_groups(i32) -> i64") == 1
    assert "%0 = llvm.call @__ockl_get_num_groups(%c0_i32) : (i32) -> i64" in new
    assert "%1 = llvm.trunc %grid_y : i64 to i32" in new


def test_a_changed_default_is_written_out():
    assert migrate("gpu.module @m [#nvvm.target] {\n}", "22", "2026-08")[0].count('#nvvm.target<chip = "sm_50">') == 1


def test_an_attribute_that_the_chosen_version_would_ignore_tells_the_version():
    new, problems = migrate('llvm.func @f() attributes {denormal_fp_math = "preserve-sign"}', None, "2026-11")
    assert not problems
    assert "float_input_mode = preservesign" in new


def test_comments_aliases_locations_and_line_endings_stay():
    old = """\
        // mlir-gpu: target=sm_90 version=22
        #dim = #gpu<dim x> // the axis
        !ptr = !llvm.ptr
        llvm.func @f(%p: !ptr loc("a"), // first
                     %q: i32) attributes {function_entry_count = 3 : i64} {
        \t%0 = llvm.load %p // from
        \t  {alignment = 4 : i64, my.axis = #dim} // how
        \t  : !ptr -> i32 loc("b")
          llvm.return
        }
    """
    new = """\
        // mlir-gpu: target=sm_90 version=2026-11
        #dim = #gpu.dim<x> // the axis
        !ptr = !llvm.ptr
        llvm.func @f(%p: !ptr loc("a"), // first
                     %q: i32) attributes {function_entry_count = #llvm.function_entry_count<entry_count = 3>} {
        \t%0 = llvm.load %p // from
        \t  <alignment = 4> {my.axis = #dim} // how
        \t  : !ptr -> i32 loc("b")
          llvm.return
        }
    """
    old, new = (dedent(text).replace("\n", "\r\n") for text in (old, new))
    assert migrate(old, "22", "2026-11") == (new, [])


def test_what_cannot_be_migrated_stays_and_is_named():
    body = """
        %0 = rocdl.raw.ptr.buffer.load %r, %i, %i, %i : f32
        %1 = llvm.add %i :
        %2 = llvm.add %missing, %i : i32
        nvvm.barrier0
    """
    new, problems = migrate(function(body), "22", "2026-11")
    assert new == function(body.replace("barrier0", "barrier"))
    assert [line for line, _ in problems] == [1, 2, 3]
    assert problems[0][1] == (
        "'rocdl.raw.ptr.buffer.load' has no equivalent in MLIR 2026-11: "
        "'aux' is an attribute there, and %i is not a constant"
    )
    assert problems[1][1].startswith("'llvm.add' is not migrated, since it has an error")
    assert problems[2][1].startswith("'llvm.add' is not valid in MLIR 2026-11")


def test_a_result_is_dropped_only_if_nothing_uses_it():
    atomic = "%0 = rocdl.raw.ptr.buffer.atomic.smax %i, %r, %i, %i, 0 : i32"
    assert "\n  rocdl.raw.ptr.buffer.atomic.smax" in migrate(function(atomic), "2026-08", "22")[0]
    used = function(f"{atomic}\n%1 = llvm.add %0, %0 : i32")
    new, ((_, message),) = migrate(used, "2026-08", "22")
    assert new == used
    assert "is used" in message


def test_an_op_with_regions_goes_to_generic_form_and_back():
    custom = dedent("""\
        func.func @f(%n: index loc("n")) { // head
          scf.for %i = %n to %n step %n {
            oops. // broken
          }
          func.return
        }
    """)
    generic = rewritten(custom.replace("func.func", "$0func.func").replace("func.return", "return"), "generic")
    assert generic.startswith('"func.func"() <{function_type = (index) -> (), sym_name = "f"}> ({ // head\n')
    assert '\n^bb0(%n: index loc("n")):\n' in generic
    assert rewritten("$0" + generic, "custom") == custom


def test_an_implicit_terminator_is_written_in_generic_form_only():
    custom = "func.func @f(%c: i1) {\n  scf.if %c {\n    gpu.barrier\n  }\n  return\n}\n"
    generic = rewritten(custom.replace("scf.if", "$0scf.if"), "generic")
    assert '    gpu.barrier\n    "scf.yield"() : () -> ()\n  }, {})' in generic
    assert is_valid(generic, "22")
    assert rewritten(generic.replace('"scf.if', '$0"scf.if'), "custom") == custom


def test_only_versions_that_change_the_op_are_offered():
    document, position = at(function("%0 = llvm.load$0 %p {alignment = 4 : i64} : !llvm.ptr -> i32\nllvm.oops"))
    titles = [action.title for action in rewrites_at(document, Range(position, position))]
    assert titles == ["Convert to generic form", "Rewrite this op for MLIR 2026-11"]
    assert other_versions(document) == ["22", "2026-11"]


def test_an_op_of_another_version_is_mended():
    text = function("%0 = llvm.load %p <alignment = 4> : !llvm.ptr -> i32\nllvm.oops")
    document = Document(text, "22")
    (action,), none = (rewrites_mending(document, diagnostic) for diagnostic in document.diagnostics())
    assert "llvm.load %p {alignment = 4 : i64} :" in applied(text, action.edits)
    assert none == []


def test_the_command_line(tmp_path):
    def run(*arguments, text=None):
        command = [sys.executable, "-m", "mlir_gpu_server", "migrate", *arguments]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=False)

    (path := tmp_path / "a.mlir").write_text(old := function("nvvm.barrier0"))
    assert run("--to", "2026-11", "--check", path).returncode == 1
    assert path.read_text() == old
    assert run("--to", "2026-11", path).returncode == 0
    assert path.read_text() == function("nvvm.barrier")
    failed = run("--to", "22", "-", text=(newer := function("%0 = rocdl.wave.id : i32")))
    assert (failed.returncode, failed.stdout) == (1, newer)
    assert failed.stderr.startswith("<stdin>:2:8: error: 'rocdl.wave.id' has no equivalent in MLIR 22")


def test_the_command_asks_the_client_to_edit_and_shows_what_is_left():
    with Session() as session:
        session.open(function("nvvm.barrier0\nllvm.oops"))
        command = {"command": "mlir-gpu.migrate", "arguments": [{"uri": URI, "to": "2026-11"}]}
        session._send(id="migrate", method="workspace/executeCommand", params=command)
        request, shown, response = (session._receive() for _ in range(3))
        assert request["method"] == "workspace/applyEdit"
        assert request["params"]["edit"] == {
            "changes": {URI: [{"range": span((1, 2), (1, 15)), "newText": "nvvm.barrier"}]}
        }
        assert "line 3: 'llvm.oops' is not migrated" in shown["params"]["message"]
        assert len(response["result"]["problems"]) == 1
        session._send(id=request["id"], result={"applied": True})
        wrong = session.request("workspace/executeCommand", **command | {"arguments": [{"uri": URI, "to": "23"}]})
        assert "'to' must be one of" in wrong["error"]["message"]


def test_a_version_comment_inside_an_op_that_is_written_anew():
    text = function(
        "%r = nvvm.shfl.sync bfly %a, %a,\n// mlir-gpu: version=22\n%a, %a {return_value_and_is_valid} : i32 -> !llvm.struct<(i32, i1)>"
    )
    (edit,) = migrated(Document(text, "22"), "2026-11").edits
    assert "// mlir-gpu: version=2026-11\n" in edit.text
