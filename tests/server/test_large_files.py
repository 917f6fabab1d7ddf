from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_server.features.formatting import format_lines
from mlir_gpu_server.lsp.positions import Positions
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile


def test_every_one_of_very_many_errors_is_reported():
    found = SourceFile("nvvm.nothing\n" * 30_000, Settings()).diagnostics()
    assert [each.range.start.line for each in found] == list(range(30_000))


def test_long_runs_of_expectations():
    text = "// expected-error @below {{unknown}}\n" * 20_000 + "nvvm.nothing // " + "expected-error {{" * 20_000
    assert [each.severity for each in SourceFile(text, Settings()).diagnostics()] == [Severity.HINT]


def test_many_positions_on_a_long_line_of_emoji():
    positions = Positions(["😀" * 500_000], "utf-16")
    assert all(positions.to_client(Position(0, at))["character"] == 2 * at for at in range(0, 500_001, 25))


def test_a_list_of_numbers_is_spaced_wherever_it_needs_it():
    source = SourceFile("my.op [1, -2.0e-01, 3,4 , 5,  6]", Settings())
    assert [edit[1] for edit in format_lines(source.document)] == [" 4, 5,"]


def test_formatting_a_run_of_unclosed_types():
    source = SourceFile("my.op  " + "!llvm.array<" * 20_000, Settings())
    assert [edit[1] for edit in format_lines(source.document)] == [""]
