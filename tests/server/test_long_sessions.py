"""Bursts of edits, long work beside them, and memory, in a real server that counts what it does."""

from itertools import pairwise

import pytest

import endurance
from editing import span
from lsp_session import URI, framed
from probed import Probed

FUNCTIONS = 12
BODY = "".join(f"  %v{number} = llvm.add %a, %a : i32\n" for number in range(30))
TEXT = "".join(f"llvm.func @f{number}(%a: i32) {{\n{BODY}  llvm.return\n}}\n" for number in range(FUNCTIONS))
COUNT_READS = """
    from mlir_gpu_grammar.document import linking
    from mlir_gpu_server.lsp import transport
    reads = []
    around(linking, "read")(lambda read, *args: reads.append(1) or read(*args))
    around(transport, "_has_more")(lambda has_more, descriptor, _: has_more(descriptor, 0.3))  # for a busy machine
"""
ENDLESS = """
    from mlir_gpu_grammar.pacing import checkpoint
    from mlir_gpu_lowering import units
    rounds = [0]

    def spin():
        while True:
            rounds[0] += 1
            checkpoint()

    requests.command("test.spin")(lambda *_: spin())
"""


def far_apart(number):
    line = 1 + 33 * (number * 5 % FUNCTIONS)
    return {"range": span((line, 2), (line, 99)), "text": f"%v0 = llvm.add %a, %u{number} : i32"}


def unbalancing(number):
    line = 33 * (number * 5 % FUNCTIONS)
    return {"range": span((line + 32, 0), (line + 32, 9)), "text": "" if number // FUNCTIONS % 2 else "} }"}


def whole(number):
    return {"text": TEXT.replace("%a, %a", f"%a, %u{number}", 1 + number % 2 * 300)}


@pytest.mark.parametrize("change", [far_apart, unbalancing, whole])
def test_a_burst_is_read_as_one_edit(change):
    with Probed(COUNT_READS) as session:
        session.open(TEXT)
        at_first = session.value("len(reads)")
        session.write(b"".join(session.change(change(number)) for number in range(200)))
        published = session._receive()["params"]
        assert published["version"] == 200
        assert session.value("len(reads)") <= 4 * at_first
        lines = session.value("session.file(request['uri']).document.buffer.lines")
        session.version = 0
        assert published["diagnostics"] == session.open("\n".join(lines)) != []


def test_a_whole_text_is_read_only_where_it_differs():
    with Probed(COUNT_READS) as session:
        session.open(TEXT)
        session.value("reads.clear()")
        session.write(session.change(whole(0)))
        assert len(session.diagnostics()) == 1 and session.value("len(reads)") == 1
        for text in ("", "\n", "\n\n", "a\na", "a", "a\na\n", "a\r\nb\ra\n", TEXT):
            session.write(session.change({"text": text}))
            lines = session.value("session.file(request['uri']).document.buffer.lines")
            assert lines == f"{text}.".replace("\r\n", "\n").replace("\r", "\n")[:-1].split("\n")


def start(session, request, command, **argument):
    params = {"command": command, "arguments": [{"uri": URI} | argument]}
    session.write(framed(id=request, method="workspace/executeCommand", params=params))


def test_long_work_gives_way_to_edits_and_stops_when_cancelled():
    with Probed(ENDLESS) as session:
        session.open(TEXT)
        for request in "ab":
            start(session, request, "test.spin")
        for count in (1, 2):
            assert len(session.edit((count, 0), (count, 0), "llvm.nonsense\n")) == count
        for request in "baa":
            session.notify("$/cancelRequest", id=request)
        answers = [session.response() for _ in "ab"]
        assert [(each["id"], each["error"]["code"]) for each in answers] == [("b", -32800), ("a", -32800)]
        assert len({session.value("rounds[0]") for _ in range(20)}) == 1


def test_paused_work_holds_no_lock_that_a_request_needs():
    code = """
    import threading

    def shapes(session):
        return len(next(iter(units.units_of(session.file("untitled:kernel").document.sections[0]))).shapes)

    around(units, "checkpoint")(lambda _: rounds[0] and threading.current_thread().name == "MainThread" or spin())
    requests.command("test.shapes")(lambda session, _: shapes(session))
    """
    with Probed(ENDLESS + code) as session:
        session.open(TEXT)
        start(session, "paused", "test.shapes")
        before = session.value("rounds[0]")
        while session.value("rounds[0]") == before:
            pass
        assert session.value("shapes(session)") == FUNCTIONS


def test_a_migration_pauses_while_it_reads_its_result():
    code = """
    from mlir_gpu_grammar import pacing
    around(pacing, "paced")(lambda *_: spin())
    """
    with Probed(ENDLESS + code) as session:
        session.open(TEXT)
        start(session, "paused", "mlir-gpu.migrate", to="2026-11")
        while not session.value("rounds[0]"):
            pass
        assert len(session.edit((1, 0), (1, 0), "llvm.nonsense\n")) == 1


OBJECTS = "(gc := __import__('gc')).unfreeze() or gc.collect() * 0 + len(gc.get_objects())"
SMALL_CACHES = """
    from mlir_gpu_grammar import text_cache
    from mlir_gpu_server.lsp.preloading import FEATURES, HAZARDS, preload
    text_cache._SLACK = 5_000
    preload(*HAZARDS, *FEATURES)
"""


@pytest.mark.parametrize(
    "step",
    [endurance.edit, lambda session, number: endurance.open_and_close(session, number, "")],
    ids=["edit", "open"],
)
def test_nothing_is_kept_of_earlier_texts(step):
    with Probed(SMALL_CACHES) as session:
        session.open(endurance.function(0))
        counts = []
        for stretch in (range(1, 101), range(101, 301)):
            for number in stretch:
                step(session, number)
            counts.append(session.value(OBJECTS))
        assert counts[1] - counts[0] < 200 * 25  # a kept parse has over a hundred, and small caches still fill


def test_closed_files_are_collected_without_a_pause():
    with Probed() as session:
        session.open("")
        counts = []
        for number in range(1, 61):
            endurance.open_and_close(session, number, TEXT * 5)
            counts.append(session.value("__import__('gc').get_freeze_count()"))
        assert any(later < earlier / 2 for earlier, later in pairwise(counts))


def test_a_long_answer_arrives_whole():
    code = """
    import time
    from mlir_gpu_grammar.pacing import checkpoint
    requests.command("test.slow")(lambda _, request: time.sleep(0.01) or checkpoint() or request["result"])
    """
    result = {"changes": {'a "file"': [{"n": n} for n in range(1001)]}, "data": list(range(40_001)), "none": {}}
    with Probed(code) as session:
        session.open("")
        assert session.command("test.slow", result=result)["result"] == result
