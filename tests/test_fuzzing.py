"""A short run of the fuzzer, and proof that it notices a fault."""

from pathlib import Path

import pytest

from fuzzing import properties
from fuzzing.cases import findings_in, run_case, shrunk
from fuzzing.corpus import Corpus
from mlir_gpu_grammar.problems import contained

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def corpus():
    return Corpus([ROOT / "examples", ROOT / "tests/grammar/dialects", ROOT / "tests/server/hazards"])


def test_mutated_files_break_nothing(corpus):
    findings = [finding for seed in range(40) for finding in run_case(seed, corpus)]
    assert not findings, f"{findings[0].text}\n{findings[0].details}"


def test_a_fault_that_is_only_logged_is_found_and_shrunk(corpus, monkeypatch):
    def faulty(document):
        try:
            return ["good"]["// bad" in document.buffer.lines]
        except IndexError as error:
            return contained(error, (0, 0))

    monkeypatch.setattr(properties.folding, "folds", faulty)
    (finding,) = findings_in("// good\n// bad\n// fine", 0, corpus)
    assert "IndexError" in finding.kind
    assert shrunk(finding, 0, corpus).text == "// bad"
