import pytest

import lsp_session
from editing import Session, span
from lsp_session import URI
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.fixes import fixes_for

HEAD = "llvm.func @kernel(%addr: !llvm.ptr<1>, %value: i32, %bar: !llvm.ptr<3>) {\n  "
BROKEN_TAIL = "\n  %t = tt.load %addr : i32\n  llvm.return\n}\nllvm.func @half(%x: {\n"
STORE = "nvvm.store.async.global %addr, %value {} : !llvm.ptr<1>, i32"


def actions_in(text, version=None):
    """For its first error."""
    document = Document(text, version)
    before = document.diagnostics()
    actions = fixes_for(document, min(before, key=lambda each: each.code == "terminator"))
    assert (document.buffer.lines, document.diagnostics()) == (text.split("\n"), before)
    return actions


def mended(op, version=None):
    """What each fix makes of an op, in a file that has another error and a foreign op."""
    text = HEAD + op + BROKEN_TAIL
    return [applied(text, each.edits)[len(HEAD) : -len(BROKEN_TAIL)] for each in actions_in(text, version)]


def scope(case):
    return f"scope = #nvvm.mem_scope<{case}>"


@pytest.mark.parametrize(
    ("version", "template", "wrong", "right"),
    [
        (None, STORE.format("{scope = #nvvm.mem_scope<$>}"), "cta", ["gpu", "sys"]),
        (None, STORE.format("{scope = #nvvm.mem_scope<$>}"), "gup", ["gpu"]),
        (None, STORE.format("{scope = #nvvm.mem_scope<$>}"), "everyone", ["gpu", "sys"]),
        (None, STORE.format("{$ = #nvvm.mem_scope<sys>}"), "scoep", ["scope"]),
        (None, STORE.format("{scope = #nvvm.$<sys>}"), "mem_scop", ["mem_scope"]),
        (None, STORE.format("scope = $"), "cluster", ["gpu", "sys"]),
        (None, STORE.format("{$}"), f"mmio = true, {scope('gpu')}", [f"mmio = true, {scope('sys')}", scope("gpu")]),
        ("2026-11", STORE.format("scope = $"), "gpu mmio = true", ["sys mmio = true", "gpu"]),
        ("2026-11", STORE.format("scope = sys $"), "multimem = true mmio = true", ["mmio = true", "multimem = true"]),
        ("22", "nvvm.fence.sync_restrict {order = #nvvm.mem_order<$>}", "weak", ["acquire", "release"]),
        ("2026-11", "nvvm.fence.sync_restrict$", "", [" <acquire>", " <release>"]),
        (None, "nvvm.fence.sync_restrict$", "", [f" {{order = #nvvm.mem_order<{c}>}}" for c in ("acquire", "release")]),
        (
            None,
            '"nvvm.fence.sync_restrict"()$ : () -> ()',
            "",
            [f" <{{order = #nvvm.mem_order<{case}>}}>" for case in ("acquire", "release")],
        ),
        (None, "nvvm.fence.proxy {kind = #nvvm.proxy_kind<$>}", "generic", ["alias", "async", "async.global"]),
        (
            "2026-11",
            "nvvm.fence.proxy $",
            "<alias>, space = <cta>",
            ["<alias>", "<async.shared>, space = <cta>"],
        ),
        (None, "nvvm.$ %bar, %value : !llvm.ptr<3>, i32", "mbarrier.init.shared", ["mbarrier.init"]),
        (None, "nvvm.$ %bar, %value : !llvm.ptr<3>, i32", "mbarier.init", ["mbarrier.init"]),
        ("2026-08", "nvvm.$", "barrier0", ["barrier"]),
        ("2026-08", "%0 = rocdl.workgroup.$.x : i32", "dim", []),
        (None, "$.barrier", "nvmm", ["nvvm"]),
        (None, '%0 = llvm.icmp "$" %value, %value : i32', "sltt", ["slt"]),
        (None, "%0 = llvm.mlir.zero : !llvm.$", "prt", ["ptr"]),
        (None, "nvvm.mbarrier.init %bar, %$ : !llvm.ptr<3>, i32", "vlaue", ["value"]),
        (None, "nvvm.mbarrier.init %bar, %$ : !llvm.ptr<3>, i32", "adr", []),
        (None, "nvvm.mbarrier.init %bar, %value : !llvm.ptr$, i32", "<1>", ["<3>"]),
        (None, "nvvm.mbarrier.init %addr, %value : !llvm.ptr$, i32", "<1>", []),
        (None, '%0 = "llvm.add"(%value, %value) : $', "(i64, i64) -> i64", ["(i32, i32) -> i32"]),
        (None, "%0 = llvm.mlir.addressof @$ : !llvm.ptr", "kernl", ["kernel"]),
        (None, "llvm.br ^$\n^exit:", "exti", ["exit"]),
    ],
)
def test_offers_just_the_valid_fixes_in_order(version, template, wrong, right):
    assert mended(template.replace("$", wrong), version) == [template.replace("$", each) for each in right]


def test_takes_two_steps_where_one_leaves_an_error():
    fixed = mended(STORE.format("scope = cta multimem = true mmio = true"), "2026-11")
    assert fixed[0] == STORE.format("scope = gpu multimem = true")


def test_removing_an_attribute_keeps_comments():
    op = STORE.format(f"{{mmio = true, // why\n    {scope('sys')}, // all\n    multimem = true\n  }}")
    assert mended(op)[0] == STORE.format(f"{{mmio = true, // why\n    {scope('sys')} // all\n  }}")


def test_a_choice_between_equals_has_no_preferred_fix():
    def preferred(op):
        return [each.preferred for each in actions_in(HEAD + op + BROKEN_TAIL)]

    assert preferred(STORE.format(f"{{{scope('cta')}}}")) == [True, False]
    assert preferred("nvvm.fence.sync_restrict {order = #nvvm.mem_order<weak>}") == [False, False]


@pytest.mark.parametrize(
    ("template", "wrong", "right"),
    [
        ("!word = i32\nfunc.func private @f(!$)", "wrod", "word"),
        ('#loc7 = loc("a":1:1)\nfunc.func @f() {\n  return loc(#$)\n}', "lco7", "loc7"),
        ("func.func @f() {\n  $\n}", "retrun", "return"),
        ("func.func @f() {\n  gpu.barrier\n  $\n}", "retrun", "return"),
        ("func.func private @f(memref<?x4x$>)", "f23", "f32"),
        ("func.func @f() {$}", "", " return "),
        ("#unroll = #llvm.loop_unroll<$ = true>", "disabel", "disable"),
        ("gpu.module @m {\n  gpu.func @f() kernel {$\n  }\n}", "", "\n    gpu.return"),
        ("llvm.func @f() {\n  nvvm.barrier // wait$\n}", "", "\n  llvm.return"),
        ("func.func @f(%a: i8) -> i8 { %0 = arith.addi %a, %a : i8$ }", "", " return %0 : i8"),
        (
            "func.func @f(%n: index, %x: f32) {\n  %r = scf.for %i = %n to %n step %n iter_args(%s = %x) -> f32 {\n"
            "    %t = arith.addf %s, %s : f32$\n  }\n  return\n}",
            "",
            "\n    scf.yield %t : f32",
        ),
    ],
)
def test_first_fix_of_a_whole_file(template, wrong, right):
    text = template.replace("$", wrong)
    assert applied(text, actions_in(text)[0].edits) == template.replace("$", right)


def test_through_the_protocol():
    text = HEAD + STORE.format(f"{{{scope('cta')}}}") + BROKEN_TAIL
    with Session() as session:
        session.open(text)

        def ask(line, **context):
            range_, context = span((line, 4), (line, 4)), {"diagnostics": [], **context}
            return session.ask("codeAction", range=range_, context=context)

        first, second = ask(1, only=["quickfix"])
        column = text.split("\n")[1].index("cta")
        assert first["edit"] == {"changes": {URI: [{"range": span((1, column), (1, column + 3)), "newText": "gpu"}]}}
        assert (first["kind"], first["isPreferred"], second["isPreferred"]) == ("quickfix", True, False)
        assert [each["code"] for each in first["diagnostics"]] == ["store-async-scope"]
        assert ask(1)[:2] == [first, second]
        assert all(each["kind"] == "refactor.rewrite" for each in ask(1, only=["refactor"]))
        assert ask(1, only=["source"]) == ask(3, only=["quickfix"]) == []


def test_offers_to_migrate_the_file_only_when_the_user_asks():
    # Not the checking session: lsprotocol reads any action that has a command as a bare command.
    with lsp_session.Session() as session:
        session.open(HEAD + STORE.format(f"{{{scope('gpu')}}}") + BROKEN_TAIL)
        invoked, automatic = (
            session.ask("codeAction", range=span((0, 0), (0, 0)), context={"diagnostics": [], **context})
            for context in ({"only": ["source"], "triggerKind": kind} for kind in (1, 2))
        )
    assert [each["command"]["arguments"] for each in invoked] == [[{"uri": URI, "to": to}] for to in ("22", "2026-11")]
    assert automatic == []
